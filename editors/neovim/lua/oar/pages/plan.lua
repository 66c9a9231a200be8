--- The plan board: a plan as a buffer, to edit and send back.
local bus = require("oar.bus")
local cards = require("oar.draw.cards")
local editing = require("oar.pages.editing")
local keys = require("oar.ui.keys")
local prompt = require("oar.ui.prompt")

local M = {}

--- By card. They stay when the board is closed.
---@type table<string, string>
local edits = {}

--- The plan as the user has changed it, if they have.
---@param item oar.Item
---@return string?
function M.edited(item)
  local text = edits[item.id]
  return text and vim.trim(text) ~= vim.trim(item.text) and text or nil
end

---@param chat oar.Chat
---@param item oar.Item
function M.open(chat, item)
  local buf
  local function keep()
    edits[item.id] = editing.text(buf)
    cards.form(chat, item).typed.text = M.edited(item) or ""
  end
  local function decide()
    keep()
    local choice = prompt.select(item.card.title, item.card.choices, function(each)
      return each.label
    end)
    if choice then
      cards.choose(chat, item, choice.id)
      require("oar.ui.window").close(vim.fn.win_findbuf(buf)[1])
    end
  end
  buf = editing.open({
    name = "plan",
    title = item.card.title,
    text = edits[item.id] or item.text,
    verb = "revise",
    hint = keys.hint("send", "decide"),
    keys = { { "send", "Implement, stop or revise", decide } },
    write = function()
      keep()
      cards.choose(chat, item, "revise")
    end,
  })
  vim.api.nvim_create_autocmd("BufWinLeave", {
    buffer = buf,
    callback = function()
      keep()
      vim.schedule(function()
        bus.emit("card", item.id)
      end)
    end,
  })
end

return M
