--- The small pages about one chat: its queue, context window, previews and approval rules.
local Block = require("oar.ui.block")
local Page = require("oar.ui.page")
local actions = require("oar.actions")
local bus = require("oar.bus")
local format = require("oar.ui.format")
local server = require("oar.server")

local M = {}

---@param chat oar.Chat
---@param item oar.Item
local function edit_message(chat, item)
  require("oar.pages.editing").open({
    name = "message",
    title = "Waiting message",
    text = item.text,
    verb = "save",
    write = function(text)
      chat:request("oar/queue/edit", { itemId = item.id, text = text })
    end,
  })
end

---@async
---@param chat oar.Chat
function M.queue(chat)
  local function draw(block)
    local queued = chat.state:with_status("queued")
    block:text(#queued == 0 and "No message is waiting." or nil, "OarMuted")
    for index, item in ipairs(queued) do
      local function move(label, to)
        return queued[to] and chat:button(label, "oar/queue/move", { itemId = item.id, index = to - 1 })
      end
      local function edit()
        edit_message(chat, item)
      end
      local buttons =
        { { "Edit", run = edit }, chat:button("Cancel", "oar/queue/cancel", { itemId = item.id }) }
      buttons[#buttons + 1] = move("Up", index - 1)
      buttons[#buttons + 1] = move("Down", index + 1)
      block:line({ index .. ". ", "OarMuted" }, format.fit(item.text, block.width * 2))
      block:buttons(buttons, "   ")
    end
    if #queued > 0 and chat.state.conversation.queueHeld then
      block:line()
      block:buttons({ chat:button("Resume the queue", "oar/queue/resume") })
    end
  end
  Page.open({ title = "Queue", width = 76, topics = { "event" }, draw = draw })
end

---@async
---@param chat oar.Chat
function M.context(chat)
  local function draw(block)
    local context = chat.state.conversation.context
    if not context then
      return block:line({ "The agent has not said how full its context window is.", "OarMuted" })
    end
    local whole = math.max(context.limit or context.used, 1)
    local of = context.limit and (" of %s (%.0f%%)"):format(format.tokens(whole), context.used / whole * 100)
      or ""
    block:line({ format.tokens(context.used) .. " tokens" .. of, "OarTitle" })
    if context.limit then
      block:line(Block.bar(context.used / whole, block.width - 2))
    end
    block:text(
      context.compactsAt and "Compacts by itself at " .. format.tokens(context.compactsAt),
      "OarMuted"
    )
    block:line()
    for _, part in ipairs(context.parts) do
      local figure = { ("%7s "):format(format.tokens(part.tokens)), "OarMuted" }
      block:line(format.pad(part.label, 24), figure, Block.bar(part.tokens / whole, block.width - 34))
    end
    block:buttons({ chat:button("Compact now", "oar/conversation/compact") })
  end
  Page.open({ title = "Context window", width = 64, topics = { "event" }, draw = draw })
end

--- A button that sends a request, after which the page loads again.
---@param label string
---@param method string
---@param params table
---@return oar.Part
local function changing(label, method, params)
  return Block.button({
    label,
    run = function()
      server.request(method, params)
      bus.emit("page")
    end,
  })
end

---@async
---@param chat oar.Chat
function M.previews(chat)
  local previews = {}
  Page.open({
    title = "Previews",
    width = 64,
    topics = { "page" },
    load = function()
      previews = chat:request("oar/preview/list").previews
    end,
    draw = function(block)
      block:text(#previews == 0 and "None is open. :Oar preview takes a port or a folder." or nil, "OarMuted")
      for _, preview in ipairs(previews) do
        local open = actions.buttons({ { id = "open", label = "Open", url = preview.url } })[1]
        local close = changing("Close", "oar/preview/close", chat:params({ preview = preview.id }))
        block:line(Block.button(open), " ", close, " ", preview.label)
      end
    end,
  })
end

---@async
---@param chat oar.Chat
function M.rules(chat)
  local folder, rules = chat.state.conversation.folder, {}
  Page.open({
    title = "Always allowed in " .. vim.fn.fnamemodify(folder, ":~"),
    width = 76,
    topics = { "page" },
    load = function()
      rules = server.request("oar/rule/list", { folder = folder }).rules
    end,
    draw = function(block)
      block:text(#rules == 0 and "No rules. Always allow, on an approval card, adds one." or nil, "OarMuted")
      for _, rule in ipairs(rules) do
        block:line(changing("Remove", "oar/rule/remove", { ruleId = rule.id }), " ", rule.label)
      end
    end,
  })
end

return M
