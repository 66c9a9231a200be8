--- Finding, naming, copying and removing conversations.
local async = require("oar.async")
local chats = require("oar.chat")
local format = require("oar.ui.format")
local locate = require("oar.locate")
local panel = require("oar.panel")
local prompt = require("oar.ui.prompt")
local server = require("oar.server")

local M = {}

---@async
---@param scope string "" for this project's, "all" or "archived".
function M.pick(scope)
  if not vim.list_contains({ "", "all", "archived" }, scope) then
    async.refuse("`:Oar history` takes all or archived.")
  end
  local params = { folder = scope == "" and locate.root() or nil, archived = scope == "archived" }
  local listed, more, choice = {}, { title = "Older…" }, nil
  repeat
    local page = server.request("oar/conversation/list", params)
    params.cursor = page.nextCursor
    vim.list_extend(listed, page.conversations)
    if #listed == 0 then
      async.refuse("There are no conversations here yet.")
    end
    choice = prompt.select(
      "Conversations",
      vim.list_extend(vim.list_slice(listed), { params.cursor and more }),
      function(each)
        if each == more then
          return each.title
        end
        local state = format.STATES[each.state]
        local folder = each.folderMissing and "folder missing" or scope ~= "" and vim.fs.basename(each.folder)
        local age = format.span(each.updatedAt) .. " ago"
        return state.icon
          .. " "
          .. format.join({ format.fit(each.title, 50), state.label, each.providerName, folder, age })
      end
    )
  until choice ~= more
  if choice then
    chats.open(choice.id)
    panel.compose()
  end
end

---@async
---@param query string
function M.search(query)
  query = query ~= "" and query or prompt.input("Search all conversations") or ""
  if query == "" then
    return
  end
  local hits = server.request("oar/conversation/search", { query = query }).hits
  if #hits == 0 then
    async.refuse("No conversation holds “" .. query .. "”.")
  end
  local hit = prompt.select("Search: " .. query, hits, function(each)
    return format.fit(each.title, 30) .. ": " .. each.snippet
  end)
  if hit then
    local chat = chats.open(hit.conversationId)
    local item = chat:load_item(hit.itemId)
    async.before_opening(hit.title)
    panel.show()
    require("oar.panel.transcript").reveal(item and item.parentId or hit.itemId)
    if item and item.parentId then
      require("oar.pages.tasks").subagent(chat, item.parentId)
    end
  end
end

---@async
---@param title string
function M.rename(title)
  local chat = chats.get()
  title = title ~= "" and title or prompt.input("Title", chat.state.conversation.title) or ""
  if title ~= "" then
    chat:request("oar/conversation/update", { title = title })
  end
end

---@async
function M.archive()
  local chat = chats.get()
  local archived = not chat.state.conversation.archived
  chat:request("oar/conversation/update", { archived = archived })
  prompt.notify(archived and "Archived. `:Oar history archived` finds it." or "No longer archived")
end

---@async
function M.delete()
  local chat = chats.get()
  if
    prompt.confirm(
      ("Delete “%s”? This cannot be undone."):format(chat.state.conversation.title),
      "Delete"
    )
  then
    chat:request("oar/conversation/delete")
  end
end

--- Writes the conversation to a new file, as JSON if its name ends so.
---@async
---@param target string A path, or just "markdown" or "json".
function M.export(target)
  local chat, path = chats.get(), target
  local function export()
    local kind = (path == "json" or vim.endswith(path, ".json")) and "json" or "markdown"
    return chat:request("oar/conversation/export", { format = kind })
  end
  if vim.list_contains({ "", "markdown", "json" }, target) then
    path = prompt.input("Export to", export().fileName, "file") or ""
  end
  if path == "" then
    return
  end
  path = vim.fs.abspath(vim.fs.normalize(path))
  if vim.uv.fs_stat(path) and not prompt.confirm(path .. " exists.", "Replace it") then
    return
  end
  local text = export().text
  local file, failure = io.open(path, "wb")
  if file then
    local unwritten = select(2, file:write(text))
    failure = select(2, file:close()) or unwritten
  end
  if failure then
    async.refuse("The export could not be written: " .. failure)
  end
  prompt.notify("Exported to " .. vim.fn.fnamemodify(path, ":~:."))
end

return M
