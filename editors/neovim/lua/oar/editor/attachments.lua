--- Turns what the user points at into attachments.
local async = require("oar.async")
local locate = require("oar.locate")
local window = require("oar.ui.window")

local api = vim.api

local M = {}

local CLIPBOARDS = {
  { "wl-paste", "--type", "image/png" },
  { "xclip", "-selection", "clipboard", "-target", "image/png", "-out" },
  { "pngpaste", "-" },
}

---@param buf integer
---@param first integer
---@param last integer
---@param lines? string[] When less than whole lines are meant.
---@return oar.Attachment
local function selection(buf, first, last, lines)
  local path = locate.file(buf)
  return {
    kind = "selection",
    path = path,
    name = not path and "selection" or nil,
    text = table.concat(lines or api.nvim_buf_get_lines(buf, first - 1, last, false), "\n"),
    startLine = first,
    endLine = last,
  }
end

--- The last Visual selection in a buffer.
---@param buf integer
---@return oar.Attachment?
function M.last_selection(buf)
  return api.nvim_buf_call(buf, function()
    local mode = vim.fn.mode():match("[vV\22]")
    local from, to = vim.fn.getpos(mode and "v" or "'<"), vim.fn.getpos(mode and "." or "'>")
    local first, last = math.min(from[2], to[2]), math.max(from[2], to[2])
    if first > 0 and last <= vim.fn.line("$") then
      local ok, lines = pcall(vim.fn.getregion, from, to, { type = mode or vim.fn.visualmode() })
      return selection(buf, first, last, ok and lines or nil)
    end
  end)
end

---@param path string
---@return oar.Attachment
function M.file(path)
  path = vim.fs.normalize(vim.fs.abspath(path), { expand_env = false })
  for _, buf in ipairs(api.nvim_list_bufs()) do
    if vim.bo[buf].modified and locate.file(buf) == path then
      return { kind = "file", path = path, text = window.text(buf) }
    end
  end
  return vim.uv.fs_stat(path) and { kind = "file", path = path } or async.refuse("There is no file " .. path)
end

--- By the filetype of a file explorer: the path on one of its lines.
---@type table<string, fun(line: integer): string?>
local EXPLORERS = {
  netrw = function(line)
    local view = vim.fn.winsaveview()
    vim.fn.cursor(line, 0)
    local name = vim.fn["netrw#Call"]("NetrwGetWord")
    local folder = vim.b.netrw_curdir
    if vim.w.netrw_liststyle == 3 then
      folder = vim.fn["netrw#Call"]("NetrwTreePath", vim.w.netrw_treetop)
      name = vim.endswith(name, "/") and "" or name
    end
    vim.fn.winrestview(view)
    return vim.fs.joinpath(folder, name)
  end,
  oil = function(line)
    local oil = require("oil")
    local folder, entry = oil.get_current_dir(), oil.get_entry_on_line(0, line)
    return folder and entry and vim.fs.joinpath(folder, entry.name)
  end,
}

--- The lines in the range, or else the file; in an explorer, the entries there.
---@param range? integer[] The first line and the last.
---@return oar.Attachment[]
function M.at_cursor(range)
  local explorer = EXPLORERS[vim.bo.filetype]
  if explorer then
    local found = {}
    for line = range and range[1] or vim.fn.line("."), range and range[2] or vim.fn.line(".") do
      table.insert(found, M.file(explorer(line) or async.refuse("There is no local file on this line.")))
    end
    return found
  elseif range then
    return { selection(api.nvim_get_current_buf(), range[1], range[2]) }
  end
  local path = locate.file(window.users_buffer())
  return { M.file(path or async.refuse("This buffer is not a file. Select some lines, or name a file.")) }
end

---@async
---@return oar.Attachment
function M.clipboard_image()
  local tried = false
  for _, command in ipairs(CLIPBOARDS) do
    if vim.fn.executable(command[1]) == 1 then
      tried = true
      local result = async.await(function(resume)
        vim.system(command, { timeout = 5000 }, resume)
      end)
      if result.code == 0 and vim.startswith(result.stdout, "\137PNG") then
        return {
          kind = "file",
          name = "pasted.png",
          mimeType = "image/png",
          data = vim.base64.encode(result.stdout),
        }
      end
    end
  end
  return async.refuse(
    tried and "The clipboard holds no image." or "Pasting an image needs wl-paste, xclip or pngpaste."
  )
end

return M
