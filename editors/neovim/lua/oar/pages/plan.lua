--- The plan board: a plan as a buffer, to edit and send back.
local bus = require("oar.bus")
local cards = require("oar.draw.cards")
local editing = require("oar.pages.editing")
local keys = require("oar.ui.keys")
local prompt = require("oar.ui.prompt")
local window = require("oar.ui.window")

local M = {}

--- By card. They stay when the board is closed.
---@type table<string, string>
local edits = {}

---@type integer?
local board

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
  local function keep(text)
    edits[item.id] = text
    cards.form(chat, item).typed.text = M.edited(item) or ""
    vim.schedule(function()
      bus.emit("card", item.id)
    end)
  end
  local function decide()
    keep(window.text(buf))
    local choice = prompt.select(item.card.title, item.card.choices, function(each)
      return each.label
    end)
    if choice then
      cards.choose(chat, item, choice.id)
      window.close(window.showing(buf))
    end
  end
  window.close(board) -- One that is open hands in its edits.
  buf = editing.open({
    name = "plan",
    title = item.card.title,
    text = edits[item.id] or item.text,
    verb = "revise",
    hint = keys.hint("send", "decide"),
    keys = { { "send", "Implement, stop or revise", decide } },
    keep = keep,
    write = function(text)
      keep(text)
      cards.choose(chat, item, "revise")
    end,
  })
  board = window.showing(buf)
end

return M
