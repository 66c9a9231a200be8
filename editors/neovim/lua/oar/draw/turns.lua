--- What stands around the items: how a turn ended, and all that is live at the foot of the transcript.
local Block = require("oar.ui.block")
local State = require("oar.state")
local actions = require("oar.actions")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local server = require("oar.server")
local tools = require("oar.draw.tools")

local M = {}

local SPINNER = { "◐ ", "◓ ", "◑ ", "◒ " }
local ENDINGS = { stopped = "Stopped", interrupted = "Interrupted" }

---@param name string
---@param label string
---@return oar.Button
local function command_button(name, label)
  return { label, run = keys.command(name)[3] }
end

---@param block oar.Block
---@param chat oar.Chat
---@param turn oar.Turn
local function changes(block, chat, turn)
  local summary, review = assert(turn.changes), require("oar.review")
  local added, removed = tools.counts(summary.added, summary.removed)
  local undone = summary.undone == summary.files and "undone" or summary.undone .. " undone"
  block:line(format.count(summary.files, "file") .. " changed", added, removed, summary.undone > 0 and {
    " · " .. undone,
    "OarMuted",
  })
  local function button(label, flow, verb)
    return {
      label,
      run = function()
        flow(chat, turn.id, verb)
      end,
    }
  end
  local buttons = { button("Review", review.open) }
  buttons[#buttons + 1] = summary.undone < summary.files and button("Undo", review.revert, "undo") or nil
  buttons[#buttons + 1] = summary.undone > 0 and button("Redo", review.revert, "redo") or nil
  block:buttons(buttons)
end

---@param block oar.Block
---@param chat oar.Chat
---@param turn oar.Turn
---@param is_last boolean Only the last turn can be taken up again.
function M.ending(block, chat, turn, is_last)
  local failure, changed = turn.failure, turn.changes and turn.changes.files > 0
  if failure or changed then
    block:line()
  end
  if failure then
    local paused = turn.status == "paused"
    block:text((paused and "‖ " or "✗ ") .. failure.message, paused and "OarWarning" or "OarError")
    if turn.resumesAt then
      block:text("It resumes at " .. format.clock(turn.resumesAt), "OarMuted")
      block:buttons({ chat:button("Do not resume", "oar/turn/stop") })
    elseif is_last and failure.resetsAt then
      block:text("Resets at " .. format.clock(failure.resetsAt), "OarMuted")
    end
    block:buttons(actions.buttons(is_last and failure.actions or nil))
  elseif ENDINGS[turn.status] then
    block:line({ "■ " .. ENDINGS[turn.status], "OarWarning" })
  end
  if changed then
    changes(block, chat, turn)
  end
  block:text(turn.usage and turn.usage.line, "OarMuted")
end

---@param block oar.Block
---@param todos oar.Todo[]
function M.todos(block, todos)
  if vim.iter(todos):any(function(todo)
    return todo.status ~= "completed"
  end) then
    block:line()
    for _, todo in ipairs(todos) do
      block:line(tools.ICONS[todo.status], { todo.text, todo.status ~= "running" and "OarMuted" or nil })
    end
  end
end

--- The one line that says what is going on.
---@param block oar.Block
---@param chat oar.Chat
function M.activity(block, chat)
  local turn = chat.state:last_turn()
  if not server.client then
    return
  elseif chat.state.conversation.state == "needsYou" then
    block:line()
    block:line(
      { "◆ Waiting for you", "OarWarning" },
      { " · " .. (keys.live_hint("answer", "answers") or ":Oar answer"), "OarMuted" }
    )
  elseif turn and State.is_live(turn) then
    local doing = turn.activity or (turn.origin == "compact" and "Compacting" or "Working")
    local quiet = turn.quietSince and "silent for " .. format.span(turn.quietSince)
    local notes = format.join({ format.span(turn.startedAt), quiet, keys.live_hint("stop", "stops") })
    block:line()
    block:line(
      { SPINNER[math.floor(vim.uv.now() / 250) % 4 + 1] .. doing, "OarBusy" },
      { " · " .. notes, "OarMuted" }
    )
  end
end

--- Background work and waiting messages.
---@param block oar.Block
---@param chat oar.Chat
function M.waiting(block, chat)
  local running = #vim.tbl_filter(function(task)
    return task.status == "running"
  end, chat.state:task_list())
  local queued, held = chat.state:with_status("queued"), chat.state.conversation.queueHeld
  if running > 0 then
    block:line()
    block:line(
      tools.ICONS.running,
      format.count(running, "background task") .. " ",
      Block.button(command_button("tasks", "Tasks"))
    )
  end
  if #queued > 0 then
    block:line()
    block:line({ held and "Queue, on hold" or "Queue", held and "OarWarning" or "OarMuted" })
    for index, item in ipairs(queued) do
      block:line({ index .. ". ", "OarMuted" }, format.fit(item.text, block.width - 4))
    end
    local edit = command_button("queue", "Edit the queue")
    block:buttons(held and { chat:button("Resume", "oar/queue/resume"), edit } or { edit })
  end
end

--- What to know before sending.
---@param block oar.Block
---@param chat oar.Chat?
function M.warnings(block, chat)
  for _, banner in ipairs(chat and chat.banners or {}) do
    block:line()
    block:line({ "▲ ", "OarWarning" }, banner.text)
    block:buttons(actions.buttons(banner.actions))
  end
  if server.problem then
    block:line()
    block:text("✗ " .. server.problem, "OarError")
    block:buttons({ command_button("restart", "Restart the server") })
  elseif chat and chat.refusal then
    block:line()
    block:text("Not sent: " .. chat.refusal.message, "OarError")
    block:buttons(actions.buttons(chat.refusal.actions))
  end
end

return M
