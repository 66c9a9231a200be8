--- Completes `/commands` and `@mentions` in Neovim's own menu, as they are typed and on CTRL-X CTRL-O.
local async = require("oar.async")
local chats = require("oar.chat")
local format = require("oar.ui.format")
local server = require("oar.server")

local api = vim.api

local M = {}

--- The text that was last completed, or that a completion left: the menu does not open on it again.
local settled = ""

---@return string
local function before_cursor()
  local row, column = unpack(api.nvim_win_get_cursor(0))
  return table.concat(api.nvim_buf_get_text(0, 0, 0, row - 1, column, {}), "\n")
end

---@async
local function complete()
  local chat, text, buf = chats.current, before_cursor(), api.nvim_get_current_buf()
  settled = text
  local result = chat and server.peek("oar/composer/complete", chat:params({ text = text }))
  local unmoved = api.nvim_get_current_buf() == buf
    and api.nvim_get_mode().mode:find("^i")
    and before_cursor() == text
  if result and unmoved then
    local matches = vim.tbl_map(function(each)
      -- With `equal`, the server's fuzzy matches are not filtered again by prefix.
      return { word = each.text, menu = format.fit(each.detail or "", 40), equal = 1, user_data = each.kind }
    end, result.completions)
    vim.fn.complete(vim.fn.col(".") - #result.prefix, matches)
  end
end

--- The 'omnifunc'. The menu opens when the server has answered.
---@return integer
function M.omnifunc()
  vim.schedule(async.wrap(complete))
  return -3
end

---@param buf integer
function M.attach(buf)
  vim.bo[buf].omnifunc = "v:lua.require'oar.panel.completion'.omnifunc"
  vim.bo[buf].completeopt = "menuone,noselect"
  vim.b[buf].completion = false -- Keeps blink.cmp's menu from covering this one.
  api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
    buffer = buf,
    callback = function()
      local text = before_cursor()
      local word = text:sub(-300):match("%S*$")
      if vim.fn.complete_info({ "selected" }).selected ~= -1 then
        settled = vim.endswith(word, "/") and "" or text
      elseif text ~= settled and (word:find("@") or text:find("^/") or vim.fn.pumvisible() == 1) then
        if vim.fn.pumvisible() == 0 or vim.fn.complete_info({ "mode" }).mode == "eval" then
          async.run(complete)
        end
      elseif text ~= settled then
        settled = ""
      end
    end,
  })
end

return M
