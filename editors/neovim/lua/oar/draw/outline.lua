--- Lays a conversation's items and turns out as entries. It remembers the turns before the last, so that an event
--- costs the same however much history is loaded.
local items = require("oar.draw.items")
local turns = require("oar.draw.turns")

---@class oar.Outline
---@field private chat oar.Chat
---@field private entries oar.Entry[] Those of the settled turns.
---@field private turns table<string, true> The settled turns.
---@field private position number Where the rest begins.
local Outline = {}
Outline.__index = Outline

---@param chat oar.Chat
---@return oar.Outline
function Outline.new(chat)
  return setmetatable({ chat = chat, entries = {}, turns = {}, position = -math.huge }, Outline)
end

--- Whether an event leaves what is settled as it was.
---@param event table
---@param before? oar.Item The item that it replaces.
---@return boolean
function Outline:survives(event, before)
  local item = event.item or self.chat.state.items[event.itemId or ""]
  if item then
    return math.min(item.position, (before or item).position) >= self.position
      and not self.turns[item.turnId or ""]
  end
  return event.type ~= "snapshot" and not (event.turn and self.turns[event.turn.id])
end

--- A subagent's card is for the user to answer, so it is not tucked away in the subagent's record.
---@param item oar.Item
---@return boolean
local function is_shown(item)
  return (not item.parentId or item.status == "pending")
    and item.status ~= "queued"
    and item.status ~= "cancelled"
end

---@param chat oar.Chat
---@param turn oar.Turn
---@return oar.Entry
local function ending(chat, turn)
  local is_last = turn == chat.state:last_turn()
  return {
    key = (is_last and "last:" or "turn:") .. turn.id,
    source = turn,
    draw = function(block)
      turns.ending(block, chat, turn, is_last)
    end,
  }
end

---@param name string
---@param turn oar.Turn
---@param item oar.Item The first under it.
---@return oar.Entry
local function heading(name, turn, item)
  return {
    key = "agent:" .. item.id,
    source = name,
    draw = function(block)
      block:line({ name, "OarAgent" }, turn.origin == "followUp" and { " · follow-up", "OarMuted" })
    end,
  }
end

---@return oar.Entry[]
function Outline:list()
  local chat, state = self.chat, self.chat.state
  local shown, closers = {}, {}
  for _, item in ipairs(state:item_list()) do
    if item.position >= self.position and is_shown(item) then
      table.insert(shown, item)
      closers[item.turnId or ""] = item
    end
  end

  local list, begun, unclosed, speaking = vim.list_slice(self.entries), {}, 0, nil
  for index, item in ipairs(shown) do
    local before, turn = shown[index - 1], state.turns[item.turnId or ""]
    if turn and not begun[turn.id] then
      if unclosed == 0 and turn == state:last_turn() and index > 1 then
        self.entries, self.position = vim.list_slice(list), item.position
        self.turns = vim.tbl_extend("force", self.turns, begun)
      end
      begun[turn.id], unclosed = true, unclosed + 1
    end
    if #list > 0 and not (before and before.turnId == item.turnId and items.adjoin(before, item)) then
      table.insert(list, items.gap(item.id))
    end
    if item.kind == "user" then
      speaking = nil
    elseif turn and item.kind ~= "notice" and speaking ~= turn.id then
      speaking = turn.id
      table.insert(list, heading(state.conversation.providerName, turn, item))
    end
    table.insert(list, items.entry(chat, item))
    if turn and closers[turn.id] == item then
      unclosed = unclosed - 1
      table.insert(list, ending(chat, turn))
    end
  end

  local last = state:last_turn()
  if last and not closers[last.id] then
    table.insert(list, ending(chat, last))
  end
  return list
end

return Outline
