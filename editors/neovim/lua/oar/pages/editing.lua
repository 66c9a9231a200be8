--- A floating buffer for text that the user edits and hands back with `:write`.
local async = require("oar.async")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local prompt = require("oar.ui.prompt")
local window = require("oar.ui.window")

local api = vim.api

local M = {}

---@class oar.EditingSpec
---@field name string
---@field title string
---@field text string
---@field verb string What `:write` does.
---@field write async fun(text: string) The window closes unless it is refused.
---@field keep? fun(text: string) Takes the text when the window closes. Without it, closing asks first.
---@field hint? string
---@field keys? oar.Key[]

---@param spec oar.EditingSpec
---@return integer buf
function M.open(spec)
  local buf, lines = window.buffer("oar-" .. spec.name, spec.name), format.lines(spec.text)
  window.fill(buf, spec.text)
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].modified = "acwrite", "wipe", false
  pcall(vim.treesitter.start, buf, "markdown")
  local footer = format.join({ ":w " .. spec.verb, spec.hint, keys.hint("close", "close") })
  local win = window.float(buf, { title = spec.title, footer = footer, height = math.max(#lines + 4, 8) })
  local function close()
    if
      spec.keep
      or not vim.bo[buf].modified
      or prompt.confirm("Your edits have not been saved.", "Discard them")
    then
      window.close(win)
    end
  end
  local function write()
    local text = window.text(buf)
    vim.bo[buf].modified = false -- At once, for the sake of `:wq`.
    local ok, refusal = pcall(spec.write, text)
    if ok then
      if api.nvim_get_current_win() == win then
        vim.cmd.stopinsert()
      end
      return window.close(win)
    elseif api.nvim_buf_is_loaded(buf) then
      vim.bo[buf].modified = true
    elseif not spec.keep then
      prompt.copy(text, "Your text was not saved, so it has been yanked.")
    end
    error(refusal)
  end
  local own = { { "send_insert", "The same as :w", write, mode = { "n", "i" } }, { "close", "Close", close } }
  keys.bind(buf, vim.list_extend(own, spec.keys or {}))
  api.nvim_create_autocmd("BufWriteCmd", { buffer = buf, callback = async.wrap(write) })
  if spec.keep then
    api.nvim_create_autocmd("BufWinLeave", {
      buffer = buf,
      callback = function()
        spec.keep(window.text(buf))
      end,
    })
  end
  return buf
end

return M
