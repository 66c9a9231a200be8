--- Coroutines, so that a flow of requests and prompts reads from top to bottom.
local focus = require("oar.ui.focus")

local M = {}

--- A request that failed, with a message that is fit to show.
---@class oar.Refusal
---@field code string
---@field message string
---@field actions oar.Action[]

---@param thread thread
local function step(thread, ...)
  local ok, failure = coroutine.resume(thread, ...)
  if ok then
    return
  elseif type(failure) == "table" then
    M.run(require("oar.actions").report, failure)
  elseif failure:find("Keyboard interrupt", 1, true) then
    -- CTRL-C ends whatever Neovim is busy with, which is most often drawing.
    M.later(require("oar.bus").emit)("redraw")
  else
    -- An error of Neovim's own, such as E11 in the command-line window, says enough without a traceback.
    vim.notify(failure:match("%f[%w]E%d+: [^\n]*") or debug.traceback(thread, failure), vim.log.levels.ERROR)
  end
end

--- Runs `flow` until it first waits. A refusal that it raises is shown to the user.
---@param flow async fun(...): ...
function M.run(flow, ...)
  step(coroutine.create(flow), ...)
end

--- `flow` as a callback.
---@param flow async fun(...): ...
---@return fun(...)
function M.wrap(flow)
  return function(...)
    M.run(flow, ...)
  end
end

--- `flow` as a callback that runs once Neovim has finished what it is doing.
---@param flow async fun(...): ...
---@return fun(...)
function M.later(flow)
  return vim.schedule_wrap(M.wrap(flow))
end

--- Waits for the first call of the callback that `start` is given, and returns its arguments.
---@async
---@param start fun(resume: fun(...))
---@return any ...
function M.await(start)
  local thread, resumed = assert(coroutine.running()), false
  local waited = focus.watch(thread)
  start(vim.schedule_wrap(function(...)
    if not resumed then
      resumed = true
      waited()
      step(thread, ...)
    end
  end))
  return coroutine.yield()
end

---@async
---@param milliseconds integer
function M.sleep(milliseconds)
  M.await(function(resume)
    vim.defer_fn(resume, milliseconds)
  end)
end

--- Runs the flows that it is given one at a time, in order, and returns what they return.
---@alias oar.Line async fun(flow: (async fun(...): any), ...): any

---@return oar.Line
function M.line()
  local busy, behind = false, {}
  return function(flow, ...)
    if busy then
      M.await(function(resume)
        table.insert(behind, resume)
      end)
    end
    busy = true
    local ok, result = xpcall(flow, debug.traceback, ...)
    busy = #behind > 0
    if busy then
      table.remove(behind, 1)()
    end
    if not ok then
      error(result)
    end
    return result
  end
end

--- Ends the flow with a message for the user.
---@param message string
---@param code? string
---@return any never
function M.refuse(message, code)
  error({ code = code or "invalid", message = message, actions = {} })
end

--- Ends a flow that is about to open something, if the user has moved on while it waited.
---@param title string
function M.before_opening(title)
  if focus.is_lost() then
    M.refuse(("“%s” was not opened, as you had moved on."):format(title))
  end
end

--- A function that runs `flow` after `delay`, once for all the calls made in that time.
---@param delay integer Milliseconds.
---@param flow async fun()
---@return fun()
function M.coalesce(delay, flow)
  local waiting = false
  return function()
    if not waiting then
      waiting = true
      vim.defer_fn(function()
        waiting = false
        M.run(flow)
      end, delay)
    end
  end
end

return M
