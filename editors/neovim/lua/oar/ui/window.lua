--- Our buffers and windows, and the user's own.
local format = require("oar.ui.format")
require("oar.ui.highlights")

local api = vim.api

local M = {}

local LOOK = {
  breakindent = true,
  breakindentopt = "list:-1",
  colorcolumn = "",
  cursorcolumn = false,
  cursorline = false,
  fillchars = "eob: ,fold: ,lastline: ",
  foldcolumn = "0",
  foldenable = false,
  linebreak = true,
  list = false,
  number = false,
  relativenumber = false,
  scrolloff = 0,
  showbreak = "NONE",
  signcolumn = "yes", -- So that the margin counts before it is first drawn.
  smoothscroll = true,
  spell = false,
  statuscolumn = "  ",
  winfixbuf = true,
  winhighlight = "Folded:OarFold,NormalFloat:Normal,FloatBorder:OarMuted,WinBarNC:WinBar,LineNr:Normal",
  wrap = true,
}

--- A scratch buffer. Its filetype is never `markdown`, whose plugins may fetch the images that a model names.
---@param filetype string
---@param name? string
---@return integer
function M.buffer(filetype, name)
  local buf = api.nvim_create_buf(false, true)
  vim.bo[buf].modeline, vim.b[buf].oar = false, true
  vim.bo[buf].modifiable, vim.bo[buf].readonly = true, false -- Also under `nvim -M` and `nvim -R`.
  vim.bo[buf].formatlistpat = [[^\s*\(\d\+[.)]\|[-*✗▲●○◐]\)\s\+]]
  if name then
    -- A restored session, or `:bdelete`, leaves an empty buffer under the name.
    for _, other in ipairs(api.nvim_list_bufs()) do
      if api.nvim_buf_get_name(other) == "oar://" .. name then
        api.nvim_buf_delete(other, { force = true })
      end
    end
    api.nvim_buf_set_name(buf, "oar://" .. name)
  end
  vim.bo[buf].filetype = filetype
  return buf
end

---@param buf integer
---@return string
function M.text(buf)
  return table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), "\n")
end

--- Gives a buffer a text from which `u` does not lead back.
---@param buf integer
---@param text string
function M.fill(buf, text)
  local levels = vim.bo[buf].undolevels
  vim.bo[buf].undolevels = -1
  api.nvim_buf_set_lines(buf, 0, -1, true, format.lines(text))
  vim.bo[buf].undolevels = levels
end

--- A window that shows the buffer: in this tab page, if there is one.
---@param buf integer
---@return integer?
function M.showing(buf)
  local win = vim.fn.bufwinid(buf)
  return win ~= -1 and win or vim.fn.win_findbuf(buf)[1]
end

---@param win integer
---@param options? table<string, any>
function M.dress(win, options)
  for name, value in pairs(vim.tbl_extend("force", LOOK, options or {})) do
    vim.wo[win][0][name] = value
  end
end

---@param height integer
---@param width? integer
---@return vim.api.keyset.win_config
function M.centred(height, width)
  local lines = vim.o.lines - vim.o.cmdheight - 1
  width, height = math.min(width or 90, vim.o.columns - 4), math.max(math.min(height, lines - 2), 1)
  local row, col = math.floor((lines - height - 2) / 3), math.floor((vim.o.columns - width - 2) / 2)
  return { relative = "editor", width = width, height = height, row = row, col = col }
end

--- Opens a floating window, and enters it in Normal mode.
---@param buf integer
---@param look { title: string, footer: string?, height: integer, width: integer? }
---@return integer
function M.float(buf, look)
  local config = M.centred(look.height, look.width)
  config.border = vim.o.winborder == "" and "rounded" or nil
  config.title = { { " " .. format.fit(look.title, config.width - 4) .. " ", "OarTitle" } }
  config.footer = look.footer and { { " " .. format.fit(look.footer, config.width - 2) .. " ", "OarMuted" } }
  config.footer_pos = look.footer and "right"
  vim.cmd.stopinsert()
  local win = api.nvim_open_win(buf, true, config)
  M.dress(win, { winbar = "" })
  -- Once the user has gone elsewhere it would only be in the way, unless it holds their edits.
  api.nvim_create_autocmd("WinEnter", {
    callback = function()
      vim.schedule(function()
        if vim.fn.win_gettype() == "" and api.nvim_buf_is_valid(buf) and not vim.bo[buf].modified then
          M.close(win)
        end
      end)
      return not api.nvim_win_is_valid(win)
    end,
  })
  return win
end

--- Closes a window. If it is the last, an empty one takes its place.
---@param win integer?
function M.close(win)
  if not (win and api.nvim_win_is_valid(win)) then
    return
  end
  local closed, failure = pcall(api.nvim_win_close, win, true)
  if not closed then
    assert(tostring(failure):find("E444", 1, true), failure)
    api.nvim_open_win(api.nvim_create_buf(true, false), true, { split = "left", win = -1 })
    api.nvim_win_close(win, true)
  end
end

--- The window in which the user edits.
---@param tab? integer The number of a tab page, by default this one.
---@return integer?
function M.editing(tab)
  tab = tab or vim.fn.tabpagenr()
  local numbers = { vim.fn.tabpagewinnr(tab), vim.fn.tabpagewinnr(tab, "#") }
  for _, number in ipairs(vim.list_extend(numbers, vim.fn.range(1, vim.fn.tabpagewinnr(tab, "$")))) do
    local win = number > 0 and vim.fn.win_getid(number, tab) or 0
    if
      win ~= 0
      and not vim.w[win].oar
      and vim.fn.win_gettype(win) == ""
      and vim.bo[api.nvim_win_get_buf(win)].buftype == ""
    then
      return win
    end
  end
end

--- The current buffer or, from one of ours, the one that the user edits, which may be in the last tab page.
---@return integer
function M.users_buffer()
  local last = vim.fn.tabpagenr("#")
  return api.nvim_win_get_buf(vim.b.oar and (M.editing() or last > 0 and M.editing(last)) or 0)
end

--- Whether a window can leave its buffer for this one.
---@param win integer
---@param buf integer
---@return boolean
local function can_show(win, buf)
  local held = api.nvim_win_get_buf(win)
  return held == buf or not vim.wo[win].winfixbuf and (vim.o.hidden or not vim.bo[held].modified)
end

--- Shows a buffer where the user edits, and goes there.
---@param buf integer
function M.show(buf)
  local win = M.editing()
  if vim.fn.win_gettype() == "popup" then
    M.close(api.nvim_get_current_win())
  end
  if win and can_show(win, buf) then
    api.nvim_set_current_win(win)
    vim.cmd("normal! m'")
    api.nvim_win_set_buf(win, buf)
  else
    api.nvim_open_win(buf, true, win and { split = "above", win = win } or { split = "left", win = -1 })
  end
end

---@param path string
---@param line? integer
---@param column? integer From 1.
function M.edit(path, line, column)
  M.show(vim.fn.bufadd(path))
  vim.bo.buflisted = true
  if line then
    vim.fn.cursor(line, column or 1)
    vim.cmd("normal! zvzz")
  end
end

return M
