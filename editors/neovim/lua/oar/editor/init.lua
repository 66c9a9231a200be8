--- What the server asks of the editor.
local async = require("oar.async")
local attachments = require("oar.editor.attachments")
local buffers = require("oar.editor.buffers")
local locate = require("oar.locate")

local api = vim.api
local SEVERITIES = { "error", "warning", "information", "hint" }

local M = {}

--- The file in which something was last selected.
---@type integer?
local selected_in

api.nvim_create_autocmd("ModeChanged", {
  group = api.nvim_create_augroup("oar.selection", {}),
  pattern = "*:[vV\22]",
  callback = function(event)
    selected_in = locate.file(event.buf) and event.buf or selected_in
  end,
})

---@type table<string, lsp.Handler>
M.handlers = {
  ["oar/editor/diagnostics"] = function()
    local found = {}
    for _, each in ipairs(vim.diagnostic.get()) do
      local path = api.nvim_buf_is_valid(each.bufnr) and locate.file(each.bufnr)
      if path then
        table.insert(found, {
          path = path,
          line = each.lnum + 1,
          severity = SEVERITIES[each.severity],
          message = each.message,
          source = each.source,
        })
      end
    end
    return { diagnostics = found }
  end,

  ["oar/editor/selection"] = function()
    local buf = selected_in and api.nvim_buf_is_loaded(selected_in) and selected_in
      or require("oar.ui.window").users_buffer()
    local selection = locate.file(buf) and attachments.last_selection(buf)
    return selection and { selection = selection } or vim.empty_dict()
  end,

  ["oar/editor/open"] = function(_, params)
    require("oar.actions").open(params.url)
    return vim.empty_dict()
  end,

  ["oar/editor/save"] = function(_, params)
    local ok, failure = pcall(buffers.save, params.path)
    if ok then
      return vim.empty_dict()
    end
    return nil, vim.lsp.rpc_response_error(vim.lsp.protocol.ErrorCodes.InternalError, tostring(failure))
  end,
}

--- Adds attachments to the composer or, with a text, sends both and leaves the draft alone.
---@async
---@param intent oar.ChatIntent
function M.chat(intent)
  local panel = require("oar.panel")
  panel[intent.text and "show" or "compose"]()
  local chat = require("oar.chat").get()
  if intent.text then
    return require("oar.panel.composer").submit(chat, intent)
  end
  for _, attachment in ipairs(intent.attachments) do
    if
      not vim.iter(chat.attachments):any(function(each)
        return vim.deep_equal(each, attachment)
      end)
    then
      table.insert(chat.attachments, attachment)
    end
  end
  require("oar.bus").emit("redraw")
end

--- The commands that the server's code actions name.
M.commands = {
  ["oar.chat"] = function(command)
    async.run(M.chat, command.arguments[1])
  end,
}

return M
