--- Buffer-local keys as data, which also makes their help.
local async = require("oar.async")
local config = require("oar.config")
local format = require("oar.ui.format")

local M = {}

--- Its name in the option `keys`, what it does, and the doing.
---@class oar.Key
---@field [1] string
---@field [2] string
---@field [3] async fun()
---@field mode? string|string[]

---@param name string
---@return string[]
local function bound(name)
  local keys = config.options.keys[name]
  return type(keys) == "table" and keys or { keys or nil }
end

--- As in "g? keys", or nothing if the user has unbound it.
---@param name string
---@param what string
---@return string?
function M.hint(name, what)
  return bound(name)[1] and bound(name)[1] .. " " .. what
end

--- A hint that stays true while the user types: in Insert mode it starts with the way out.
---@param name string
---@param what string
---@return string?
function M.live_hint(name, what)
  local hint = M.hint(name, what)
  return hint and (vim.fn.mode() == "i" and "<Esc> " or "") .. hint
end

---@param keys oar.Key[]
local function show_help(keys)
  require("oar.ui.page").open({
    title = "Keys",
    footer = ":help oar",
    width = 64,
    over = true,
    draw = function(block)
      for _, key in ipairs(keys) do
        if bound(key[1])[1] then
          block:line({ format.pad(bound(key[1])[1], 10), "OarKey" }, key[2])
        end
      end
    end,
  })
end

---@param buf integer
---@param keys oar.Key[]
---@return fun() unbind Puts back the buffer's own keys.
function M.bind(buf, keys)
  local maps, before = {}, vim.api.nvim_buf_get_keymap(buf, "n")
  local help = {
    "help",
    "Show these keys",
    function()
      show_help(keys)
    end,
  }
  for _, key in ipairs(vim.list_extend({ help }, keys)) do
    for _, lhs in ipairs(bound(key[1])) do
      table.insert(maps, { key.mode or "n", lhs })
      vim.keymap.set(key.mode or "n", lhs, async.wrap(key[3]), { buffer = buf, desc = key[2], nowait = true })
    end
  end
  return function()
    if not vim.api.nvim_buf_is_loaded(buf) then
      return
    end
    for _, map in ipairs(maps) do
      pcall(vim.keymap.del, map[1], map[2], { buffer = buf })
    end
    vim.api.nvim_buf_call(buf, function()
      for _, map in ipairs(before) do
        vim.fn.mapset(map)
      end
    end)
  end
end

-- A mapping of CTRL-C works only while Neovim waits for a key. While it draws a reply, the key is an interrupt,
-- and arrives in whatever mode and window the drawing has borrowed. So its meaning is noted beforehand.
---@type function?
local on_interrupt

vim.api.nvim_create_autocmd("SafeState", {
  group = vim.api.nvim_create_augroup("oar.keys", {}),
  callback = function()
    local map = vim.b.oar and vim.fn.mode(true) == "n" and vim.fn.maparg("<C-c>", "n", false, true) or {}
    on_interrupt = map.buffer == 1 and map.callback or nil
  end,
})

vim.on_key(function(key, typed)
  local meant = on_interrupt
  if key == "\3" or typed ~= "" then
    on_interrupt = nil
  end
  if key == "\3" and meant then
    vim.schedule(meant)
    return ""
  end
end, vim.api.nvim_create_namespace("oar.keys"))

--- A key that runs a subcommand of `:Oar`.
---@param name string
---@return oar.Key
function M.command(name)
  local found = require("oar.commands").table[name]
  return {
    name,
    found.desc,
    function()
      found.run({ text = "" })
    end,
  }
end

return M
