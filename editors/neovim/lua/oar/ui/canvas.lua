--- A read-only buffer that shows a list of blocks. Only a block that has changed is drawn again, only its
--- changed lines are written, and only lines in sight get their extmarks.
local Block = require("oar.ui.block")
local async = require("oar.async")
local folds = require("oar.ui.folds")
local marks = require("oar.ui.marks")
local window = require("oar.ui.window")

local api = vim.api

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
  vim.bo[self.buf].matchpairs = "" -- Or the brackets of every button would light up.
  canvases[self.buf] = self
  api.nvim_create_autocmd("BufUnload", {
    buffer = self.buf,
    callback = function()
      canvases[self.buf] = nil
    end,
  })
  -- `:edit` empties the buffer.
  api.nvim_create_autocmd("BufReadCmd", {
    buffer = self.buf,
    callback = function()
      local entries = self.entries
      canvases[self.buf], self.entries = self, {}
      marks.clear(self.buf, 0, -1)
      self:render(entries)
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
  if block:folds() then
    local height = #block.lines - block.fold_row + 1
    folds.make(entry.row + block.fold_row, height, open or (open == nil and block.fold == "open"))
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
  self:refold(win)
end

---@param win integer
function Canvas:refold(win)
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
  local head, tail = shared(was.lines, block.lines)

  -- While it streams, the lines that have not changed keep their extmarks, up to the paragraph that has.
  local kept, painted = block.streaming and was.streaming and head or 0, {}
  for _, region in ipairs(block.regions) do
    if not region.code and region.first <= kept and region.last >= kept then
      kept = region.first - 1
    end
  end
  for index in pairs(old and old.painted or {}) do
    painted[index] = index <= kept or nil
  end
  entry.block, entry.painted = block, painted
  marks.clear(self.buf, row + kept, row + #was.lines)

  local toggled = {}
  if was:folds() then
    folds.each_window(self.buf, function(win)
      local fold = folds.remove(row + was.fold_row)
      if fold and fold.open ~= (was.fold == "open") then
        toggled[win] = fold.open -- The user's doing, which stays.
      end
    end)
  end
  if head + tail < math.max(#was.lines, #block.lines) then
    local changed = vim.list_slice(block.lines, head + 1, #block.lines - tail)
    folds.set_lines(self.buf, row + head, row + #was.lines - tail, changed)
  end
  if block:folds() then
    folds.each_window(self.buf, function(win)
      make_fold(entry, toggled[win])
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
  local ok, failure = xpcall(change, debug.traceback)
  if not ok then
    -- CTRL-C can end a change half way. The next one starts afresh.
    self.entries = {}
    marks.clear(self.buf, 0, -1)
    api.nvim_buf_set_lines(self.buf, 0, -1, true, {})
  end
  vim.bo[self.buf].modifiable = false
  assert(ok, failure)
  for win, at_end in pairs(views) do
    if at_end and self.follows then
      self:go_to_end(win)
    elseif last == 1 then
      api.nvim_win_set_cursor(win, { 1, 0 })
    end
  end
  self:paint()
end

--- Puts the cursor on the last line, and that line at the bottom of the window.
---@param win integer
function Canvas:go_to_end(win)
  api.nvim_win_call(win, function()
    local last, room = api.nvim_buf_line_count(self.buf), vim.fn.winheight(0)
    local top = last + 1
    while top > 1 and room > 0 do
      local folded = vim.fn.foldclosed(top - 1)
      top = folded ~= -1 and folded or top - 1
      room = room - api.nvim_win_text_height(0, { start_row = top - 1, end_row = top - 1 }).all
    end
    -- The top line may be a paragraph of which only the end fits.
    vim.fn.winrestview({ lnum = last, col = 0, topline = top, skipcol = math.max(-room, 0) * self.width })
  end)
end

--- Makes the buffer show these entries, followed by one empty line.
---@param entries oar.Entry[]
function Canvas:render(entries)
  local win = window.showing(self.buf)
  local width = win and api.nvim_win_get_width(win) - 2 or self.width
  local resized, olds, wanted = width ~= self.width, self.entries, {}
  self.width = width
  local same = 0
  while not resized and olds[same + 1] and olds[same + 1] == entries[same + 1] do
    same = same + 1
  end
  local rest = vim.list_slice(entries, same + 1)
  for _, entry in ipairs(rest) do
    wanted[entry.key] = true
  end
  self:edit(function()
    local row, next_old = same > 0 and olds[same].row + #olds[same].block.lines or 0, same + 1
    local function drop_unwanted()
      while olds[next_old] and not wanted[olds[next_old].key] do
        local stop = row + #olds[next_old].block.lines
        marks.clear(self.buf, row, stop)
        api.nvim_buf_set_lines(self.buf, row, stop, true, {})
        next_old = next_old + 1
      end
    end
    for _, entry in ipairs(rest) do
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

--- Gives the lines in sight their extmarks.
function Canvas:paint()
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    local top, bottom = vim.fn.line("w0", win) - 2, vim.fn.line("w$", win) + 4
    for index = select(2, self:at(top)), #self.entries do
      local entry = self.entries[index]
      if entry.row >= bottom then
        break
      end
      marks.paint(
        self.buf,
        entry,
        math.max(top - entry.row, 1),
        math.min(bottom - entry.row, #entry.block.lines)
      )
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

api.nvim_create_autocmd({ "WinScrolled", "SafeState" }, {
  group = api.nvim_create_augroup("oar.canvas", {}),
  callback = async.wrap(function()
    for _, canvas in pairs(canvases) do
      canvas:paint()
    end
  end),
})

return Canvas
