--- A canvas's extmarks.
local syntax = require("oar.ui.syntax")

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("oar.canvas")
local CONCEALS = { conceal = "", space = " " }

local M = {}

---@param buf integer
---@param from integer
---@param to integer
function M.clear(buf, from, to)
  api.nvim_buf_clear_namespace(buf, NAMESPACE, from, to)
end

--- Gives these rows of an entry their extmarks, unless they have them.
---@param buf integer
---@param entry oar.Entry
---@param from integer
---@param to integer
function M.paint(buf, entry, from, to)
  local block, painted = assert(entry.block), assert(entry.painted)
  while from <= to and painted[from] do
    from = from + 1
  end
  while from <= to and painted[to] do
    to = to - 1
  end
  if from > to then
    return
  end
  api.nvim_buf_clear_namespace(buf, NAMESPACE, entry.row + from - 1, entry.row + to)
  for row = from, to do
    painted[row] = true
    for _, mark in ipairs(block.marks[row] or {}) do
      api.nvim_buf_set_extmark(buf, NAMESPACE, entry.row + row - 1, mark[1], mark[2])
    end
  end
  for _, region in ipairs(block.regions) do
    local first, last = math.max(from, region.first), math.min(to, region.last)
    if first <= last then
      syntax.paint(block, region, first, last, function(row, left, right, group)
        -- Hiding characters would put a table's columns out of line.
        local style = { end_col = right, strict = false, hl_group = not CONCEALS[group] and group or nil }
        style.conceal = not block.lines[row]:find("^%s*|") and CONCEALS[group] or nil
        api.nvim_buf_set_extmark(buf, NAMESPACE, entry.row + row - 1, left, style)
      end)
    end
  end
end

return M
