--- Manual folds in a buffer that is being written to. Computed folds would not do: they stand still while the user
--- is in Insert mode, in any window.
local api = vim.api

local M = {}

--- Runs `work` in each window that shows the buffer.
---@param buf integer
---@param work fun(win: integer)
function M.each_window(buf, work)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    if vim.wo[win].foldmethod == "manual" then
      api.nvim_win_call(win, function()
        work(win)
      end)
    end
  end
end

--- Folds lines of the current window.
---@param line integer
---@param height integer
---@param open boolean
function M.make(line, height, open)
  vim.cmd.fold({ range = { line, line + height - 1 } })
  if open then
    vim.cmd.foldopen({ range = { line } })
  end
end

--- Removes the current window's fold that starts at `line`, if there is one.
---@param line integer
---@return { height: integer, open: boolean }?
function M.remove(line)
  if vim.fn.foldlevel(line) == 0 then
    return nil
  end
  local view, open = vim.fn.winsaveview(), vim.fn.foldclosed(line) == -1
  local selecting = vim.fn.mode():find("[vV\22]")
  vim.cmd(("keepjumps normal! %s%dGzc"):format(selecting and "\27" or "", line))
  local height = vim.fn.foldclosedend(line) - line + 1
  vim.cmd(selecting and "normal! zdgv" or "normal! zd")
  vim.fn.winrestview(view)
  return { height = height, open = open }
end

--- `nvim_buf_set_lines`, except that a fold just below does not swallow the new lines.
---@param buf integer
---@param from integer
---@param to integer
---@param lines string[]
function M.set_lines(buf, from, to, lines)
  local below = {}
  if from == to then
    M.each_window(buf, function(win)
      below[win] = M.remove(to + 1)
    end)
  end
  api.nvim_buf_set_lines(buf, from, to, true, lines)
  for win, fold in pairs(below) do
    api.nvim_win_call(win, function()
      M.make(from + #lines + 1, fold.height, fold.open)
    end)
  end
end

return M
