--- Reviewing a turn's changes: a tab page with the file before the turn, the file itself, and its hunks in the
--- quickfix list.
local async = require("oar.async")
local bus = require("oar.bus")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local prompt = require("oar.ui.prompt")
local window = require("oar.ui.window")

local api = vim.api

local M = {}

---@class oar.Review
---@field chat oar.Chat
---@field turn_id string
---@field list integer The quickfix list's id.
---@field rows { file: oar.FileChange, hunk: oar.Hunk?, buf: integer, line: integer }[] One for each of its entries.
---@field before integer The window on the left.
---@field after integer The window on the right.
---@field shown? integer The buffer that the left side belongs to.

---@type oar.Review?
local open

---@return oar.Review?
local function here()
  local alive = open and api.nvim_win_is_valid(open.after) and api.nvim_win_is_valid(open.before)
  return open and alive and api.nvim_win_get_tabpage(open.after) == api.nvim_get_current_tabpage() and open
    or nil
end

---@param file oar.FileChange
---@param hunk oar.Hunk?
---@return string
local function describe(file, hunk)
  local patch = hunk and "\n" .. hunk.patch or ""
  return format.one_line(format.join({
    (hunk or file).undone and "undone",
    file.doubtful and "perhaps not the agent's",
    file.skipped and "cannot be undone: " .. file.skipped,
    (file.change ~= "modified" or not hunk) and file.change,
    file.binary and "binary",
    hunk and ("+%d -%d"):format(format.changed_lines(hunk.patch)),
    vim.trim(patch:match("\n%+([^\n]*%S)") or patch:match("\n%-([^\n]*%S)") or ""),
  }))
end

