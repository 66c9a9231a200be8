--- Asking and telling the user. A question that is dismissed gives nil.
local async = require("oar.async")
local focus = require("oar.ui.focus")
local format = require("oar.ui.format")

local M = {}

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify(message, level, { title = "oar" })
end

--- Yanks, to the clipboard too where there is one.
---@param text string
---@param message string
function M.copy(text, message)
  vim.fn.setreg('"', text)
  if vim.fn.has("clipboard") == 1 then
    vim.fn.setreg("+", text)
  end
  M.notify(message)
end

---@async
---@param start fun(resume: fun(answer: any))
---@return any
local function ask(start)
  local answer = async.await(start)
  focus.regain()
  return answer
end

---@async
---@generic T
---@param title string
---@param items T[]
---@param label fun(item: T): string
---@return T?
function M.select(title, items, label)
  return ask(function(resume)
    vim.ui.select(items, {
      prompt = format.one_line(title),
      kind = "oar",
      format_item = function(item)
        return format.one_line(label(item))
      end,
    }, resume)
  end)
end

---@async
---@param title string
---@param default? string
---@param completion? string
---@return string?
function M.input(title, default, completion)
  return ask(function(resume)
    local text = default and format.one_line(default)
    vim.ui.input({ prompt = format.one_line(title) .. ": ", default = text, completion = completion }, resume)
  end)
end

--- Reads a line that is neither shown nor kept in the input history. Nothing typed gives nil.
---@param title string
---@return string?
function M.secret(title)
  local ok, text = pcall(vim.fn.inputsecret, format.one_line(title) .. ": ")
  vim.api.nvim_echo({}, false, {})
  return ok and text ~= "" and text or nil
end

--- Shows a message whole, which a picker's title would not. The cursor starts on the first button.
---@async
---@param title string
---@param message string
---@param labels string[]
---@return integer? index
function M.dialog(title, message, labels)
  local page
  local was_typing = vim.fn.mode() == "i" and vim.b.oar
  local index = ask(function(resume)
    page = require("oar.ui.page").open({
      title = title,
      width = 64,
      over = true,
      on_close = resume,
      draw = function(block)
        block:line()
        block:text(message)
        block:line()
        local buttons = {}
        for number, label in ipairs(labels) do
          buttons[number] = {
            label,
            run = function()
              resume(number)
            end,
          }
        end
        block:buttons(buttons)
      end,
    })
  end)
  page:close()
  if was_typing and vim.bo.modifiable then
    vim.cmd.startinsert({ bang = true })
  end
  return index
end

---@async
---@param message string
---@param verb string
---@return boolean
function M.confirm(message, verb)
  return M.dialog("Confirm", message, { "Cancel", verb }) == 2
end

return M
