--- A run of lines with its highlights and buttons: what one item, or one page, looks like.
local format = require("oar.ui.format")
local tables = require("oar.ui.tables")

--- A piece of a line: its text and its highlight group. With `run`, it can be pressed.
---@class oar.Part
---@field [1] string
---@field [2]? string
---@field run? async fun()

---@alias oar.Button oar.Part

---@class oar.Region Lines that get syntax highlighting.
---@field first integer
---@field last integer
---@field language string
---@field code? boolean
---@field indent? integer That of its fence.

--- Rows count from 1 and columns from 0.
---@class oar.Block
---@field width integer
---@field lines string[]
---@field marks table<integer, { [1]: integer, [2]: vim.api.keyset.set_extmark }[]>
---@field targets { row: integer, from: integer, to: integer, label: string, run: async fun() }[]
---@field regions oar.Region[]
---@field rail? string The group of the bar that runs down its left side.
---@field fold? "open"|"closed" Folds under the line `fold_row`.
---@field fold_row integer
---@field streaming? boolean
local Block = {}
Block.__index = Block

local FENCE = { { 0, { line_hl_group = "OarCode" } } }

---@param width integer
---@return oar.Block
function Block.new(width)
  return setmetatable(
    { width = width, lines = {}, marks = {}, targets = {}, regions = {}, fold_row = 1 },
    Block
  )
end

---@return boolean
function Block:folds()
  return self.fold ~= nil and #self.lines > self.fold_row
end

--- Adds one line.
---@param ... oar.Part|string|false|nil
function Block:line(...)
  local row, text, marks = #self.lines + 1, "", {}
  for index = 1, select("#", ...) do
    local part = select(index, ...)
    if part then
      part = type(part) == "string" and { part } or part
      local from = #text
      text = text .. format.one_line(part[1])
      if part[2] then
        table.insert(marks, { from, { end_col = #text, hl_group = part[2] } })
      end
      if part.run then
        table.insert(self.targets, { row = row, from = from, to = #text, label = part[1], run = part.run })
      end
    end
  end
  self.lines[row], self.marks[row] = text, marks
end

--- Adds plain text, line for line.
---@param text string?
---@param group? string
---@param indent? string
function Block:text(text, group, indent)
  if not text or text == "" then
    return
  end
  local lines = format.lines(text)
  for index, line in ipairs(lines) do
    if line ~= "" or index < #lines then
      line = (indent or "") .. line
      table.insert(self.lines, line)
      self.marks[#self.lines] = group and { { 0, { end_col = #line, hl_group = group } } }
    end
  end
end

--- Adds source code.
---@param text string
---@param language string
function Block:code(text, language)
  local first = #self.lines + 1
  self:text(text)
  for row = first, #self.lines do
    self.marks[row] = FENCE
  end
  table.insert(self.regions, { first = first, last = #self.lines, language = language, code = true })
end

--- Adds Markdown, in regions that are highlighted apart: an unclosed fence cannot colour the next message, and
--- a paragraph is not parsed again when a later one grows.
---@param text string
function Block:markdown(text)
  local region, fence
  for _, line in ipairs(format.lines((text:gsub("^\n+", "")))) do
    local row = #self.lines + 1
    self.lines[row] = line
    local indent, ticks, info = line:match("^(%s*)(```+)([^`]*)$")
    if not ticks then
      indent, ticks, info = line:match("^(%s*)(~~~+)(.*)$")
    end
    if ticks and (not fence or (vim.startswith(ticks, fence) and not info:find("%S"))) then
      fence = not fence and ticks or nil
      region = fence
        and {
          first = row + 1,
          last = row,
          language = info:match("[%w_+#-]+") or "",
          code = true,
          indent = #indent,
        }
      self.regions[#self.regions + 1] = region
      self.marks[row] = {
        { #indent, { end_col = #indent + #ticks, conceal = "" } },
        { 0, { end_col = #line, hl_group = "OarMuted", line_hl_group = "OarCode" } },
      }
    elseif fence then
      region.last, self.marks[row] = row, FENCE
    elseif line == "" then
      region = nil
    elseif region then
      region.last = row
    else
      region = { first = row, last = row, language = "markdown" }
      table.insert(self.regions, region)
    end
  end
  for _, each in ipairs(self.regions) do
    if not each.code then
      tables.align(self.lines, each, self.width)
    end
  end
  while not fence and self.lines[#self.lines] == "" do
    table.remove(self.lines)
  end
end

---@param patch string
---@param indent? string
function Block:diff(patch, indent)
  local first = #self.lines + 1
  self:text(patch, nil, indent)
  local groups = { ["+"] = "OarAddedLine", ["-"] = "OarRemovedLine" }
  for row = first, #self.lines do
    local line = self.lines[row]
    local sign = line:sub(#(indent or "") + 1):sub(1, 1)
    local style = { line_hl_group = groups[sign] or "OarCode" }
    if sign == "@" or sign == "\\" then
      style.end_col, style.hl_group = #line, "OarMuted"
    end
    self.marks[row] = { { 0, style } }
  end
end

--- A button, to pass to `line`.
---@param button oar.Button
---@return oar.Part
function Block.button(button)
  return { "[" .. format.one_line(button[1]) .. "]", button[2] or "OarButton", run = button.run }
end

--- Adds buttons, on as many lines as they need.
---@param buttons oar.Button[]
---@param indent? string
function Block:buttons(buttons, indent)
  local parts, used = {}, 0
  for index, button in ipairs(buttons) do
    local part = Block.button(button)
    local width = vim.api.nvim_strwidth(part[1]) + 1
    if used > 0 and used + width > self.width then
      self:line(unpack(parts))
      parts, used = {}, 0
    end
    local gap = used > 0 and " " or indent or ""
    vim.list_extend(parts, { gap, part })
    used = used + width + (used == 0 and #gap - 1 or 0)
    if index == #buttons then
      self:line(unpack(parts))
    end
  end
end

--- The filled and the empty part of a bar, to pass to `line`.
---@param fraction number
---@param width integer
---@param group? string
---@return oar.Part
---@return oar.Part
function Block.bar(fraction, width, group)
  local filled = math.min(math.max(math.floor(fraction * width + 0.5), fraction > 0 and 1 or 0), width)
  return { ("━"):rep(filled), group or "OarBar" }, { ("─"):rep(width - filled), "OarTrack" }
end

return Block
