--- Finds the server and the project.
local config = require("oar.config")

local M = {}

local PLUGIN =
  vim.fs.normalize(vim.fs.joinpath(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2)), "../../.."))

--- The command that this JSON lists. Anything else stands for itself, and so is named if it cannot be run.
---@param text string
---@return string[]
local function decode(text)
  local ok, command = pcall(vim.json.decode, text)
  return ok and type(command) == "table" and type(command[1]) == "string" and command or { text }
end

--- The command that starts the server, or why there is none.
---@return string[]? command
---@return string? problem
function M.server()
  local record = vim.fs.joinpath(PLUGIN, "server.json")
  local candidates = { config.options.cmd }
  if not config.options.cmd then
    if vim.env.OAR_LS_COMMAND then
      table.insert(candidates, decode(vim.env.OAR_LS_COMMAND))
    end
    if vim.uv.fs_stat(record) then
      table.insert(candidates, decode(table.concat(vim.fn.readfile(record))))
    end
    vim.list_extend(candidates, { { "oar-ls" }, { vim.fs.normalize("~/.local/bin/oar-ls") } })
  end
  local tried = {}
  for _, command in ipairs(candidates) do
    if vim.fn.executable(command[1]) == 1 then
      return command
    end
    table.insert(tried, command[1])
  end
  return nil,
    ("The oar-ls server was not found (tried %s). Run `oar-ls install neovim`, or set the option `cmd`."):format(
      table.concat(tried, ", ")
    )
end

--- The path of the file that a buffer holds. Other kinds of buffer have none.
---@param buf integer
---@return string?
function M.file(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  if vim.bo[buf].buftype == "" and name ~= "" and not name:match("^%a[%w+.-]+://") then
    return name
  end
end

--- The root of the project that the user is working in.
---@return string
function M.root()
  local buf, cwd, rule = require("oar.ui.window").users_buffer(), vim.fn.getcwd(), config.options.root
  if type(rule) == "function" then
    return rule(buf) or cwd
  end
  for _, start in ipairs({ M.file(buf) or cwd, cwd }) do
    local root = vim.fs.root(start, rule --[[@as string[] ]])
    -- A repository of dotfiles does not make the whole home one project.
    if root and root ~= vim.uv.os_homedir() then
      return root
    end
  end
  return cwd
end

return M
