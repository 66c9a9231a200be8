--- What can be done with what is under the cursor, in the transcript and in a subagent's record.
local actions = require("oar.actions")
local async = require("oar.async")
local buttons = require("oar.ui.buttons")
local chats = require("oar.chat")
local prompt = require("oar.ui.prompt")
local tools = require("oar.draw.tools")
local window = require("oar.ui.window")

local M = {}

--- Where each pattern's one capture is the target, most specific first.
local TARGETS =
  { "%[[^%]]*%]%(<?([^%s)>]+)>?%)", "(https?://[^%s<>`\"']+)", "`([^`]+)`", "([^%s`\"'()%[%]<>*,]+)" }

--- Whatever under the cursor could be an address or a path.
---@return string[]
local function targets()
  local line, column, found = vim.api.nvim_get_current_line(), vim.fn.col("."), {}
  for _, pattern in ipairs(TARGETS) do
    for from, target, to in line:gmatch("()" .. pattern .. "()") do
      if from <= column and column < to then
        table.insert(found, (target:gsub("[.,:;!?]+$", "")))
      end
    end
  end
  return found
end

--- Opens the web address or the `path:line:column` under the cursor. No other kind of link does anything.
---@param canvas oar.Canvas
---@return boolean
local function follow(canvas)
  local chat, entry = assert(chats.current), canvas:at(vim.fn.line("."))
  local item = entry and chat.state.items[entry.key]
  local candidates = targets()
  if entry and item and item.tool and vim.fn.line(".") == entry.row + 1 then
    vim.list_extend(candidates, item.tool.paths)
  end
  for _, target in ipairs(candidates) do
    local shown = vim.iter(item and item.media or {}):find(function(media)
      return media.source == target
    end)
    if shown or target:find("^https?://") then
      -- A closing bracket belongs to the sentence, unless the address has opened one.
      local address = target:find("(", 1, true) and target or target:gsub("[).,]+$", "")
      actions.open(shown and shown.path or address)
      return true
    end
    local name, line, column =
      target:gsub("^file://", ""):gsub("#L(%d+).*$", ":%1"):match("^(.-):(%d+):?(%d*)[-%d]*$")
    local path = tools.resolve(chat, name or target:gsub("^file://", ""):gsub("^@", ""))
    if vim.fn.filereadable(path) == 1 then
      window.edit(path, tonumber(line), tonumber(column))
      return true
    end
  end
  return false
end

--- The code block under the cursor, or else the nearest one above it.
---@param canvas oar.Canvas
---@return string[]
local function code(canvas)
  local line = vim.fn.line(".")
  for index = select(2, canvas:at(line)), 1, -1 do
    local entry = canvas.entries[index]
    for region in vim.iter(entry and entry.block.regions or {}):rev() do
      if region.code and entry.row + region.first - 1 <= line then
        local indent = "^" .. (" ?"):rep(region.indent or 0)
        return vim.tbl_map(function(text)
          return (text:gsub(indent, ""))
        end, vim.list_slice(entry.block.lines, region.first, region.last))
      end
    end
  end
  return async.refuse("There is no code block here.")
end

---@param canvas oar.Canvas
---@return oar.Key[]
function M.keys(canvas)
  local function press()
    local entry = canvas:at(vim.fn.line("."))
    local on_fold = entry and entry.block:folds() and vim.fn.line(".") == entry.row + entry.block.fold_row
    if vim.fn.foldlevel(".") > 0 and (on_fold or vim.fn.foldclosed(".") ~= -1) then
      vim.cmd("normal! za")
    elseif not buttons.press(canvas) and chats.current then
      follow(canvas)
    end
  end
  local function open()
    if not (chats.current and follow(canvas)) then
      async.refuse("There is no file or web address under the cursor.")
    end
  end
  local function yank()
    prompt.copy(table.concat(code(canvas), "\n") .. "\n", "Code yanked")
  end
  local function insert()
    local lines, win = code(canvas), window.editing() or async.refuse("No file is open beside the chat.")
    vim.api.nvim_set_current_win(win)
    vim.api.nvim_put(lines, "l", true, false)
  end
  return {
    { "press", "Press the button, or open or close the fold", press },
    { "follow", "Open the path:line or the link", open },
    { "yank_code", "Yank the code block", yank },
    { "insert_code", "Put the code block below the cursor in your file", insert },
  }
end

return M
