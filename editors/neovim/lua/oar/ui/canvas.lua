--- A read-only buffer that shows a list of blocks. Only a block that has changed is drawn again, only its
--- changed lines are written, and only lines in sight get their extmarks.
local Block = require("oar.ui.block")
local syntax = require("oar.ui.syntax")
local window = require("oar.ui.window")

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("oar.canvas")
local CONCEALS = { conceal = "", space = " " }

---@class oar.Entry
---@field key string
---@field draw fun(block: oar.Block, source: any)
---@field source? any It is drawn again when this is another value. Without one, every time.
---@field block? oar.Block
---@field row? integer How many lines come before it.
---@field painted? table<integer, true>

---@class oar.Canvas
---@field buf integer
---@field entries oar.Entry[]
---@field follows? boolean A cursor on the last line stays there as the text grows.
---@field private width integer
local Canvas = {}
Canvas.__index = Canvas

---@type table<integer, oar.Canvas>
local canvases = {}

---@param filetype string
---@param name? string
---@return oar.Canvas
function Canvas.new(filetype, name)
  local self = setmetatable({ buf = window.buffer(filetype, name), entries = {}, width = 0 }, Canvas)
  vim.bo[self.buf].undolevels, vim.bo[self.buf].modifiable = -1, false
  canvases[self.buf] = self
  api.nvim_create_autocmd("BufUnload", {
    buffer = self.buf,
    callback = function()
      canvases[self.buf] = nil
    end,
  })
  return self
end

---@return boolean
function Canvas:is_valid()
  return canvases[self.buf] == self
end

