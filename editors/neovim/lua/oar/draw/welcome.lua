--- What an empty chat shows: which providers are ready, and the one step that each of the others needs.
local Block = require("oar.ui.block")
local actions = require("oar.actions")
local async = require("oar.async")
local bus = require("oar.bus")
local format = require("oar.ui.format")
local server = require("oar.server")
local tools = require("oar.draw.tools")

local M = {}

---@type oar.ProviderInfo[]
local providers = {}
local stale = true

for _, topic in ipairs({ "oar/provider/changed", "server" }) do
  bus.on(topic, function()
    stale = true
    bus.emit("redraw")
  end)
end

---@async
local function load()
  stale = false
  local listed = server.peek("oar/provider/list")
  if listed then
    providers = listed.providers
    bus.emit("redraw")
  end
end

---@param chat oar.Chat
---@param provider oar.ProviderInfo
---@return oar.Part
local function next_step(chat, provider)
  if provider.ready and provider.id == chat.state.conversation.provider then
    return { "in use", "OarMuted" }
  end
  local button = provider.ready
      and chat:button("Use", "oar/conversation/update", { picks = { provider = provider.id } })
    or actions.buttons({
      provider.actions[1] or { id = "settings", label = "Set up", settings = provider.page },
    })[1]
  return Block.button(button)
end

---@param block oar.Block
---@param chat oar.Chat
function M.draw(block, chat)
  if stale and server.client then
    async.run(load)
  end
  block:line(
    { "Ask about ", "OarMuted" },
    vim.fs.basename(chat.state.conversation.folder),
    { ".", "OarMuted" }
  )
  block:line(
    { "@", "OarKey" },
    { " adds a file, ", "OarMuted" },
    { "/", "OarKey" },
    { " runs a command.", "OarMuted" }
  )
  block:line()
  local width = 0
  for _, provider in ipairs(providers) do
    width = math.max(width, vim.api.nvim_strwidth(provider.name) + 1)
  end
  for _, provider in ipairs(providers) do
    local name = { format.pad(provider.name, width), not provider.ready and "OarMuted" or nil }
    block:line(tools.lamp(provider.ready), name, next_step(chat, provider))
  end
end

return M
