--- Whether a flow may still move the cursor. One that had to wait must not take it from a user who has moved on.
local M = {}

---@type table<thread, boolean>
local left_behind = setmetatable({}, { __mode = "k" })

--- Call it as the flow begins to wait, and its result when the wait is over.
---@param flow thread
---@return fun()
function M.watch(flow)
  local win, tick, mode = vim.fn.win_getid(), vim.b.changedtick, vim.fn.mode()
  return function()
    local busy = vim.fn.mode() ~= "n" and vim.fn.mode() ~= mode
    if not vim.b.oar and (busy or vim.fn.win_getid() ~= win or vim.b.changedtick ~= tick) then
      left_behind[flow] = true
    end
  end
end

--- The user has answered the running flow, so they are with it again.
function M.regain()
  left_behind[assert(coroutine.running())] = nil
end

---@return boolean
function M.is_lost()
  return left_behind[coroutine.running()] == true
end

return M
