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
---@return fun() unbind
function M.bind(buf, keys)
  local maps = {}
  local help = {
    "help",
    "Show these keys",
    function()
      show_help(keys)
    end,
  }
  for _, key in ipairs(vim.list_extend({ help }, keys)) do
    for _, lhs in ipairs(bound(key[1])) do
      vim.keymap.set(key.mode or "n", lhs, async.wrap(key[3]), { buffer = buf, desc = key[2], nowait = true })
      table.insert(maps, { key.mode or "n", lhs })
    end
  end
  return function()
    for _, map in ipairs(maps) do
      pcall(vim.keymap.del, map[1], map[2], { buffer = buf })
    end
  end
end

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
