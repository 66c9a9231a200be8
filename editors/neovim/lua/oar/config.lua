--- The options, their defaults and their validation.
local M = {}

---@class oar.Options
---@field cmd? string[] The command that starts the server.
---@field position? "right"|"left"|"tab"
---@field width? number Columns, or a fraction of the screen.
---@field root? string[]|fun(buf: integer): string? Files that mark a project's root, or a function that finds it.
---@field notify? boolean Say when a chat that is out of sight needs you.
---@field keys? table<string, string|string[]|false>

local DEFAULTS = {
  position = "right",
  width = 0.4,
  root = { ".git", ".hg", ".jj" },
  notify = true,
  keys = {
    help = "g?",
    close = "q",
    send = "<CR>",
    send_insert = "<C-s>",
    queue = "g<CR>",
    stop = "<C-c>",
    answer = "ga",
    pick = "gp",
    mode = "gm",
    model = "gM",
    history = "gh",
    new = "gN",
    detach = "gd",
    review = "gR",
    compose = { "i", "a", "o", "A", "I" },
    press = { "<CR>", "<2-LeftMouse>" },
    next_button = "<Tab>",
    previous_button = "<S-Tab>",
    next_message = "]]",
    previous_message = "[[",
    follow = { "gf", "gF", "gx" },
    yank_code = "gy",
    insert_code = "gI",
    fork = "gb",
    back = { "<BS>", "-" },
    next_tab = "L",
    previous_tab = "H",
    undo_hunk = "u",
    undo_file = "U",
    undo_turn = "gu",
    redo_hunk = "r",
    redo_file = "R",
    redo_turn = "gU",
  },
}

---@param value any
---@return boolean
local function is_strings(value)
  return vim.islist(value)
    and #value > 0
    and vim.iter(value):all(function(each)
      return type(each) == "string" and each ~= ""
    end)
end

---@type table<string, { expects: string, accepts: fun(value: any): boolean }>
local CHECKS = {
  cmd = { expects = "a list of strings", accepts = is_strings },
  position = {
    expects = '"right", "left" or "tab"',
    accepts = function(value)
      return value == "right" or value == "left" or value == "tab"
    end,
  },
  width = {
    expects = "a fraction of the screen, or 20 columns or more",
    accepts = function(value)
      return type(value) == "number" and (value >= 20 or (value > 0 and value < 1))
    end,
  },
  root = {
    expects = "a list of file names, or a function",
    accepts = function(value)
      return type(value) == "function" or is_strings(value)
    end,
  },
  notify = {
    expects = "true or false",
    accepts = function(value)
      return type(value) == "boolean"
    end,
  },
  keys = {
    expects = "a table",
    accepts = function(value)
      return type(value) == "table"
    end,
  },
}

--- What was wrong with the options last given. Each of those keeps its default.
---@type string[]
M.problems = {}

---@type oar.Options
M.options = DEFAULTS

---@param given any
function M.set(given)
  local options, problems = vim.deepcopy(DEFAULTS), {}
  if given ~= nil and type(given) ~= "table" then
    problems, given = { "the options must be a table" }, nil
  end
  for name, value in vim.spairs(given or {}) do
    if not CHECKS[name] then
      table.insert(problems, ("there is no option `%s`"):format(name))
    elseif not CHECKS[name].accepts(value) then
      table.insert(problems, ("`%s` must be %s"):format(name, CHECKS[name].expects))
    elseif name ~= "keys" then
      options[name] = value
    else
      for action, keys in pairs(value) do
        if not DEFAULTS.keys[action] then
          table.insert(problems, ("there is no key named `%s`"):format(action))
        elseif keys == false or is_strings(keys) or is_strings({ keys }) then
          options.keys[action] = keys
        else
          table.insert(problems, ("`keys.%s` must be a key, a list of keys or false"):format(action))
        end
      end
    end
  end
  M.options, M.problems = options, problems
  if #problems > 0 then
    vim.notify("oar: " .. table.concat(problems, "; "), vim.log.levels.WARN)
  end
end

M.set(vim.g.oar)

return M
