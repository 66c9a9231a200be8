--- The transcript buffer.
local Canvas = require("oar.ui.canvas")
local Outline = require("oar.draw.outline")
local State = require("oar.state")
local async = require("oar.async")
local bus = require("oar.bus")
local buttons = require("oar.ui.buttons")
local chats = require("oar.chat")
local keys = require("oar.ui.keys")
local reading = require("oar.panel.reading")
local server = require("oar.server")
local turns = require("oar.draw.turns")
local window = require("oar.ui.window")

local api = vim.api

local M = {}

---@type oar.Canvas?
local canvas

---@type oar.Outline?
local outline

---@return oar.Entry[]
local function entries()
  local chat = chats.current
  outline = chat and (outline or Outline.new(chat))
  local list = outline and outline:list() or {}
  local function add(key, draw)
    table.insert(list, {
      key = key,
      draw = function(block)
        draw(block, chat)
      end,
    })
  end
  if chat then
    if #list == 0 then
      add("welcome", require("oar.draw.welcome").draw)
    end
    table.insert(list, { key = "todos", source = chat.state.conversation.todos, draw = turns.todos })
    add("waiting", turns.waiting)
    add("activity", turns.activity)
  elseif not server.problem then
    add("starting", function(block)
      block:line({ "Starting…", "OarMuted" })
    end)
  end
  add("warnings", turns.warnings)
  return list
end

--- The window that shows it, if one does.
---@return integer?
function M.win()
  return canvas and canvas:is_valid() and window.showing(canvas.buf) or nil
end

local paging = false

--- Loads the page before, once the top of the transcript is in sight.
---@async
local function page_up()
  local chat, win = chats.current, M.win()
  if
    paging
    or not (chat and win and server.client and chat.state.older_cursor)
    or vim.fn.line("w0", win) > 3
  then
    return
  end
  paging = true
  local ok, refusal = pcall(chat.load_older, chat)
  paging = false
  if not ok then
    error(refusal)
  elseif canvas and M.win() == win then
    api.nvim_win_call(win, function()
      local view, height = vim.fn.winsaveview(), vim.fn.line("$")
      M.render()
      local grown = vim.fn.line("$") - height
      vim.fn.winrestview({ topline = view.topline + grown, lnum = view.lnum + grown, col = view.col })
    end)
    canvas:paint()
  end
end
local page_up_soon = async.coalesce(0, page_up)

local tick
tick = async.coalesce(250, function()
  if canvas and M.win() and chats.current and State.is_live(chats.current.state:last_turn()) then
    canvas:update("activity")
    tick()
  end
end)

function M.render()
  if canvas and M.win() then
    canvas:render(entries())
    page_up_soon()
    tick()
  end
end

--- Puts the cursor at the end, where it follows the stream.
function M.follow()
  local win = M.win()
  if canvas and win then
    canvas:go_to_end(win)
    canvas:paint()
  end
end

--- Moves the cursor to an item: to its first button if `to_button`, else to its start.
---@param id string
---@param to_button? boolean
function M.reveal(id, to_button)
  M.render()
  local entry, win = assert(canvas):find(id), M.win()
  if canvas and entry and win then
    local target = to_button
      and vim.iter(entry.block.targets):find(function(each)
        return each.label:find("^[[(]") ~= nil
      end)
    vim.cmd.stopinsert()
    api.nvim_set_current_win(win)
    api.nvim_win_set_cursor(win, { entry.row + (target and target.row or 1), target and target.from or 0 })
    vim.cmd(target and "normal! zv" or "normal! zvzz")
    canvas:paint()
  end
end

--- The turn that the cursor is in, when it is in the transcript.
---@return string?
function M.turn_at_cursor()
  if canvas and chats.current and api.nvim_get_current_buf() == canvas.buf then
    for index = select(2, canvas:at(vim.fn.line("."))), 1, -1 do
      local item = chats.current.state.items[canvas.entries[index].key]
      if item and item.turnId then
        return item.turnId
      end
    end
  end
end

---@param view oar.Canvas
---@param step 1|-1
local function jump_to_message(view, step)
  local line = vim.fn.line(".")
  local entry = (step > 0 and vim.iter(view.entries) or vim.iter(view.entries):rev()):find(function(each)
    return each.block.rail == "OarUser" and (each.row + 1 - line) * step > 0
  end)
  vim.cmd("normal! m'")
  vim.fn.cursor(entry and entry.row + 1 or step > 0 and vim.fn.line("$") or 1, 1)
end

---@return oar.Canvas
function M.canvas()
  if canvas and canvas:is_valid() then
    return canvas
  end
  local view, panel = Canvas.new("oar", "chat"), require("oar.panel")
  canvas, outline, view.follows = view, nil, true
  local own = {
    { "compose", "Write a message", panel.compose },
    {
      "next_message",
      "Your next message",
      function()
        jump_to_message(view, 1)
      end,
    },
    {
      "previous_message",
      "Your previous message",
      function()
        jump_to_message(view, -1)
      end,
    },
    keys.command("fork"),
  }
  keys.bind(
    view.buf,
    vim.iter({ reading.keys(view), buttons.keys(view), own, panel.keys() }):flatten():totable()
  )
  return view
end

--- The items that have grown since the last frame, or `true` when anything may have changed.
---@type table<string, true>|true
local changed = {}

local frame = async.coalesce(0, function()
  local grown, chat = changed, chats.current
  changed = {}
  if grown == true then
    M.render()
  elseif canvas and chat and M.win() then
    for id in pairs(grown) do
      canvas:update(id, chat.state.items[id])
    end
  end
end)

local function invalidate()
  changed = true
  frame()
end

bus.on("redraw", invalidate)

bus.on("older", function()
  outline = nil
end)

bus.on("event", function(event, before)
  if outline and not outline:survives(event, event.item and before) then
    outline = nil
  end
  if event.type ~= "append" then
    invalidate()
  elseif changed ~= true and chats.current.state.items[event.itemId] then
    changed[event.itemId] = true
    frame()
  end
end)

bus.on("card", function(id)
  if canvas and chats.current and M.win() then
    canvas:update(id, chats.current.state.items[id])
  end
end)

bus.on("chat", function()
  outline = nil
  if canvas and canvas:is_valid() then
    canvas:render({})
    M.render()
  end
end)

api.nvim_create_autocmd({ "WinScrolled", "WinResized", "InsertEnter", "InsertLeave" }, {
  group = api.nvim_create_augroup("oar.transcript", {}),
  callback = function(event)
    if event.event == "WinResized" then
      bus.emit("redraw")
    elseif event.event ~= "WinScrolled" then
      invalidate() -- The hints differ in Insert mode.
    elseif M.win() then
      page_up_soon()
    end
  end,
})

return M