---@async
---@param review oar.Review
local function fill_list(review)
  local files = review.chat:request("oar/turn/changes", { turnId = review.turn_id }).files
  local rows, entries = {}, {}
  for _, file in ipairs(files) do
    local buf, shift = vim.fn.bufadd(vim.fs.joinpath(review.chat.state.conversation.folder, file.path)), 0
    for index = 1, math.max(#file.hunks, 1) do
      local hunk = file.hunks[index]
      local line = math.max(hunk and hunk.line + shift or 1, 1)
      table.insert(rows, { file = file, hunk = hunk, buf = buf, line = line })
      table.insert(entries, { bufnr = buf, lnum = line, text = describe(file, hunk) })
      if hunk and hunk.undone then
        local added, removed = format.changed_lines(hunk.patch)
        shift = shift + removed - added
      end
    end
  end
  review.rows = rows
  local win = vim.fn.getqflist({ winid = 0 }).winid
  local view = win ~= 0 and api.nvim_win_call(win, vim.fn.winsaveview)
  local index = math.min(math.max(vim.fn.getqflist({ id = review.list, idx = 0 }).idx, 1), #rows)
  vim.fn.setqflist({}, "r", { id = review.list, items = entries, idx = index })
  if view then
    api.nvim_win_call(win, function()
      vim.fn.winrestview(view)
    end)
  end
end

--- Undoes or redoes a turn, or a part of it.
---@async
---@param chat oar.Chat
---@param turn_id string
---@param verb "undo"|"redo"
---@param part? { paths: string[]?, hunks: string[]? }
function M.revert(chat, turn_id, verb, part)
  local buffers = require("oar.editor.buffers")
  buffers.publish()
  local result = chat:request("oar/turn/" .. verb, vim.tbl_extend("force", part or {}, { turnId = turn_id }))
  buffers.reload()
  local review = here()
  if review and review.turn_id == turn_id then
    fill_list(review)
    api.nvim_win_call(review.after, function()
      if not vim.bo.modified and not vim.uv.fs_stat(api.nvim_buf_get_name(0)) then
        vim.cmd("silent edit")
      end
      vim.cmd.diffupdate()
    end)
  end
  local done = (verb == "undo" and "Undone in " or "Redone in ") .. format.count(#result.restored, "file")
  if #result.conflicts > 0 then
    async.refuse(("%s. Changed since, and left alone: %s"):format(done, table.concat(result.conflicts, ", ")))
  end
  prompt.notify(done)
end

--- The entry under the cursor in the list, or the hunk nearest to the cursor in the file.
---@param review oar.Review
---@return { file: oar.FileChange, hunk: oar.Hunk? }?
local function row_at_cursor(review)
  if vim.bo.buftype == "quickfix" then
    return vim.fn.getqflist({ id = 0 }).id == review.list and review.rows[vim.fn.line(".")] or nil
  end
  local line, nearest = api.nvim_win_get_cursor(review.after)[1], nil
  for _, row in ipairs(review.rows) do
    if row.buf == api.nvim_win_get_buf(review.after) and (not nearest or row.line <= line) then
      nearest = row
    end
  end
  return nearest
end

--- The turn under the cursor in the transcript if it changed something, or else the last that did.
---@param chat oar.Chat
---@return string
function M.wanted_turn(chat)
  local turns = chat.state:turn_list()
  turns[#turns + 1] = chat.state.turns[require("oar.panel.transcript").turn_at_cursor() or ""]
  local turn = vim.iter(turns):rfind(function(each)
    return each.changes and each.changes.files > 0
  end)
  return turn and turn.id or async.refuse("No turn here has changed a file.")
end

--- `:Oar undo` and `:Oar redo`. In a review the default scope is the hunk, and elsewhere it is the turn.
---@async
---@param verb "undo"|"redo"
---@param scope string
function M.revert_at_cursor(verb, scope)
  local review = here()
  scope = scope ~= "" and scope or review and "hunk" or "turn"
  if scope == "turn" then
    local chat = review and review.chat or require("oar.chat").get()
    return M.revert(chat, review and review.turn_id or M.wanted_turn(chat), verb)
  elseif scope ~= "hunk" and scope ~= "file" then
    async.refuse(("`:Oar %s` takes hunk, file or turn."):format(verb))
  end
  local row = review and row_at_cursor(review) or async.refuse("Go to a change in `:Oar review` first.")
  assert(review)
  local part = scope == "hunk" and row.hunk and { hunks = { row.hunk.id } } or { paths = { row.file.path } }
  M.revert(review.chat, review.turn_id, verb, part)
end

--- Closes the review's tab page, wherever it is.
local function close()
  if open and api.nvim_win_is_valid(open.before) then
    local tab = api.nvim_win_get_tabpage(open.before)
    api.nvim_win_call(open.before, function()
      vim.cmd("diffoff!")
    end)
    if #api.nvim_list_tabpages() > 1 then
      vim.cmd(api.nvim_tabpage_get_number(tab) .. "tabclose")
    else
      vim.cmd.cclose()
      window.close(open.before)
    end
  end
end

---@param buf integer
---@return fun() unbind
local function bind(buf)
  local list = { { "close", "Close the review", close } }
  for _, verb in ipairs({ "undo", "redo" }) do
    for _, scope in ipairs({ "hunk", "file", "turn" }) do
      table.insert(list, {
        verb .. "_" .. scope,
        verb:gsub("^%l", string.upper) .. " the " .. scope,
        function()
          M.revert_at_cursor(verb, scope)
        end,
      })
    end
  end
  return keys.bind(buf, list)
end

---@type fun()?
local unbind_list

--- The quickfix buffer is shared with every other list and tab page, so it has our keys only while it shows ours.
local function bind_list()
  local review, shown = here(), vim.fn.getqflist({ id = 0, qfbufnr = 0 })
  local ours = review and shown.id == review.list and shown.qfbufnr ~= 0
  if unbind_list then
    unbind_list()
  end
  unbind_list = ours and bind(shown.qfbufnr) or nil
end

--- Shows, on the left, how the file on the right was before the turn.
---@async
local function show_before()
  local review = here()
  local buf = review and api.nvim_win_get_buf(review.after)
  if not (review and buf) or review.shown == buf then
    return
  end
  review.shown = buf
  local row = vim.iter(review.rows):find(function(each)
    return each.buf == buf
  end)
  local comparable = row and not row.file.binary and not row.file.skipped
  local text = comparable
    and review.chat:request("oar/turn/versions", { turnId = review.turn_id, path = row.file.path }).before
  if here() ~= review or review.shown ~= buf then
    return
  end
  local left = api.nvim_win_get_buf(review.before)
  local lines = vim.split(
    (text or ""):gsub("^\239\187\191", ""):gsub("\r?\n$", ""),
    vim.bo[buf].fileformat == "dos" and "\r?\n" or "\n"
  )
  vim.cmd("diffoff!")
  vim.bo[left].modifiable = true
  api.nvim_buf_set_lines(left, 0, -1, true, lines)
  vim.bo[left].modifiable, vim.bo[left].syntax = false, vim.bo[buf].filetype
  for _, win in ipairs(comparable and { review.before, review.after } or {}) do
    api.nvim_win_call(win, vim.cmd.diffthis)
  end
  api.nvim_win_call(review.after, function()
    vim.cmd("normal! zz")
  end)
end

---@async
---@param chat oar.Chat
---@param turn_id string
function M.open(chat, turn_id)
  local hints = format.join({
    keys.hint("undo_hunk", "undo"),
    keys.hint("redo_hunk", "redo"),
    keys.hint("close", "close"),
    keys.hint("help", "keys"),
  })
  vim.fn.setqflist({}, " ", { nr = "$", title = "oar: " .. hints })
  local review = {
    chat = chat,
    turn_id = turn_id,
    list = vim.fn.getqflist({ id = 0 }).id,
    rows = {},
    before = 0,
    after = 0,
  }
  fill_list(review)
  if #review.rows == 0 then
    async.refuse("This turn's changes are no longer kept.")
  end
  async.before_opening("Review")
  close()
  vim.cmd.stopinsert()
  vim.cmd.tabnew()
  vim.bo.bufhidden = "wipe"
  local left = window.buffer("oar-before", "before")
  vim.bo[left].bufhidden = "wipe"
  review.after = api.nvim_get_current_win()
  review.before = api.nvim_open_win(left, false, { split = "left" })
  vim.wo[review.before][0].winfixbuf = true
  open = review
  bind(left)
  vim.cmd("silent cfirst")
  vim.cmd.copen({ range = { math.min(math.max(#review.rows, 3), 8) }, mods = { split = "botright" } })
  bind_list()
  show_before()
end

local group = api.nvim_create_augroup("oar.review", {})
api.nvim_create_autocmd("BufWinEnter", { group = group, callback = async.later(show_before) })
api.nvim_create_autocmd({ "TabEnter", "WinClosed" }, { group = group, callback = async.later(bind_list) })
api.nvim_create_autocmd("FileType", { group = group, pattern = "qf", callback = async.later(bind_list) })

-- Another window may undo the same turn.
bus.on("event", function(event)
  local review = here()
  if review and event.turn and event.turn.id == review.turn_id then
    async.run(fill_list, review)
  end
end)

return M
