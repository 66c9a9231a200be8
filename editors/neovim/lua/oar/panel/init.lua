--- The chat's two windows: the transcript, and the composer under it. They open and close together.
local async = require("oar.async")
local attention = require("oar.attention")
local bars = require("oar.panel.bars")
local bus = require("oar.bus")
local chats = require("oar.chat")
local composer = require("oar.panel.composer")
local config = require("oar.config")
local focus = require("oar.ui.focus")
local keys = require("oar.ui.keys")
local locate = require("oar.locate")
local transcript = require("oar.panel.transcript")
local window = require("oar.ui.window")

local api = vim.api
local GROUP = api.nvim_create_augroup("oar.panel", {})

local M = {}

---@type { transcript: integer, composer: integer }?
local wins

--- Where the user was before going to a card.
---@type integer?
local came_from

---@param closing table<string, integer>
local function close_windows(closing)
  for _, win in pairs(closing) do
    window.close(win)
  end
end

function M.close()
  local closing = wins
  wins = nil
  close_windows(closing or {})
end

--- Both windows, or nothing. One can be closed without a word, as from an autocommand.
---@return { transcript: integer, composer: integer }?
local function open_windows()
  local both = wins and api.nvim_win_is_valid(wins.transcript) and api.nvim_win_is_valid(wins.composer)
  return both and wins or nil
end

---@return boolean
function M.is_visible()
  local open = open_windows()
  return open ~= nil and api.nvim_win_get_tabpage(open.transcript) == api.nvim_get_current_tabpage()
end

local function draw_bars()
  if wins and open_windows() then
    local width = api.nvim_win_get_width(wins.transcript)
    vim.wo[wins.transcript][0].winbar = bars.transcript(chats.current, width)
    vim.wo[wins.composer][0].winbar = bars.composer(chats.current, width)
  end
end

---@param win integer
---@return boolean
local function has_a_tab_page(win)
  return #vim.tbl_filter(function(each)
    return vim.fn.win_gettype(each) ~= "popup"
  end, api.nvim_tabpage_list_wins(api.nvim_win_get_tabpage(win))) == 2
end

---@return integer
local function width()
  local wanted, columns = assert(config.options.width), vim.o.columns
  return math.floor(math.min(wanted < 1 and math.max(columns * wanted, 46) or wanted, columns - 2))
end

--- Opens the windows in this tab page, without entering them.
---@param position? string
function M.show(position)
  if M.is_visible() and not position then
    return
  elseif wins and open_windows() and not position and has_a_tab_page(wins.transcript) then
    return api.nvim_set_current_win(wins.composer)
  end
  M.close()
  position = position or config.options.position
  local canvas, top = transcript.canvas(), nil
  if position == "tab" then
    vim.cmd.sbuffer({ canvas.buf, mods = { tab = vim.fn.tabpagenr() } })
    top = api.nvim_get_current_win()
  else
    top = api.nvim_open_win(
      canvas.buf,
      false,
      { split = position == "left" and "left" or "right", win = -1, width = width() }
    )
  end
  local bottom = api.nvim_open_win(composer.buffer(), false, { split = "below", win = top, height = 4 })
  local opened = { transcript = top, composer = bottom }
  wins = opened
  canvas:dress(top)
  window.dress(bottom, { winfixheight = true })
  for _, win in pairs(opened) do
    vim.w[win].oar, vim.wo[win][0].winfixwidth, vim.wo[win][0].winfixbuf =
      api.nvim_win_get_buf(win), true, false
    if vim.o.laststatus ~= 3 then
      -- A rule between the two, and no file name under either.
      vim.wo[win][0].statusline = win == top and "%#WinSeparator#%{repeat('─', winwidth(0))}" or " "
    end
    api.nvim_create_autocmd("WinClosed", {
      group = GROUP,
      pattern = tostring(win),
      once = true,
      callback = function()
        if wins == opened then
          wins = nil
          vim.schedule(function()
            close_windows(opened)
          end)
        end
      end,
    })
  end
  draw_bars()
  transcript.render()
  transcript.follow()
  bus.emit("redraw")
  attention.mark_read()
end

--- Goes to the composer, ready to type, unless the user has moved on since asking for that.
function M.compose()
  if not focus.is_lost() then
    M.show()
    api.nvim_set_current_win(assert(wins).composer)
    vim.fn.cursor(vim.fn.line("$"), 1)
    vim.cmd.startinsert({ bang = true })
  elseif not wins and config.options.position ~= "tab" then
    M.show()
  end
end

--- Shows the chat of the project that the user is in.
---@async
---@param position? string
function M.open(position)
  local moved = not wins and chats.current and chats.current.root ~= locate.root()
  M.show(position)
  M.compose()
  if moved then
    chats.resume()
  else
    chats.get()
  end
end

--- Puts the cursor on a card's first button.
---@param item oar.Item
function M.go_to_card(item)
  async.before_opening(assert(item.card).title)
  came_from = api.nvim_get_current_win()
  M.show()
  transcript.reveal(item.id, true)
end

--- The keys that both windows have.
---@return oar.Key[]
function M.keys()
  local list =
    vim.tbl_map(keys.command, { "answer", "stop", "mode", "model", "pick", "review", "history", "new" })
  return vim.list_extend(list, { { "close", "Close the chat", M.close } })
end

bus.on("answered", function()
  local back = came_from
  came_from = nil
  transcript.follow()
  if back and wins and api.nvim_get_current_win() == wins.transcript and api.nvim_win_is_valid(back) then
    api.nvim_set_current_win(back)
  end
end)

bus.on("redraw", draw_bars)

bus.on("event", function(event)
  if event.conversation then
    draw_bars()
  end
end)

bus.on("chat", function()
  draw_bars()
  if wins and not chats.current then
    async.run(chats.get)
  end
end)

--- Moves a file that was opened in one of the chat's windows, by `:edit` or a picker, to where the user edits.
local function evict()
  for _, win in pairs(open_windows() or {}) do
    local own, guest = vim.w[win].oar, api.nvim_win_get_buf(win)
    if guest ~= own then
      local cursor = api.nvim_win_get_cursor(win)
      window.show(guest)
      api.nvim_win_set_cursor(0, cursor)
      if not api.nvim_buf_is_loaded(own) then
        return M.close()
      end
      api.nvim_win_set_buf(win, own)
      transcript.canvas():refold(assert(wins).transcript)
      transcript.follow()
      bus.emit("redraw")
    end
  end
end

api.nvim_create_autocmd("BufEnter", { group = GROUP, callback = async.later(evict) })

-- `:quit` in either window counts for both, so that it ends Neovim when the chat is all that is left.
api.nvim_create_autocmd("QuitPre", {
  group = GROUP,
  callback = function()
    local current, both = api.nvim_get_current_win(), wins
    if both and (current == both.transcript or current == both.composer) then
      wins = nil
      window.close(current == both.transcript and both.composer or both.transcript)
      -- Neovim refuses to quit while a file is unsaved, and may show that file here.
      vim.schedule(function()
        if api.nvim_win_is_valid(current) then
          if vim.w[current].oar == api.nvim_win_get_buf(current) then
            window.close(current)
          else
            vim.w[current].oar = nil
          end
        end
      end)
    end
  end,
})

return M
