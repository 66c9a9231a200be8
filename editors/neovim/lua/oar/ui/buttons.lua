--- Moving between a canvas's buttons, and pressing them.
local M = {}

--- Presses the button under the cursor, or the only one on its line.
---@async
---@param canvas oar.Canvas
---@return boolean pressed
function M.press(canvas)
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local entry = canvas:at(line)
  local beside = {}
  for _, target in ipairs(entry and entry.block.targets or {}) do
    if entry and target.row == line - entry.row then
      if column >= target.from and column < target.to then
        beside = { target }
        break
      end
      table.insert(beside, target)
    end
  end
  local target = beside[1]
  if #beside > 1 then
    target = require("oar.ui.prompt").select("Press", beside, function(each)
      return each.label
    end)
  end
  if target then
    target.run()
  end
  return #beside > 0
end

--- Moves to the next or the previous button that is not folded away, round the ends.
---@param canvas oar.Canvas
---@param step 1|-1
function M.jump(canvas, step)
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local all = {}
  for _, entry in ipairs(canvas.entries) do
    for _, target in ipairs(entry.block.targets) do
      local row = entry.row + target.row
      if target.row == 1 or vim.fn.foldclosed(row) == -1 then
        table.insert(all, { row, target.from })
      end
    end
  end
  local places = step > 0 and vim.iter(all) or vim.iter(all):rev()
  local place = places:find(function(each)
    return (each[1] == line and each[2] - column or each[1] - line) * step > 0
  end) or all[step > 0 and 1 or #all]
  if place then
    vim.api.nvim_win_set_cursor(0, place)
  end
end

---@param canvas oar.Canvas
---@return oar.Key[]
function M.keys(canvas)
  return {
    {
      "next_button",
      "Next button",
      function()
        M.jump(canvas, 1)
      end,
    },
    {
      "previous_button",
      "Previous button",
      function()
        M.jump(canvas, -1)
      end,
    },
  }
end

return M
