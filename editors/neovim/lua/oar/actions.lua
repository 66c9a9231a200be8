--- Does what the server's buttons say, and shows its refusals.
local async = require("oar.async")
local chats = require("oar.chat")
local prompt = require("oar.ui.prompt")
local server = require("oar.server")

local M = {}

--- Opens an address or a file outside Neovim. Where nothing can, as over SSH, it is copied instead.
---@param target string
function M.open(target)
  local _, failure = vim.ui.open(target)
  if failure or (vim.env.SSH_CONNECTION and not vim.env.DISPLAY and not vim.env.WAYLAND_DISPLAY) then
    prompt.copy(target, "Copied, to open yourself: " .. target)
  end
end

--- Puts the trust question, if the server has one. False when the user walks away from it.
---@async
---@param folder string
---@param always? boolean Ask even when it has been answered.
---@return boolean
function M.ask_trust(folder, always)
  local status = server.request("oar/folder/status", { folder = folder })
  if not status.question and not always then
    return true
  end
  local question = status.question
    or ("%s is %s. A trusted folder's own hooks, MCP servers and agent settings load."):format(
      vim.fn.fnamemodify(folder, ":~"),
      status.trusted and "trusted" or "not trusted"
    )
  local answer = prompt.dialog("Folder trust", question, { "Do not trust", "Trust" })
  if answer then
    server.request("oar/folder/trust", { folder = folder, trusted = answer == 2 })
  end
  return answer ~= nil
end

---@async
---@return string? id
local function pick_provider()
  local offered = vim.tbl_filter(function(provider)
    return provider.enabled
  end, server.request("oar/provider/list").providers)
  local provider = prompt.select("Continue with", offered, function(each)
    return each.ready and each.name or each.name .. " · " .. each.status
  end)
  return provider and provider.id
end

---@async
---@param provider? string Without one, it asks.
function M.continue_with(provider)
  provider = provider or pick_provider()
  if provider then
    chats.fork({ provider = provider })
    require("oar.panel").compose()
  end
end

---@type table<string, async fun(chat: oar.Chat)>
M.commands = {
  continueWith = function()
    M.continue_with()
  end,
  relink = function(chat)
    local folder = prompt.input("The folder is now", require("oar.locate").root(), "dir")
    if folder and folder ~= "" then
      chat:request("oar/conversation/update", { folder = vim.fs.abspath(vim.fs.normalize(folder)) })
    end
  end,
  trust = function(chat)
    M.ask_trust(chat.state.conversation.folder, true)
    chat:describe()
  end,
}

---@async
---@param action oar.Action
function M.perform(action)
  if action.request then
    server.request(action.request.method, action.request.params)
    if action.request.method == "oar/job/start" then
      require("oar.pages.settings").open(action.request.params.provider)
    end
  elseif action.url then
    M.open(action.url)
  elseif action.settings then
    require("oar.pages.settings").open(action.settings)
  elseif action.terminal then
    local folder = chats.get().state.conversation.folder
    vim.cmd.tabnew()
    vim.fn.jobstart(action.terminal, { term = true, cwd = folder })
    vim.cmd.startinsert()
  elseif M.commands[action.command] then
    M.commands[action.command](chats.get())
  end
end

---@param actions oar.Action[]?
---@return oar.Button[]
function M.buttons(actions)
  return vim.tbl_map(function(action)
    return {
      action.label,
      run = function()
        M.perform(action)
      end,
    }
  end, actions or {})
end

---@async
---@param refusal oar.Refusal
function M.report(refusal)
  if #refusal.actions > 0 then
    local labels = vim.tbl_map(function(action)
      return action.label
    end, refusal.actions)
    local action = refusal.actions[prompt.dialog("oar", refusal.message, labels)]
    if action then
      async.run(M.perform, action)
    end
  elseif refusal.code == "serverDown" and require("oar.panel").is_visible() then
    return -- The transcript says it, with a button.
  elseif refusal.code ~= "declined" then
    prompt.notify(refusal.message, vim.log.levels.WARN)
  end
end

return M
