--- The subcommands of `:Oar`.
local actions = require("oar.actions")
local async = require("oar.async")
local attachments = require("oar.editor.attachments")
local chats = require("oar.chat")
local editor = require("oar.editor")
local panel = require("oar.panel")

local M = {}

---@class oar.Invocation
---@field text string All that follows the subcommand's name.
---@field words? string[]
---@field range? integer[]

---@class oar.Subcommand
---@field desc string
---@field run async fun(call: oar.Invocation)
---@field complete? string[]|fun(lead: string): string[]

---@type table<string, oar.Subcommand>
M.table = {}

---@param name string
---@param desc string
---@param run async fun(call: oar.Invocation)
---@param complete? string[]|fun(lead: string): string[]
local function define(name, desc, run, complete)
  M.table[name] = { desc = desc, run = run, complete = complete }
end

--- Calls a module's function with the command's text.
---@param module string
---@param name string
---@return async fun(call: oar.Invocation)
local function with_text(module, name)
  return function(call)
    require(module)[name](call.text)
  end
end

--- Calls a module's function with the chat.
---@param module string
---@param name string
---@return async fun()
local function with_chat(module, name)
  return function()
    require(module)[name](chats.get())
  end
end

---@param objects { id: string }[]?
---@return string[]
local function ids(objects)
  return vim.tbl_map(function(each)
    return each.id
  end, objects or {})
end

---@param id string
---@return fun(): string[]
local function choices_of(id)
  return function()
    return ids((require("oar.pickers").find(id) or {}).choices)
  end
end

---@param lead string
---@return string[]
local function paths(lead)
  return vim.tbl_map(function(path)
    return vim.fn.escape(path, " ")
  end, vim.fn.getcompletion(lead, "file"))
end

---@return oar.Item?
local function pending_card()
  return chats.current and chats.current.state:with_status("pending")[1]
end

define("open", "Show the chat", function(call)
  if not vim.list_contains({ "", "right", "left", "tab" }, call.text) then
    async.refuse("`:Oar open` takes right, left or tab.")
  end
  panel.open(call.text ~= "" and call.text or nil)
end, { "right", "left", "tab" })

define("toggle", "Show or hide the chat", function()
  panel[panel.is_visible() and "close" or "open"]()
end)

define("new", "Start a new chat", function(call)
  chats.create(call.text ~= "" and call.text or nil)
  panel.compose()
end, choices_of("provider"))

define("send", "Send a message, or the draft", function(call)
  local selected = call.range and attachments.at_cursor(call.range)
  if call.text ~= "" then
    editor.chat({ text = call.text, attachments = selected or {} })
  elseif selected then
    local text = require("oar.ui.prompt").input("Ask about the selection")
    editor.chat({ text = text ~= "" and text or nil, attachments = selected })
  else
    panel.show()
    require("oar.panel.composer").send()
  end
end)

