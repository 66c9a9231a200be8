--- Carries the server's notifications, and our own, to the parts that draw.
local M = {}

---@type table<string, function[]>
local listeners = vim.defaulttable(function()
  return {}
end)

---@param topic string
---@param listener function
---@return fun() unsubscribe
function M.on(topic, listener)
  table.insert(listeners[topic], listener)
  return function()
    listeners[topic] = vim.tbl_filter(function(each)
      return each ~= listener
    end, listeners[topic])
  end
end

---@param topic string
function M.emit(topic, ...)
  for _, listener in ipairs(listeners[topic]) do
    listener(...)
  end
end

--- Fires one of the documented `User` autocommands.
---@param name string
---@param data table
function M.announce(name, data)
  vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
end

return M
