--- One conversation, as its events describe it. An object is replaced, never changed, so `==` tells what is new.
---@class oar.State
---@field conversation oar.Conversation
---@field turns table<string, oar.Turn>
---@field items table<string, oar.Item>
---@field tasks table<string, oar.Task>
---@field older_cursor string?
---@field private turn_ids string[]
---@field private task_ids string[]
---@field private item_ids string[]? Sorted when next needed.
local State = {}
State.__index = State

---@return oar.State
function State.new()
  return setmetatable({ turns = {}, items = {}, tasks = {}, turn_ids = {}, task_ids = {} }, State)
end

---@param objects table<string, table>
---@param ids string[]
---@param object { id: string }
local function put(objects, ids, object)
  if not objects[object.id] then
    table.insert(ids, object.id)
  end
  objects[object.id] = object
end

---@generic T
---@param objects table<string, T>
---@param ids string[]
---@return T[]
local function listed(objects, ids)
  local list = {}
  for index, id in ipairs(ids) do
    list[index] = objects[id]
  end
  return list
end

--- A new item nearly always goes last, which needs no sorting.
---@private
---@param item oar.Item
function State:put_item(item)
  local old, ids = self.items[item.id], self.item_ids
  self.items[item.id] = item
  if old and old.position == item.position then
    return
  elseif ids and ids[1] and self.items[ids[#ids]].position < item.position then
    self.item_ids = vim.tbl_filter(function(id)
      return id ~= item.id
    end, ids)
    table.insert(self.item_ids, item.id)
  else
    self.item_ids = nil
  end
end

---@param event table An `oar.Event`. One of an unknown type is skipped.
function State:apply(event)
  if event.type == "snapshot" then
    self.conversation = event.conversation
    self.turns, self.items, self.tasks, self.turn_ids, self.task_ids = {}, {}, {}, {}, {}
    self:add_older(event)
    for _, task in ipairs(event.tasks) do
      put(self.tasks, self.task_ids, task)
    end
  elseif event.type == "conversation" then
    self.conversation = event.conversation
  elseif event.type == "turn" then
    put(self.turns, self.turn_ids, event.turn)
  elseif event.type == "task" then
    put(self.tasks, self.task_ids, event.task)
  elseif event.type == "item" then
    self:put_item(event.item)
  elseif event.type == "append" and self.items[event.itemId] then
    local item = self.items[event.itemId]
    self.items[item.id] = vim.tbl_extend("force", item, { text = item.text .. event.text })
  end
end

--- Takes in an earlier page. What events have already told is newer, and stays.
---@param page oar.HistoryResult
function State:add_older(page)
  local ids = {}
  for _, turn in ipairs(page.turns) do
    if not self.turns[turn.id] then
      put(self.turns, ids, turn)
    end
  end
  for _, item in ipairs(page.items) do
    self.items[item.id] = self.items[item.id] or item
  end
  self.turn_ids, self.item_ids, self.older_cursor = vim.list_extend(ids, self.turn_ids), nil, page.olderCursor
end

---@return oar.Item[]
function State:item_list()
  if not self.item_ids then
    local items = self.items
    self.item_ids = vim.tbl_keys(items)
    table.sort(self.item_ids, function(a, b)
      local gap = items[a].position - items[b].position
      return gap < 0 or (gap == 0 and a < b)
    end)
  end
  return listed(self.items, self.item_ids)
end

---@return oar.Turn[]
function State:turn_list()
  return listed(self.turns, self.turn_ids)
end

---@return oar.Task[]
function State:task_list()
  return listed(self.tasks, self.task_ids)
end

--- Waiting messages are `queued`, and open cards are `pending`.
---@param status oar.ItemStatus
---@return oar.Item[]
function State:with_status(status)
  return vim.tbl_filter(function(item)
    return item.status == status
  end, self:item_list())
end

---@return oar.Turn?
function State:last_turn()
  return self.turns[self.turn_ids[#self.turn_ids]]
end

---@param turn oar.Turn?
---@return boolean
function State.is_live(turn)
  return turn ~= nil and (turn.status == "running" or turn.status == "waiting")
end

return State