---@param entry oar.Entry
---@param open? boolean
local function make_fold(entry, open)
  local block = assert(entry.block)
  if block.fold and #block.lines > 1 and vim.wo.foldmethod == "manual" then
    vim.cmd.fold({ range = { entry.row + 1, entry.row + #block.lines } })
    if open or (open == nil and block.fold == "open") then
      vim.cmd.foldopen({ range = { entry.row + 1 } })
    end
  end
end

--- Sets up a window that has just begun to show this canvas.
---@param win integer
function Canvas:dress(win)
  window.dress(win, {
    conceallevel = 2,
    concealcursor = "nc",
    foldenable = true,
    foldlevel = 0,
    foldmethod = "manual",
    foldminlines = 1,
    foldtext = "",
    statuscolumn = "%!v:lua.require'oar.ui.canvas'.rail()",
  })
  api.nvim_win_call(win, function()
    vim.cmd("normal! zE")
    for _, entry in ipairs(self.entries) do
      make_fold(entry)
    end
  end)
end

---@param old string[]
---@param new string[]
---@return integer head How many lines they share at the start,
---@return integer tail and at the end.
local function shared(old, new)
  local head, tail, most = 0, 0, math.min(#old, #new)
  while head < most and old[head + 1] == new[head + 1] do
    head = head + 1
  end
  while head + tail < most and old[#old - tail] == new[#new - tail] do
    tail = tail + 1
  end
  return head, tail
end

--- Draws `entry` at its row, in place of `old`.
---@private
---@param entry oar.Entry
---@param old? oar.Entry
function Canvas:write(entry, old)
  local block, was, row = Block.new(self.width), old and old.block or Block.new(0), entry.row or 0
  entry.draw(block, entry.source)
  local folds = block.fold or was.fold
  local wins, opened = folds and vim.fn.win_findbuf(self.buf) or {}, {}
  for _, win in ipairs(wins) do
    if was.fold and #was.lines > 1 then
      local open = api.nvim_win_call(win, function()
        return vim.fn.foldclosed(row + 1) == -1
      end)
      if open ~= (was.fold == "open") then
        opened[win] = open -- The user's doing, which stays.
      end
    end
  end

  -- Replacing all of a fold's lines is what removes it.
  local head, tail = shared(folds and {} or was.lines, block.lines)
  local kept = block.streaming and was.streaming and head or 0
  for _, region in ipairs(block.regions) do
    if not region.code and region.first <= kept and region.last >= kept then
      kept = region.first - 1
    end
  end
  local painted = {}
  for index in pairs(old and old.painted or {}) do
    painted[index] = index <= kept or nil
  end
  api.nvim_buf_clear_namespace(self.buf, NAMESPACE, row + kept, row + #was.lines)
  if head + tail < math.max(#was.lines, #block.lines) then
    local changed = vim.list_slice(block.lines, head + 1, #block.lines - tail)
    api.nvim_buf_set_lines(self.buf, row + head, row + #was.lines - tail, true, changed)
  end
  entry.block, entry.painted = block, painted
  for _, win in ipairs(wins) do
    api.nvim_win_call(win, function()
      make_fold(entry, opened[win])
    end)
  end
end

---@private
---@param change fun()
function Canvas:edit(change)
  local last, views = api.nvim_buf_line_count(self.buf), {}
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    views[win] = api.nvim_win_get_cursor(win)[1] == last
  end
  vim.bo[self.buf].modifiable = true
  change()
  vim.bo[self.buf].modifiable = false
  for win, at_end in pairs(views) do
    if at_end and self.follows then
      api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(self.buf), 0 })
    end
  end
  self:paint()
end

--- Makes the buffer show these entries, followed by one empty line.
---@param entries oar.Entry[]
function Canvas:render(entries)
  local win = vim.fn.win_findbuf(self.buf)[1]
  local width = win and api.nvim_win_get_width(win) - 2 or self.width
  local resized, olds, wanted = width ~= self.width, self.entries, {}
  self.width = width
  for _, entry in ipairs(entries) do
    wanted[entry.key] = true
  end
  self:edit(function()
    local row, next_old = 0, 1
    local function drop_unwanted()
      while olds[next_old] and not wanted[olds[next_old].key] do
        local stop = row + #olds[next_old].block.lines
        api.nvim_buf_clear_namespace(self.buf, NAMESPACE, row, stop)
        api.nvim_buf_set_lines(self.buf, row, stop, true, {})
        next_old = next_old + 1
      end
    end
    for _, entry in ipairs(entries) do
      drop_unwanted()
      local old = olds[next_old] and olds[next_old].key == entry.key and olds[next_old] or nil
      entry.row, wanted[entry.key] = row, nil
      next_old = next_old + (old and 1 or 0)
      if old and entry.source and old.source == entry.source and not resized then
        entry.block, entry.painted = old.block, old.painted
      else
        self:write(entry, old)
      end
      row = row + #entry.block.lines
    end
    drop_unwanted()
    self.entries = entries
  end)
end

--- Draws one entry again. The search starts at the end, where things change.
---@param key string
---@param source? any
function Canvas:update(key, source)
  local entry, index = self:find(key)
  if entry then
    self:edit(function()
      local height = #entry.block.lines
      entry.source = source
      self:write(entry, entry)
      for later = index + 1, #self.entries do
        self.entries[later].row = self.entries[later].row + #entry.block.lines - height
      end
    end)
  end
end

---@param key string
---@return oar.Entry?
---@return integer? index
function Canvas:find(key)
  for index = #self.entries, 1, -1 do
    if self.entries[index].key == key then
      return self.entries[index], index
    end
  end
end

--- The entry that holds a line, or the last one.
---@param line integer From 1.
---@return oar.Entry?
---@return integer index
function Canvas:at(line)
  local low, high = 1, #self.entries
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if self.entries[middle].row < line then
      low = middle
    else
      high = middle - 1
    end
  end
  return self.entries[low], low
end

---@private
---@param entry oar.Entry
---@param from integer
---@param to integer
function Canvas:paint_entry(entry, from, to)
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
  api.nvim_buf_clear_namespace(self.buf, NAMESPACE, entry.row + from - 1, entry.row + to)
  for row = from, to do
    painted[row] = true
    for _, mark in ipairs(block.marks[row] or {}) do
      api.nvim_buf_set_extmark(self.buf, NAMESPACE, entry.row + row - 1, mark[1], mark[2])
    end
  end
  for _, region in ipairs(block.regions) do
    local first, last = math.max(from, region.first), math.min(to, region.last)
    if first <= last then
      syntax.paint(block, region, first, last, function(row, left, right, group)
        -- Hiding characters would put a table's columns out of line.
        local style = { end_col = right, strict = false, hl_group = not CONCEALS[group] and group or nil }
        style.conceal = not block.lines[row]:find("^%s*|") and CONCEALS[group] or nil
        api.nvim_buf_set_extmark(self.buf, NAMESPACE, entry.row + row - 1, left, style)
      end)
    end
  end
end

--- Gives the lines in sight their extmarks.
function Canvas:paint()
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    local top, bottom = vim.fn.line("w0", win) - 2, vim.fn.line("w$", win) + 4
    for index = select(2, self:at(top)), #self.entries do
      local entry = self.entries[index]
      if entry.row >= bottom then
        break
      end
      self:paint_entry(entry, math.max(top - entry.row, 1), math.min(bottom - entry.row, #entry.block.lines))
    end
  end
end

--- The 'statuscolumn', which unlike a sign also runs beside wrapped lines.
---@return string
function Canvas.rail()
  local self = canvases[api.nvim_win_get_buf(vim.g.statusline_winid)]
  local entry = self and self:at(vim.v.lnum)
  local block = entry and vim.v.lnum <= entry.row + #entry.block.lines and entry.block
  return block and block.rail and "%#" .. block.rail .. "#▎ " or "  "
end

api.nvim_create_autocmd("WinScrolled", {
  group = api.nvim_create_augroup("oar.canvas", {}),
  callback = function()
    for _, canvas in pairs(canvases) do
      canvas:paint()
    end
  end,
})

return Canvas
