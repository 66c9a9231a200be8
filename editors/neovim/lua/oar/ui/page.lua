--- A floating window of text and buttons that keeps itself up to date.
local Canvas = require("oar.ui.canvas")
local async = require("oar.async")
local bus = require("oar.bus")
local buttons = require("oar.ui.buttons")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local window = require("oar.ui.window")

local api = vim.api

---@class oar.PageSpec
---@field title string
---@field draw? fun(block: oar.Block)
---@field entries? fun(): oar.Entry[] In place of `draw`, for a long page.
---@field load? async fun() Fetches what is drawn.
---@field topics? string[] What on the bus makes it load and draw again.
---@field keys? fun(page: oar.Page): oar.Key[] They come before the usual ones.
---@field footer? string
---@field width? integer
---@field over? boolean Leaves the page under it open.
---@field on_close? fun()

---@class oar.Page
---@field canvas oar.Canvas
---@field win integer
---@field private spec oar.PageSpec
local Page = {}
Page.__index = Page

---@type oar.Page?
local shown

function Page:close()
  window.close(self.win)
end

function Page:render()
  if api.nvim_win_is_valid(self.win) then
    api.nvim_win_set_config(self.win, window.centred(api.nvim_win_get_height(self.win), self.spec.width))
    self.canvas:render(
      self.spec.entries and self.spec.entries() or { { key = "page", draw = self.spec.draw } }
    )
    local height = api.nvim_win_text_height(self.win, {}).all
    api.nvim_win_set_config(self.win, window.centred(height, self.spec.width))
    if height <= api.nvim_win_get_height(self.win) then
      api.nvim_win_call(self.win, function()
        vim.fn.winrestview({ topline = 1, skipcol = 0 })
      end)
    end
    self.canvas:paint()
  end
end

---@async
function Page:refresh()
  if self.spec.load and api.nvim_win_is_valid(self.win) then
    self.spec.load()
  end
  self:render()
end

--- Opens a page, with the cursor on its first button.
---@async
---@param spec oar.PageSpec
---@return oar.Page
function Page.open(spec)
  if spec.load then
    spec.load()
  end
  if not spec.over then
    async.before_opening(spec.title)
    if shown then
      shown:close()
    end
  end
  local canvas, from = Canvas.new("oar-page"), api.nvim_get_current_win()
  local footer = spec.footer or format.join({ keys.hint("next_button", "next"), keys.hint("press", "press") })
  footer = format.join({ footer, keys.hint("close", "close") })
  local win =
    window.float(canvas.buf, { title = spec.title, footer = footer, height = 1, width = spec.width })
  local self = setmetatable({ canvas = canvas, win = win, spec = spec }, Page)
  if not spec.over then
    shown = self
  end
  vim.bo[canvas.buf].bufhidden = "wipe"
  canvas:dress(win)

  local function close()
    self:close()
  end
  local function press()
    buttons.press(canvas)
  end
  local own = spec.keys and spec.keys(self) or {}
  local usual = vim.list_extend({ { "press", "Press the button", press } }, buttons.keys(canvas))
  for _, key in ipairs(own) do
    usual = vim.tbl_filter(function(each)
      return each[1] ~= key[1]
    end, usual)
  end
  keys.bind(canvas.buf, vim.list_extend(vim.list_extend(own, usual), { { "close", "Close", close } }))
  vim.keymap.set("n", "<Esc>", close, { buffer = canvas.buf, desc = "Close" })

  local refresh = async.coalesce(spec.load and 30 or 0, function()
    self:refresh()
  end)
  local stops = vim.tbl_map(function(topic)
    return bus.on(topic, refresh)
  end, spec.topics or {})
  if spec.load and spec.topics then
    refresh() -- For what has changed between the first answer and now.
  end
  local resizing = api.nvim_create_autocmd("VimResized", { callback = refresh })
  api.nvim_create_autocmd("WinClosed", {
    pattern = tostring(win),
    once = true,
    callback = function()
      api.nvim_del_autocmd(resizing)
      for _, stop in ipairs(stops) do
        stop()
      end
      if api.nvim_get_current_win() == win and api.nvim_win_is_valid(from) then
        api.nvim_set_current_win(from)
      end
      if spec.on_close then
        spec.on_close()
      end
    end,
  })

  self:render()

  local first = canvas.entries[1] and canvas.entries[1].block.targets[1]
  if first and spec.draw then
    api.nvim_win_set_cursor(win, { first.row, first.from })
  end
  if api.nvim_get_mode().mode:find("^i") then
    -- Leaving Insert mode is about to move the cursor one to the left.
    local cursor = api.nvim_win_get_cursor(win)
    vim.schedule(function()
      pcall(api.nvim_win_set_cursor, win, cursor)
    end)
  end
  return self
end

return Page
