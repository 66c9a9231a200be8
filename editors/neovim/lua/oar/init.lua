--- The public API. Everything else loads on first use.
local M = {}

--- Optional: `vim.g.oar` takes the same table.
---@param options? oar.Options
function M.setup(options)
  require("oar.config").set(options)
end

--- Starts the server without showing the chat, which makes the code actions available.
function M.start()
  require("oar.panel")
  require("oar.async").run(require("oar.server").connect)
end

--- A few words on the chat, or "" before there is one. Model text never appears in it.
---@return string
function M.statusline()
  return package.loaded["oar.panel"] and require("oar.attention").summary() or ""
end

return M
