--- The conversation that this Neovim shows: its subscription, and what the user has not sent yet.
---
--- On the bus: "chat" when another one takes its place, "event" for each of its events, "older" when a page
--- has loaded, and "redraw" when something else that is drawn has changed.
local State = require("oar.state")
local async = require("oar.async")
local bus = require("oar.bus")
local locate = require("oar.locate")
local server = require("oar.server")

local M = {}

---@class oar.Chat
---@field id string
---@field state oar.State
---@field root string The project that the user was in on opening it.
---@field draft string What the composer held when it last showed this chat.
---@field saved string? The draft that the server has, if that is known.
---@field in_order oar.Line Keeps Stop behind a message that is on its way.
---@field attachments oar.Attachment[]
---@field forms table<string, oar.Form> What has been filled in, by card.
---@field pickers oar.Picker[]
---@field banners oar.Banner[]
---@field refusal oar.Refusal? Why the last message was not taken.
local Chat = {}
Chat.__index = Chat

---@type oar.Chat?
M.current = nil

--- Every chat shown so far, so that attachments and half-filled cards survive a look at another.
---@type table<string, oar.Chat>
local chats = {}

--- By conversation. A snapshot can arrive before the answer that names its conversation.
---@type table<string, oar.State>
local states = {}

---@param params? table
---@return table
function Chat:params(params)
  return vim.tbl_extend("keep", { conversationId = self.id }, params or {})
end

---@async
---@param method string
---@param params? table
---@return any
function Chat:request(method, params)
  return server.request(method, self:params(params))
end

---@async
function Chat:stop()
  self.in_order(function()
    self:request("oar/turn/stop")
  end)
end

--- A button that sends a request about this conversation.
---@param label string
---@param method string
---@param params? table
---@return oar.Button
function Chat:button(label, method, params)
  return {
    label,
    run = function()
      self:request(method, params)
    end,
  }
end

---@async
function Chat:describe()
  local described = server.peek("oar/composer/describe", self:params())
  if described then
    self.pickers, self.banners = described.pickers, described.banners
    bus.emit("redraw")
  end
end

--- Loads the page before the oldest one, if there is one.
---@async
function Chat:load_older()
  local state = self.state
  local cursor = state.older_cursor
  if cursor then
    local page = self:request("oar/conversation/history", { cursor = cursor })
    if state.older_cursor == cursor then
      state:add_older(page)
      bus.emit("older")
    end
  end
end

--- Loads pages until the item is among them.
---@async
---@param id string
---@return oar.Item?
function Chat:load_item(id)
  while not self.state.items[id] and self.state.older_cursor do
    self:load_older()
  end
  return self.state.items[id]
end

---@async
---@param id string
---@param draft string
---@return oar.Chat
local function adopt(id, draft)
  while not states[id] do
    async.await(function(wake)
      local stops = {}
      for index, topic in ipairs({ "oar/event", "server" }) do
        stops[index] = bus.on(topic, function()
          stops[1]()
          stops[2]()
          wake()
        end)
      end
    end)
    if not server.client then
      async.refuse(server.problem or "The server was restarted.", "serverDown")
    end
  end
  local old = M.current
  local chat = chats[id]
    or setmetatable(
      { id = id, attachments = {}, forms = {}, pickers = {}, banners = {}, in_order = async.line() },
      Chat
    )
  chat.state, chat.draft, chat.saved, chat.root = states[id], draft, draft, locate.root()
  chats[id], M.current = chat, chat
  bus.emit("chat", old)
  if old then
    states[old.id] = nil
    async.run(server.peek, "oar/conversation/close", old:params())
  end
  async.run(chat.describe, chat)
  bus.announce("OarChat", { conversation = chat.state.conversation })
  return chat
end

---@async
---@param id string
---@return oar.Chat
local function open(id)
  if M.current and M.current.id == id then
    return M.current
  end
  return adopt(id, server.request("oar/conversation/open", { conversationId = id }).draft)
end

--- A chat with no message yet will do, if it is the one shown.
---@async
---@param provider? string
---@return oar.Chat
local function create(provider)
  local chat = M.current
  if
    chat
    and chat.root == locate.root()
    and not chat.state.conversation.started
    and not next(chat.state.items)
  then
    if provider then
      chat:request("oar/conversation/update", { picks = { provider = provider } })
    end
    return chat
  end
  local created = server.request("oar/conversation/create", { folder = locate.root(), provider = provider })
  return adopt(created.conversation.id, "")
end

--- Opens the project's conversation that is still at work, or else its latest, or else a new one.
---@async
---@return oar.Chat
local function resume()
  local latest
  for _, each in ipairs(server.request("oar/conversation/list", { folder = locate.root() }).conversations) do
    if not each.folderMissing then
      if each.state == "needsYou" or each.state == "running" then
        return open(each.id)
      end
      latest = latest or each
    end
  end
  return latest and open(latest.id) or create()
end

---@async
---@return oar.Chat
local function get()
  return M.current or resume()
end

---@async
---@param params { turnId: string?, provider: string? }
---@return oar.Chat
local function fork(params)
  return adopt(get():request("oar/conversation/fork", params).conversation.id, "")
end

local switching = async.line()

--- One change of chat runs at a time, so that the one asked for last is the one that stays.
---@param flow async fun(...): oar.Chat
---@return async fun(...): oar.Chat
local function in_turn(flow)
  return function(...)
    return switching(flow, ...)
  end
end

M.open, M.create, M.fork = in_turn(open), in_turn(create), in_turn(fork)
M.resume, M.get = in_turn(resume), in_turn(get)

local describe_soon = async.coalesce(10, function()
  if M.current then
    M.current:describe()
  end
end)

---@param conversation oar.Conversation
---@return table
local function picked(conversation)
  local c = conversation
  return { c.provider, c.mode, c.model, c.effort or "", c.options, c.started, c.folder, c.folderMissing }
end

---@param params { conversationId: string, event: table }
bus.on("oar/event", function(params)
  local id, event = params.conversationId, params.event
  if event.type == "snapshot" then
    states[id] = states[id] or State.new()
  end
  local state = states[id]
  if not state then
    return
  end
  local before = { conversation = state.conversation, turn = event.turn and state.turns[event.turn.id] }
  before.item = event.item and state.items[event.item.id]
  state:apply(event)
  if M.current and M.current.id == id then
    if event.conversation and not vim.deep_equal(picked(before.conversation), picked(event.conversation)) then
      describe_soon()
    end
    bus.emit("event", event, before[event.type])
  end
end)

bus.on("oar/provider/changed", describe_soon)

---@param change oar.ListChange
bus.on("oar/conversation/changed", function(change)
  local id, old = change.conversationId, M.current
  if not change.conversation then
    chats[id], states[id] = nil, nil
    if old and old.id == id then
      M.current = nil
      bus.emit("chat")
    end
  end
end)

bus.on("server", function()
  if server.client and M.current then
    async.run(M.current.request, M.current, "oar/conversation/open")
    describe_soon()
  end
  bus.emit("redraw")
end)

return M
