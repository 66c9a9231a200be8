--- The buffer in which a message is written.
local async = require("oar.async")
local bus = require("oar.bus")
local chats = require("oar.chat")
local completion = require("oar.panel.completion")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local server = require("oar.server")
local window = require("oar.ui.window")

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("oar.composer")
local HEIGHT = { least = 3, most = 12 }

local M = {}

---@type integer?
local buf

---@type oar.Mention[]
local mentions = {}

--- The text of a buffer that has been unloaded, for the one that takes its place.
local kept = ""

---@return boolean
local function exists()
  return buf ~= nil and api.nvim_buf_is_loaded(buf)
end

---@return string
local function typed()
  return exists() and window.text(assert(buf)) or kept
end

---@param text string
local function set_text(text)
  kept = text
  if buf and exists() then
    window.fill(buf, text)
  end
end

--- Shows what will go with the message under its text, and fits the window to both.
local function decorate()
  if not (buf and exists()) then
    return
  end
  local text, lines = typed(), {}
  for _, attachment in ipairs(chats.current and chats.current.attachments or {}) do
    table.insert(lines, { { "+ " .. format.one_line(format.attachment(attachment)), "OarLiteral" } })
  end
  for _, mention in ipairs(mentions) do
    if text:find(mention.token, 1, true) then
      local label = format.one_line(format.join({ mention.label, mention.problem }))
      table.insert(
        lines,
        { mention.problem and { "✗ " .. label, "OarWarning" } or { "+ " .. label, "OarLiteral" } }
      )
    end
  end
  local hint = text == ""
    and format.join({ keys.hint("send_insert", "sends"), keys.live_hint("help", "lists the keys") })
  api.nvim_buf_clear_namespace(buf, NAMESPACE, 0, -1)
  api.nvim_buf_set_extmark(buf, NAMESPACE, api.nvim_buf_line_count(buf) - 1, 0, {
    virt_lines = lines,
    virt_text = hint and { { hint, "OarMuted" } } or nil,
    virt_text_pos = "overlay",
  })
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local height = api.nvim_win_text_height(win, {}).all
    local fitted = math.max(HEIGHT.least, math.min(height, HEIGHT.most, math.floor(vim.o.lines / 3)))
    -- Only a change of need resizes it, so that a height that the user has set stays.
    if vim.w[win].oar_height ~= fitted then
      vim.w[win].oar_height = fitted
      api.nvim_win_set_height(win, fitted + 1)
      api.nvim_win_call(win, function()
        vim.fn.winrestview(height <= fitted and { topline = 1, skipcol = 0 } or vim.empty_dict())
      end)
    end
  end
end

---@async
---@param chat oar.Chat
local function store(chat)
  local text = chat.draft
  if text ~= chat.saved then
    chat.saved = text
    if not server.peek("oar/composer/saveDraft", chat:params({ text = text })) then
      chat.saved = nil
    end
  end
end

--- Makes what the composer holds the chat's draft.
---@param chat oar.Chat?
local function save_draft(chat)
  if chat then
    chat.draft = typed()
    async.run(store, chat)
  end
end

--- Holds Neovim up while a new server stores a draft that would otherwise go with it.
---@param chat oar.Chat
local function rescue_draft(chat)
  local done = false
  async.run(function()
    server.try("oar/composer/saveDraft", chat:params({ text = chat.draft }))
    done = true
  end)
  vim.wait(5000, function()
    return done
  end, 10)
end

local settle = async.coalesce(300, function()
  local chat, text = chats.current, typed()
  save_draft(chat)
  local found = chat and text:find("@") and server.peek("oar/composer/mentions", chat:params({ text = text }))
  mentions = found and found.mentions or {}
  decorate()
end)

--- The message that last went unanswered. Sent again, it keeps its id, so it cannot arrive twice.
---@type { key: string, id: string }?
local unsure

---@alias oar.Message { text: string, attachments: oar.Attachment[]?, delivery: string? }

---@async
---@param chat oar.Chat
---@param message oar.Message
local function deliver(chat, message)
  if not require("oar.actions").ask_trust(chat.state.conversation.folder) then
    async.refuse("", "declined")
  end
  require("oar.editor.buffers").publish()
  local key = chat.id .. message.text .. #(message.attachments or {})
  local id = unsure and unsure.key == key and unsure.id
    or vim.text.hexencode(assert(vim.uv.random(16))):lower()
  local _, refusal =
    server.try("oar/turn/send", chat:params(vim.tbl_extend("force", message, { messageId = id })))
  unsure = refusal and refusal.code == "serverDown" and { key = key, id = id } or nil
  if refusal then
    error(refusal)
  end
end

--- Sends a message, or raises the refusal.
---@async
---@param chat oar.Chat
---@param message oar.Message
function M.submit(chat, message)
  chat.in_order(function()
    deliver(chat, message)
  end)
  require("oar.panel.transcript").follow()