define("add", "Add files or lines to the message", function(call)
  local named = vim.tbl_map(function(word)
    return attachments.file(word == "%" and vim.fn.expand("%") or word)
  end, call.words or {})
  editor.chat({ attachments = #named > 0 and named or attachments.at_cursor(call.range) })
end, paths)

define("paste", "Add the clipboard's image to the message", function()
  editor.chat({ attachments = { attachments.clipboard_image() } })
end)

define("stop", "Stop the turn", function()
  chats.get():stop()
end)

define("answer", "Go to the card that waits for you", function(call)
  local chat = chats.get()
  local card = pending_card() or async.refuse("Nothing is waiting for an answer.")
  if call.text == "" then
    panel.go_to_card(card)
  else
    require("oar.draw.cards").choose(chat, card, call.text)
  end
end, function()
  return ids(vim.tbl_get(pending_card() or {}, "card", "choices"))
end)

define("plan", "Open the plan board", function()
  local chat = chats.get()
  local plan = vim.iter(chat.state:with_status("pending")):find(function(item)
    return item.card.type == "plan"
  end)
  require("oar.pages.plan").open(chat, plan or async.refuse("No plan is waiting for review."))
end)

for _, id in ipairs({ "provider", "model", "mode", "effort" }) do
  define(id, "Pick the " .. id, function(call)
    require("oar.pickers").set(id, call.text)
  end, choices_of(id))
end

define("pick", "Pick the provider, effort or another setting", function(call)
  local id, value = call.text:match("^(%S+)%s*(.*)")
  require("oar.pickers").set(id, value)
end, function()
  return ids(chats.current and chats.current.pickers)
end)

define("history", "Open another conversation", with_text("oar.history", "pick"), { "all", "archived" })
define("search", "Search all conversations", with_text("oar.history", "search"))
define("rename", "Rename the conversation", with_text("oar.history", "rename"))
define("archive", "Archive the conversation, or bring it back", with_text("oar.history", "archive"))
define("delete", "Delete the conversation", with_text("oar.history", "delete"))
define("export", "Export the conversation", with_text("oar.history", "export"), { "markdown", "json" })

define("fork", "Fork from the turn under the cursor", function()
  chats.fork({ turnId = require("oar.panel.transcript").turn_at_cursor() })
  panel.compose()
end)

define("continue", "Continue with another provider", function(call)
  actions.continue_with(call.text ~= "" and call.text or nil)
end)

define("compact", "Summarise the conversation to free its context", function(call)
  chats.get():request("oar/conversation/compact", { focus = call.text ~= "" and call.text or nil })
end)

define("preview", "Open a port or a folder in the browser", function(call)
  local target, label = call.text:match("^(%S+)%s*(.*)")
  local chat = chats.get()
  label = label ~= "" and label or nil
  if not target or target == "list" then
    require("oar.pages.chat").previews(chat)
  elseif target == "close" then
    chat:request("oar/preview/close", { preview = label })
  else
    chat:request("oar/preview/open", { target = target, label = label })
  end
end, function(lead)
  return vim.list_extend({ "list", "close" }, vim.fn.getcompletion(lead, "dir"))
end)

define("tasks", "List the background tasks", with_chat("oar.pages.tasks", "open"))
define("queue", "Edit the waiting messages", with_chat("oar.pages.chat", "queue"))
define("context", "Show how full the context window is", with_chat("oar.pages.chat", "context"))
define("rules", "List the folder's approval rules", with_chat("oar.pages.chat", "rules"))

define("review", "Review what the turn changed", function()
  local review, chat = require("oar.review"), chats.get()
  review.open(chat, review.wanted_turn(chat))
end)

for _, verb in ipairs({ "undo", "redo" }) do
  define(verb, verb:gsub("^%l", string.upper) .. " a hunk, a file or a turn", function(call)
    require("oar.review").revert_at_cursor(verb, call.text)
  end, { "hunk", "file", "turn" })
end

define("settings", "Set up the providers", with_text("oar.pages.settings", "open"), choices_of("provider"))

define("usage", "Check usage", function()
  require("oar.pages.usage").open(chats.current and chats.current.state.conversation.provider)
end)

define("trust", "Trust the folder, or withdraw that", function()
  actions.commands.trust(chats.get())
end)

define("relink", "Say where the conversation's folder has moved", function()
  actions.commands.relink(chats.get())
end)

define("restart", "Restart the server", function()
  require("oar.server").restart()
  if panel.is_visible() then
    chats.get()
  end
end)

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name = call.fargs[1] or (call.range > 0 and "add" or "open")
  local text = call.fargs[1] and vim.trim(call.args:match("^%s*%S+(.*)"))
    or call.smods.tab > 0 and "tab"
    or ""
  async.run(function()
    local found = M.table[name] or async.refuse(("There is no `:Oar %s`. See `:help :Oar`."):format(name))
    local range = call.range > 0 and { call.line1, call.line2 } or nil
    found.run({ text = text, words = vim.list_slice(call.fargs, 2), range = range })
  end)
end

---@param lead string
---@param line string Up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name = line:match("Oar%s+(%S+)%s")
  local source = name and (M.table[name] or {}).complete
    or not name and vim.fn.sort(vim.tbl_keys(M.table))
    or {}
  if source == paths then
    return paths(lead)
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, type(source) == "table" and source or source(lead))
end

return M
