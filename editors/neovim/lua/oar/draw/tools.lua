--- What a tool call or a subagent looks like.
local format = require("oar.ui.format")
local window = require("oar.ui.window")

local M = {}

local LONGEST_OUTPUT = 200
local LONGEST_OPEN_DIFF = 14

--- For items, tasks and jobs.
---@type table<string, oar.Part>
M.ICONS = {
  running = { "◐ ", "OarBusy" },
  completed = { "✓ ", "OarOk" },
  failed = { "✗ ", "OarError" },
  denied = { "✗ ", "OarWarning" },
  stopped = { "■ ", "OarMuted" },
  interrupted = { "■ ", "OarWarning" },
  pending = { "○ ", "OarMuted" },
}

---@param ready boolean Whether a provider is.
---@return oar.Part
function M.lamp(ready)
  return ready and { "● ", "OarOk" } or { "○ ", "OarMuted" }
end

---@param chat oar.Chat
---@param path string
---@return string
function M.resolve(chat, path)
  local absolute = vim.fn.isabsolutepath(path) == 1
  return absolute and vim.fs.abspath(path) or vim.fs.joinpath(chat.state.conversation.folder, path)
end

---@param added integer
---@param removed integer
---@return oar.Part
---@return oar.Part
function M.counts(added, removed)
  return { " +" .. added, "OarAdded" }, { " -" .. removed, "OarRemoved" }
end

---@param block oar.Block
---@param chat oar.Chat
---@param tool oar.Tool
---@param indent? string
function M.diffs(block, chat, tool, indent)
  for _, diff in ipairs(tool.diffs) do
    if not tool.title:find(vim.fs.basename(diff.path), 1, true) or #tool.diffs > 1 then
      block:line(indent, {
        vim.fs.relpath(chat.state.conversation.folder, M.resolve(chat, diff.path)) or diff.path,
        "OarLink",
        run = function()
          window.edit(M.resolve(chat, diff.path), tonumber(diff.patch:match("%+(%d+)")))
        end,
      })
    end
    block:diff(diff.patch, indent)
  end
end

---@param block oar.Block
---@param chat oar.Chat
---@param item oar.Item
function M.tool(block, chat, item)
  local tool = assert(item.tool)
  local output = item.text == "" and {} or format.lines((format.plain(item.text):gsub("%f[%s]%s+$", "")))
  local added, removed = 0, 0
  for _, diff in ipairs(tool.diffs) do
    local more, fewer = format.changed_lines(diff.patch)
    added, removed = added + more, removed + fewer
  end
  local notes = {}
  if item.status ~= "running" and item.status ~= "completed" then
    notes = { { " · " .. item.status, "OarMuted" } }
  elseif #tool.diffs > 0 then
    notes, output = { M.counts(added, removed) }, {}
  elseif #output > 0 then
    notes = { { " · " .. format.count(#output, "line") .. (tool.outputBytes and "+" or ""), "OarMuted" } }
  end
  local title = format.fit(tool.title, math.max(block.width - 15, 12))
  block:line(M.ICONS[item.status] or M.ICONS.pending, title, unpack(notes))

  if title ~= tool.title or (tool.command and not title:find(tool.command, 1, true)) then
    block:text(tool.command and "$ " .. tool.command or tool.title, "OarLiteral", "  ")
  end
  block:text(tool.detail, "OarMuted", "  ")
  M.diffs(block, chat, tool, "  ")
  block:text(table.concat(output, "\n", 1, math.min(#output, LONGEST_OUTPUT)), "OarMuted", "  ")
  if tool.outputBytes or #output > LONGEST_OUTPUT then
    local function show()
      require("oar.pages.console").open(chat, tool.title, "oar/item/output", { itemId = item.id })
    end
    block:buttons({ { "Show all output", run = show } }, "  ")
  end
  local short_edit = item.status == "completed" and #tool.diffs > 0 and #block.lines <= LONGEST_OPEN_DIFF
  block.fold = short_edit and "open" or "closed"
end

---@param block oar.Block
---@param chat oar.Chat
---@param item oar.Item
function M.subagent(block, chat, item)
  block:line(M.ICONS[item.status] or M.ICONS.pending, format.fit(item.tool.title, block.width - 10), " ", {
    "[View]",
    "OarButton",
    run = function()
      require("oar.pages.tasks").subagent(chat, item.id)
    end,
  })
end

return M
