--- A shell's console or a tool's whole output, read a page at a time.
local async = require("oar.async")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local window = require("oar.ui.window")

local api = vim.api

local M = {}

---@param buf integer
---@param text string
local function append(buf, text)
  local last, following = api.nvim_buf_line_count(buf), {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    following[#following + 1] = api.nvim_win_get_cursor(win)[1] == last and win or nil
  end
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_text(buf, -1, -1, -1, -1, format.lines(format.plain(text)))
  vim.bo[buf].modifiable = false
  for _, win in ipairs(following) do
    api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(buf), 0 })
  end
end

--- It is a plain buffer rather than a terminal, which would obey the escapes in the output.
---@async
---@param chat oar.Chat
---@param title string
---@param method string
---@param params { itemId: string?, taskId: string? }
function M.open(chat, title, method, params)
  local buf = window.buffer("oar-console")
  vim.bo[buf].bufhidden, vim.bo[buf].undolevels, vim.bo[buf].modifiable = "wipe", -1, false
  local footer = format.join({ params.taskId and keys.hint("stop", "stop"), keys.hint("close", "close") })
  local win = window.float(buf, { title = title, footer = footer, height = 40, width = 120 })
  local function close()
    window.close(win)
  end
  local stop = params.taskId and { "stop", "Stop the task", chat:button("", "oar/task/stop", params).run }
  keys.bind(buf, { { "close", "Close", close }, stop or nil })

  local offset = 0
  while api.nvim_buf_is_loaded(buf) do
    local task = chat.state.tasks[params.taskId or ""]
    local page = chat:request(method, vim.tbl_extend("force", params, { offset = offset }))
    if api.nvim_buf_is_loaded(buf) and page.text ~= "" then
      append(buf, page.text)
    end
    if page.nextOffset >= page.totalBytes or page.nextOffset == offset then
      if not (task and task.status == "running") then
        return
      end
      async.sleep(400)
    end
    offset = page.nextOffset
  end
end

return M
