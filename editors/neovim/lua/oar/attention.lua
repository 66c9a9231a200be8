--- What the user is told outside the chat: notices, the statusline and the `User` autocommands.
local State = require("oar.state")
local async = require("oar.async")
local bus = require("oar.bus")
local chats = require("oar.chat")
local config = require("oar.config")
local format = require("oar.ui.format")
local prompt = require("oar.ui.prompt")
local server = require("oar.server")

local M = {}

local NEWS = { needsYou = "needs you", failed = "failed", paused = "is paused", unread = "has answered" }

--- The last known state of the conversations that this Neovim has shown, and of the others in its folder.
---@type table<string, string>
local known = {}
local focused = true

---@param id string
---@return boolean
local function in_sight(id)
  return chats.current ~= nil and chats.current.id == id and require("oar.panel").is_visible()
end

M.mark_read = async.coalesce(50, function()
  local chat = chats.current
  if chat and focused and chat.state.conversation.state == "unread" and in_sight(chat.id) then
    server.peek("oar/conversation/update", chat:params({ read = true }))
  end
end)

---@param conversation oar.Conversation
local function observe(conversation)
  local id, state = conversation.id, conversation.state
  if known[id] == state then
    return
  end
  if known[id] and NEWS[state] and config.options.notify and not in_sight(id) then
    local way = chats.current and chats.current.id == id and ":Oar" or ":Oar history"
    local title = format.fit(conversation.title, math.max(vim.v.echospace - 40, 10))
    prompt.notify(("“%s” %s (%s)"):format(title, NEWS[state], way))
  end
  known[id] = state
  vim.cmd.redrawstatus({ bang = true })
end

---@return string
function M.summary()
  local chat = chats.current
  if not chat then
    return ""
  end
  local conversation, others = chat.state.conversation, 0
  for id, state in pairs(known) do
    others = others + (state == "needsYou" and id ~= chat.id and 1 or 0)
  end
  return format.join({
    (conversation.providerName:gsub("%%", "")),
    format.STATES[conversation.state].label,
    others > 0 and others .. " more waiting",
  })
end

---@param change oar.ListChange
bus.on("oar/conversation/changed", function(change)
  local conversation, chat = change.conversation, chats.current
  if not conversation then
    known[change.conversationId] = nil
  elseif chat and chat.id ~= conversation.id then
    if known[conversation.id] or conversation.folder == chat.state.conversation.folder then
      observe(conversation)
    end
  end
end)

bus.on("chat", function()
  if chats.current then
    known[chats.current.id] = chats.current.state.conversation.state
    M.mark_read()
  end
end)

bus.on("event", function(event, before)
  local conversation = chats.current.state.conversation
  if event.conversation then
    observe(conversation)
    M.mark_read()
    bus.announce("OarState", { conversation = conversation })
  elseif event.turn and State.is_live(event.turn) ~= State.is_live(before) then
    local name = State.is_live(event.turn) and "OarTurnStarted" or "OarTurnEnded"
    bus.announce(name, { conversation = conversation, turn = event.turn })
  elseif event.item and event.item.status == "pending" and not before then
    bus.announce("OarCard", { conversation = conversation, item = event.item })
  end
end)

vim.api.nvim_create_autocmd({ "FocusGained", "FocusLost", "TabEnter" }, {
  group = vim.api.nvim_create_augroup("oar.attention", {}),
  callback = function(event)
    focused = event.event ~= "FocusLost"
    M.mark_read()
  end,
})

return M
