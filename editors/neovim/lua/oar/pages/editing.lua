--- A floating buffer for text that the user edits and hands back with `:write`.
local async = require("oar.async")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local window = require("oar.ui.window")

local api = vim.api

local M = {}

---@param buf integer
---@return string
function M.text(buf)
  return table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), "\n")
end

--- `write` runs on `:write` and on the send key, and the window closes unless it is refused.
---@param spec { name: string, title: string, text: string, verb: string, hint: string?, keys: oar.Key[]?, write: async fun(text: string) }
---@return integer buf
function M.open(spec)
  local buf, lines = window.buffer("oar-" .. spec.name, spec.name), format.lines(spec.text)
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].modified = "acwrite", "wipe", false
  pcall(vim.treesitter.start, buf, "markdown")
  local footer = format.join({ ":w " .. spec.verb, spec.hint, keys.hint("close", "close") })
  local win = window.float(buf, { title = spec.title, footer = footer, height = math.max(#lines + 4, 8) })
  local function close()
    window.close(win)
  end
  local function write()
    vim.bo[buf].modified = false
    spec.write(M.text(buf))
    vim.cmd.stopinsert()
    close()
  end
  local own = { { "send_insert", "The same as :w", write, mode = { "n", "i" } }, { "close", "Close", close } }
  keys.bind(buf, vim.list_extend(own, spec.keys or {}))
  api.nvim_create_autocmd("BufWriteCmd", { buffer = buf, callback = async.wrap(write) })
  return buf
end

return M
