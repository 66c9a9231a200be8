--- Lines up the columns of Markdown tables, which models seldom do.
local M = {}

---@param lines string[]
---@param first integer
---@param last integer
---@param room integer
local function align(lines, first, last, room)
  local rows, widths = {}, {}
  for row = first, last do
    if lines[row]:find("\\|", 1, true) then
      return
    end
    rows[row] = vim.tbl_map(vim.trim, vim.split(lines[row]:sub(2):gsub("|%s*$", ""), "|"))
    for column, cell in ipairs(row ~= first + 1 and rows[row] or {}) do
      widths[column] = math.max(widths[column] or 1, vim.api.nvim_strwidth(cell))
    end
  end
  local aligned = {}
  for row = first, last do
    local cells = {}
    for column, width in ipairs(widths) do
      local cell = rows[row][column] or ""
      cells[column] = row == first + 1 and ("-"):rep(width)
        or cell .. (" "):rep(width - vim.api.nvim_strwidth(cell))
    end
    aligned[row] = "| " .. table.concat(cells, " | ") .. " |"
  end
  -- Padding would only make a table that wraps worse.
  if vim.api.nvim_strwidth(aligned[first]) <= room then
    for row, line in pairs(aligned) do
      lines[row] = line
    end
  end
end

--- Aligns, in place, the table that ends a region, if one does.
---@param lines string[]
---@param region oar.Region
---@param room integer
function M.align(lines, region, room)
  local first = region.last + 1
  while first > region.first and lines[first - 1]:byte() == ("|"):byte() do
    first = first - 1
  end
  if first < region.last and lines[first + 1]:find("^|[%s:|-]+$") then
    align(lines, first, region.last, room)
  end
end

return M
