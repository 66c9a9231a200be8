--- The task panel, and a subagent's record.
local Page = require("oar.ui.page")
local format = require("oar.ui.format")
local items = require("oar.draw.items")
local tools = require("oar.draw.tools")

local M = {}

---@async
---@param chat oar.Chat
---@param id string The subagent's item.
---@return oar.Page?
function M.subagent(chat, id)
  local first = chat:load_item(id) or require("oar.async").refuse("This subagent left no record.")
  local function entries()
    local parent, before, answered = chat.state.items[id] or first, nil, false
    local list = {
      {
        key = "prompt",
        source = parent,
        draw = function(block)
          block.rail = "OarUser"
          block:line({ "Prompt", "OarUser" }, { " · " .. parent.status, "OarMuted" })
          block:text(parent.tool and parent.tool.detail)
        end,
      },
    }
    for _, item in ipairs(chat.state:item_list()) do
      if item.parentId == id then
        list[#list + 1] = not (before and items.adjoin(before, item)) and items.gap(item.id) or nil
        table.insert(list, items.entry(chat, item))
        before, answered = item, item.kind == "reply"
      end
    end
    if not answered and parent.text ~= "" then
      local answer = { key = "answer", source = parent.text, draw = require("oar.ui.block").markdown }
      vim.list_extend(list, { items.gap("answer"), answer })
    end
    return list
  end
  return Page.open({
    title = first.tool and first.tool.title or "Subagent",
    over = true,
    topics = { "event", "card" },
    entries = entries,
    keys = function(page)
      return require("oar.panel.reading").keys(page.canvas)
    end,
  })
end

---@param block oar.Block
---@param chat oar.Chat
---@param task oar.Task
local function draw_task(block, chat, task)
  local running, shell = task.status == "running", task.kind == "shell"
  local note = running and "running for " .. format.span(task.startedAt) or task.status
  block:line(
    tools.ICONS[task.status],
    format.fit(task.title, block.width - 22),
    { " · " .. note, "OarMuted" }
  )
  local function open()
    if shell then
      require("oar.pages.console").open(chat, task.title, "oar/task/output", { taskId = task.id })
    else
      M.subagent(chat, assert(task.itemId))
    end
  end
  local buttons = { (shell or task.itemId) and { shell and "Console" or "View", run = open } or nil }
  if running and (shell or chat.state.conversation.capabilities.stopSubagent) then
    table.insert(buttons, chat:button("Stop", "oar/task/stop", { taskId = task.id }))
  end
  block:buttons(buttons, "  ")
end

---@async
---@param chat oar.Chat
function M.open(chat)
  Page.open({
    title = "Background tasks",
    width = 76,
    topics = { "event" },
    draw = function(block)
      local tasks = chat.state:task_list()
      block:text(#tasks == 0 and "Nothing has run in the background." or nil, "OarMuted")
      for _, task in ipairs(tasks) do
        draw_task(block, chat, task)
      end
    end,
  })
end

return M
