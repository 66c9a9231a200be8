--- Keeps the server and the user's buffers in step: it hears of unsaved text, and they follow the disk.
local async = require("oar.async")
local bus = require("oar.bus")
local locate = require("oar.locate")
local server = require("oar.server")

local api = vim.api

local M = {}

---@type string[]?
local published

--- The buffers whose file did not exist when last looked at.
---@type table<integer, boolean>
local absent = {}

---@return fun(): integer?, string?
local function files()
  local bufs = vim.iter(api.nvim_list_bufs()):filter(api.nvim_buf_is_loaded):filter(locate.file)
  return function()
    local buf = bufs:next()
    return buf, buf and locate.file(buf)
  end
end

---@param buf integer
local function attach(buf)
  local path = api.nvim_buf_is_loaded(buf) and locate.file(buf)
  if path and server.client then
    absent[buf] = not vim.uv.fs_stat(path)
    vim.lsp.buf_attach_client(buf, server.client.id)
  end
end

--- Tells the server which files have unsaved changes, if that is news.
function M.publish()
  local paths = {}
  for buf, path in files() do
    paths[#paths + 1] = vim.bo[buf].modified and path or nil
  end
  if server.client and not vim.deep_equal(paths, published) then
    published = paths
    ---@diagnostic disable-next-line: param-type-mismatch
    server.client:notify("oar/editor/unsaved", { paths = paths })
  end
end

--- Reloads the buffers that have no unsaved changes and whose file has changed.
function M.reload()
  for buf, path in files() do
    if not vim.bo[buf].modified and vim.uv.fs_stat(assert(path)) and vim.fn.getcmdwintype() == "" then
      if absent[buf] then
        -- For a file that has only now appeared, :checktime would stop to ask.
        api.nvim_buf_call(assert(buf), function()
          vim.cmd("silent edit")
        end)
      else
        vim.cmd.checktime({ tostring(buf), mods = { silent = true } })
      end
      absent[buf] = false
    end
  end
end

--- Writes the buffer of a file, which the user has agreed to on a card.
---@param path string
function M.save(path)
  local wanted = vim.uv.fs_realpath(path) or path
  for buf, name in files() do
    if (vim.uv.fs_realpath(assert(name)) or name) == wanted then
      api.nvim_buf_call(assert(buf), function()
        vim.cmd("silent update")
      end)
    end
  end
  M.publish()
end

local publish_soon, reload_soon = async.coalesce(20, M.publish), async.coalesce(50, M.reload)

bus.on("server", function()
  published = nil
  for buf in files() do
    attach(assert(buf))
  end
  M.publish()
end)

bus.on("oar/conversation/changed", reload_soon)

bus.on("event", function(event)
  if event.turn or event.task or (event.item and event.item.tool and event.item.status ~= "running") then
    reload_soon()
  end
end)

local group = api.nvim_create_augroup("oar.buffers", {})
api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
  group = group,
  callback = function(event)
    vim.schedule(function()
      attach(event.buf)
    end)
    publish_soon()
  end,
})
-- LspNotify also catches the edits that a rename makes to buffers other than the current one.
api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "BufUnload", "LspNotify" }, {
  group = group,
  callback = publish_soon,
})

return M