end

--- Takes a message out of its chat's draft. What has been typed in the meantime stays, with the cursor in its place.
---@param chat oar.Chat
---@param text string
local function remove_sent(chat, text)
  local shown = chats.current == chat
  local whole = shown and typed() or chat.draft
  local from = whole:find(text, 1, true)
  chat.draft = from and whole:sub(1, from - 1) .. whole:sub(from + #text) or whole
  if from and shown and exists() then
    local start, stop =
      vim.split(whole:sub(1, from - 1), "\n"), vim.split(whole:sub(1, from + #text - 1), "\n")
    api.nvim_buf_set_text(assert(buf), #start - 1, #start[#start], #stop - 1, #stop[#stop], {})
  elseif shown then
    kept = chat.draft
  end
  chat.saved = nil -- A save may have crossed with the send.
  async.run(store, chat)
end

local sending = false

--- Sends the draft. It leaves the buffer only once the server has stored it.
---@async
---@param delivery? "queue"
function M.send(delivery)
  local text = typed()
  if vim.fn.pumvisible() == 1 and vim.fn.mode() == "i" then
    vim.fn.complete(vim.fn.col("."), {})
  end
  local chat = chats.get()
  local attachments = vim.list_slice(chat.attachments)
  if sending or not (text:find("%S") or attachments[1]) then
    return
  end
  sending, chat.refusal = true, nil
  local ok, refusal = pcall(M.submit, chat, { text = text, attachments = attachments, delivery = delivery })
  sending = false
  if ok then
    chat.attachments = vim.tbl_filter(function(each)
      return not vim.list_contains(attachments, each)
    end, chat.attachments)
    remove_sent(chat, text)
  elseif type(refusal) ~= "table" then
    error(refusal)
  elseif refusal.code ~= "declined" and refusal.code ~= "serverDown" then
    chat.refusal = refusal
  end
  require("oar.panel.transcript").follow()
  bus.emit("redraw")
end

---@async
local function detach()
  local chat = chats.get()
  local attachment = chat.attachments[2]
      and require("oar.ui.prompt").select("Remove", chat.attachments, format.attachment)
    or (not chat.attachments[2] and chat.attachments[1])
  chat.attachments = vim.tbl_filter(function(each)
    return each ~= attachment
  end, chat.attachments)
  decorate()
end

---@return integer
function M.buffer()
  if buf and exists() then
    return buf
  end
  buf = window.buffer("oar-composer", "composer")
  window.fill(buf, kept)
  vim.bo[buf].textwidth, vim.bo[buf].expandtab = 0, true
  completion.attach(buf)
  local function queue()
    M.send("queue")
  end
  local function to_buttons()
    local transcript = require("oar.panel.transcript")
    require("oar.panel").show()
    api.nvim_set_current_win(assert(transcript.win()))
    require("oar.ui.buttons").jump(transcript.canvas(), -1)
  end
  local own = {
    { "send", "Send, or steer the running turn", M.send },
    { "send_insert", "The same, also in Insert mode", M.send, mode = { "n", "i" } },
    { "queue", "Queue, to send after the running turn", queue },
    { "detach", "Remove an attachment", detach },
    { "previous_button", "Go to the transcript's last button", to_buttons },
  }
  keys.bind(buf, vim.list_extend(own, require("oar.panel").keys()))
  api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "TextChangedP" }, {
    buffer = buf,
    callback = function()
      decorate()
      settle()
    end,
  })
  api.nvim_create_autocmd("ModeChanged", { buffer = buf, callback = async.later(decorate) })
  api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      kept = typed()
      save_draft(chats.current)
    end,
  })
  api.nvim_create_autocmd("BufReadCmd", {
    buffer = buf,
    callback = function(event)
      window.fill(event.buf, kept)
    end,
  })
  return buf
end

bus.on("redraw", decorate)

bus.on("server", settle)

---@param old oar.Chat?
bus.on("chat", function(old)
  local chat, begun = chats.current, typed()
  save_draft(old)
  mentions = {}
  if old then
    set_text(chat and chat.draft or "")
  elseif chat and chat.draft ~= "" then
    -- The user may have begun to type while the server was starting.
    set_text(begun == "" and chat.draft or chat.draft .. "\n" .. begun)
  end
  decorate()
  settle()
end)

api.nvim_create_autocmd({ "ExitPre", "FocusLost" }, {
  group = api.nvim_create_augroup("oar.composer", {}),
  callback = function()
    save_draft(chats.current)
  end,
})

api.nvim_create_autocmd("VimLeavePre", {
  group = "oar.composer",
  callback = function()
    local chat = chats.current
    if chat and not server.client and chat.draft ~= chat.saved and chat.draft:find("%S") then
      rescue_draft(chat)
    end
  end,
})

return M
