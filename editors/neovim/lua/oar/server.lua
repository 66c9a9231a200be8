--- The connection to oar-ls. The first request starts it.
local async = require("oar.async")
local bus = require("oar.bus")
local locate = require("oar.locate")

local M = {}

M.PROTOCOL = 1

--- Why the server is not running, when it should be.
---@type string?
M.problem = nil

---@type vim.lsp.Client?
M.client = nil

local NOTIFICATIONS = { "oar/event", "oar/conversation/changed", "oar/provider/changed", "oar/usage/changed" }

---@type vim.lsp.Client?
local starting

--- Whoever waits for the handshake, and whoever waits for an answer.
---@type table<function, true>, table<function, true>
local connecting, asking = {}, {}

local STOPPED = "The oar-ls server has stopped."

---@param waiting table<function, true>
---@param problem string?
local function release(waiting, problem)
  for resume in pairs(waiting) do
    waiting[resume] = nil
    resume(problem and { message = problem, data = { code = "serverDown" } })
  end
end

--- The server has come or gone. Either way, what was asked of the one before will not be answered.
---@param problem string?
local function settle(problem)
  starting, M.problem = nil, problem
  release(asking, problem or STOPPED)
  release(connecting, problem)
  bus.emit("server")
end

---@param client vim.lsp.Client
---@param result lsp.InitializeResult
local function on_init(client, result)
  local protocol = vim.tbl_get(result.capabilities, "experimental", "oar", "protocol")
  if protocol == M.PROTOCOL then
    M.client = client
    return settle()
  end
  client:stop()
  settle(
    ("This plugin speaks protocol %d and the server speaks %s. Run `oar-ls install neovim`, then restart Neovim."):format(
      M.PROTOCOL,
      protocol or "none"
    )
  )
end

---@param code integer
---@param signal integer
---@param id integer
local function on_exit(code, signal, id)
  local client = M.client or starting
  if client and client.id == id and vim.v.exiting == vim.NIL then
    M.client = nil
    local cause = signal ~= 0 and "signal " .. signal or "exit code " .. code
    settle(
      ("The oar-ls server has stopped (%s). `oar-ls doctor` and `:checkhealth oar` may say why."):format(
        cause
      )
    )
  end
end

local function start()
  local command, problem = locate.server()
  if not command then
    return settle(problem)
  end
  local editor = require("oar.editor")
  local handlers = vim.deepcopy(editor.handlers)
  for _, method in ipairs(NOTIFICATIONS) do
    handlers[method] = function(_, params, context)
      if M.client and M.client.id == context.client_id then
        async.run(bus.emit, method, params)
      end
    end
  end
  local id = vim.lsp.start({
    name = "oar",
    cmd = command,
    root_dir = locate.root(),
    detached = true,
    init_options = { editor = true },
    capabilities = { general = { positionEncodings = { "utf-16" } } },
    handlers = handlers,
    commands = editor.commands,
    on_init = on_init,
    on_exit = vim.schedule_wrap(on_exit),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  starting = id and vim.lsp.get_client_by_id(id)
  if not starting then
    settle(("`%s` could not be started."):format(table.concat(command, " ")))
  end
end

---@param failure lsp.ResponseError
---@return oar.Refusal
local function refusal(failure)
  local data = type(failure.data) == "table" and failure.data or {} --[[@as table]]
  return { code = data.code or "internal", message = failure.message, actions = data.actions or {} }
end

--- Returns once the server is ready, or with the reason that it is not.
---@async
---@return oar.Refusal?
function M.connect()
  if M.client and M.client:is_stopped() then
    M.client = nil
  end
  local failure = not M.client
    and async.await(function(resume)
      connecting[resume] = true
      if not starting then
        start()
      end
    end)
  return failure and refusal(failure) or nil
end

--- Starts another server. The old one finishes the turns that it is running.
---@async
function M.restart()
  local old = M.client or starting
  M.client, starting = nil, nil
  if old then
    old:stop()
    release(connecting, "The server was restarted.")
  end
  local failure = M.connect()
  if failure then
    error(failure)
  end
end

--- Sends a request. When the server wants a confirmation, asks the user and sends it again.
---@async
---@param method string
---@param params? table
---@return any result
---@return oar.Refusal? refusal
function M.try(method, params)
  local down = M.connect()
  if down then
    return nil, down
  end
  local failure, result = async.await(function(resume)
    asking[resume] = true
    local sent = M.client
      and M.client:request(method, params or vim.empty_dict(), function(...)
        asking[resume] = nil
        resume(...)
      end)
    if not sent then
      release(asking, STOPPED)
    end
  end)
  if not failure then
    return result or {}
  end
  local refused = refusal(failure)
  if refused.code ~= "confirmationNeeded" then
    return nil, refused
  elseif require("oar.ui.prompt").confirm(refused.message, "Go ahead") then
    return M.try(method, vim.tbl_extend("force", params or {}, { confirmed = true }))
  end
  return nil, { code = "declined", message = refused.message, actions = {} }
end

--- Like `try`, but a refusal ends the flow.
---@async
---@param method string
---@param params? table
---@return any
function M.request(method, params)
  local result, refused = M.try(method, params)
  if refused then
    error(refused)
  end
  return result
end

--- A request for work that the user did not ask for: it neither starts the server nor reports a refusal.
---@async
---@param method string
---@param params? table
---@return any? result
function M.peek(method, params)
  return M.client and (M.try(method, params))
end

return M
