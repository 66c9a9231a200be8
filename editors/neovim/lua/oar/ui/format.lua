--- Numbers, times and other people's text, made fit to show.
local M = {}

---@type table<string, { icon: string, label: string?, group: string }>
M.STATES = {
  idle = { icon = " ", group = "OarMuted" },
  running = { icon = "◐", label = "working", group = "OarBusy" },
  needsYou = { icon = "◆", label = "needs you", group = "OarWarning" },
  paused = { icon = "‖", label = "paused", group = "OarWarning" },
  failed = { icon = "✗", label = "failed", group = "OarError" },
  unread = { icon = "●", label = "unread", group = "OarOk" },
}

--- A program's output without its colours, and with only the last state of each progress line. Not for
--- commands and diffs, of which every character must show.
---@param text string
---@return string
function M.plain(text)
  text = text:gsub("\27%[[0-?]*[ -/]*[@-~]", ""):gsub("\r+\n", "\n")
  return text:find("\r") and text:gsub("%f[^\n%z][^\n]*\r([^\n])", "%1") or text
end

---@param text string
---@return string[]
function M.lines(text)
  if text:find("[%z\r]") then
    text = text:gsub("\r\n", "\n"):gsub("%z", "␀")
  end
  local lines = {}
  for line in (text .. "\n"):gmatch("([^\n]*)\n") do
    lines[#lines + 1] = line
  end
  return lines
end

---@param text string
---@return string
function M.one_line(text)
  return (text:gsub("[%z\1-\31\127]+", " "))
end

--- One line of at most `width` cells.
---@param text string
---@param width integer
---@return string
function M.fit(text, width)
  text = M.one_line(text)
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  for count = width - 1, 1, -1 do
    local start = vim.fn.strcharpart(text, 0, count)
    if vim.api.nvim_strwidth(start) < width then
      return start .. "…"
    end
  end
  return "…"
end

--- One line of exactly `width` cells.
---@param text string
---@param width integer
---@return string
function M.pad(text, width)
  text = M.fit(text, width)
  return text .. (" "):rep(width - vim.api.nvim_strwidth(text))
end

--- Joins the parts that are there.
---@param parts table<integer, string|false|nil>
---@return string
function M.join(parts)
  local present = {}
  for index = 1, table.maxn(parts) do
    if parts[index] and parts[index] ~= "" then
      table.insert(present, parts[index])
    end
  end
  return table.concat(present, " · ")
end

---@param number integer
---@param noun string
---@return string
function M.count(number, noun)
  return ("%d %s%s"):format(number, noun, number == 1 and "" or "s")
end

---@param patch string
---@return integer added
---@return integer removed
function M.changed_lines(patch)
  patch = "\n" .. patch
  return select(2, patch:gsub("\n%+", "")), (select(2, patch:gsub("\n%-", "")))
end

---@param number integer
---@return string
function M.tokens(number)
  if number < 1000 then
    return tostring(number)
  end
  local scaled = number < 1e6 and ("%.1fK"):format(number / 1e3) or ("%.1fM"):format(number / 1e6)
  return (scaled:gsub("%.0", ""))
end

--- How far a time is from now, either way.
---@param time integer Milliseconds since the epoch.
---@return string
function M.span(time)
  local seconds = math.floor(math.abs(os.time() - math.floor(time / 1000)))
  if seconds < 60 then
    return seconds .. "s"
  elseif seconds < 3600 then
    return math.floor(seconds / 60) .. "m"
  end
  return seconds < 86400 and math.floor(seconds / 3600) .. "h" or math.floor(seconds / 86400) .. "d"
end

---@param time integer Milliseconds since the epoch.
---@return string
function M.clock(time)
  local seconds = math.floor(time / 1000)
  return tostring(os.date(os.date("%F", seconds) == os.date("%F") and "%H:%M" or "%d %b %H:%M", seconds))
end

---@param attachment oar.Attachment
---@return string
function M.attachment(attachment)
  local first, last = attachment.startLine, attachment.endLine
  local lines = (first and ":" .. first or "") .. (last and last ~= first and "-" .. last or "")
  return attachment.name or (vim.fs.basename(attachment.path) or attachment.kind or "file") .. lines
end

return M
