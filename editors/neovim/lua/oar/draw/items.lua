--- What each kind of item looks like.
local actions = require("oar.actions")
local bus = require("oar.bus")
local format = require("oar.ui.format")
local prompt = require("oar.ui.prompt")
local tools = require("oar.draw.tools")
local window = require("oar.ui.window")

local M = {}

---@alias oar.ItemDrawer fun(block: oar.Block, chat: oar.Chat, item: oar.Item)

--- Only what the server has checked gets a button, and nothing is loaded until it is pressed.
---@type oar.ItemDrawer
local function media(block, _, item)
  for _, file in ipairs(item.media or {}) do
    block:line({ "▣ ", "OarMuted" }, {
      vim.fs.basename(file.path),
      "OarLink",
      run = function()
        actions.open(file.path)
      end,
    }, { " " .. file.mimeType, "OarMuted" })
  end
end

---@type table<string, oar.ItemDrawer>
local KINDS = { tool = tools.tool, subagent = tools.subagent, card = require("oar.draw.cards").draw }

function KINDS.user(block, chat, item)
  block.rail = "OarUser"
  block:line(
    { item.relayedFrom and "Another agent" or "You", "OarUser" },
    item.status == "sending" and { " · sending", "OarMuted" },
    item.status == "undelivered" and { " · not delivered", "OarWarning" }
  )
  block:text(item.text)
  for _, attachment in ipairs(item.attachments or {}) do
    local path = attachment.path and tools.resolve(chat, attachment.path)
    block:line({ "+ ", "OarMuted" }, {
      format.attachment(attachment),
      "OarMuted",
      run = path and function()
        if (attachment.mimeType or ""):find("^image/") then
          return actions.open(path)
        end
        window.edit(path, attachment.startLine)
      end,
    })
  end
end

function KINDS.reply(block, chat, item)
  block.streaming = item.status == "running"
  block:markdown(item.text)
  media(block, chat, item)
end

function KINDS.thought(block, _, item)
  local running = item.status == "running"
  local gist = not running and " · " .. vim.trim(item.text:sub(1, 400)):gsub("%*%*", "") or ""
  block:line({ running and "◐ Thinking" or format.fit("◇ Thought" .. gist, block.width), "OarMuted" })
  block:text(vim.trim(item.text), "OarMuted", "  ")
  block.streaming, block.fold = running, not running and "closed" or nil
end

function KINDS.image(block, chat, item)
  if item.status == "running" then
    block:line(tools.ICONS.running, { "Drawing", "OarMuted" })
  end
  block:text(item.text)
  media(block, chat, item)
  local picture = item.media and item.media[1]
  if not picture then
    return
  end
  local function edit()
    table.insert(chat.attachments, { kind = "file", path = picture.path })
    bus.emit("redraw")
    require("oar.panel").compose()
  end
  local function save()
    local path = prompt.input("Save as", vim.fs.basename(picture.path), "file")
    if path then
      local saved =
        chat:request("oar/item/saveImage", { itemId = item.id, path = path ~= "" and path or nil })
      prompt.notify("Saved " .. vim.fn.fnamemodify(saved.path, ":~:."))
    end
  end
  block:buttons({ { "Edit this image", run = edit }, { "Save to folder", run = save } })
end

function KINDS.notice(block, _, item)
  if item.notice == "compaction" then
    block:line({ ("─"):rep(block.width - 1), "OarTrack" })
    block:text(item.text, "OarMuted")
    if item.summary then
      block:line({ "◇ Summary", "OarMuted" })
      block.fold, block.fold_row = "closed", #block.lines
      block:markdown(item.summary)
    end
  else
    block:text(item.text, item.notice == "warning" and "OarWarning" or "OarMuted")
  end
end

---@param chat oar.Chat
---@param item oar.Item
---@return oar.Entry
function M.entry(chat, item)
  return {
    key = item.id,
    source = item,
    draw = function(block, latest)
      (KINDS[latest.kind] or KINDS.notice)(block, chat, latest)
      block:buttons(actions.buttons(latest.actions))
    end,
  }
end

---@param block oar.Block
local function blank(block)
  block:line()
end

--- The empty line above the entry with this key.
---@param key string
---@return oar.Entry
function M.gap(key)
  return { key = "gap:" .. key, source = true, draw = blank }
end

local STEPS = { tool = true, thought = true, subagent = true }

--- Whether two items follow each other with no empty line.
---@param before oar.Item
---@param item oar.Item
---@return boolean
function M.adjoin(before, item)
  local function is_step(each)
    return STEPS[each.kind] or (each.card and each.card.type == "approval" and each.status == "answered")
  end
  return is_step(before) and is_step(item) or false
end

return M
