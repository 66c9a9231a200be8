--- The composer's pickers: provider, model, mode, and whatever else the server describes.
local async = require("oar.async")
local bars = require("oar.panel.bars")
local chats = require("oar.chat")
local format = require("oar.ui.format")
local prompt = require("oar.ui.prompt")

local M = {}

local TYPED = { id = "", label = "Something else…" }

---@param id string
---@return oar.Picker?
function M.find(id)
  return vim.iter(chats.current and chats.current.pickers or {}):find(function(picker)
    return picker.id == id
  end)
end

---@async
---@param picker oar.Picker
---@return string?
local function ask(picker)
  local choices = vim.list_extend(vim.list_slice(picker.choices), { picker.freeText and TYPED or nil })
  local choice = choices[1] == TYPED and TYPED
    or prompt.select(picker.label, choices, function(each)
      return (each ~= TYPED and each.id == picker.value and "● " or "  ")
        .. format.join({ each.label, each.description })
    end)
  if choice == TYPED then
    return prompt.input(picker.label, picker.value)
  end
  return choice and choice.id
end

--- Sets a picker, asking for whatever is not given.
---@async
---@param id? string
---@param value? string
function M.set(id, value)
  local chat = chats.get()
  chat:describe()
  local picker
  if id then
    picker = M.find(id) or async.refuse(("This chat has no %s to pick."):format(id))
  else
    picker = prompt.select("Change", chat.pickers, function(each)
      return each.label .. ": " .. bars.picked(each)
    end)
  end
  value = picker and (value ~= "" and value or ask(picker))
  if picker and value then
    chat:request("oar/conversation/update", { picks = { [picker.id] = value } })
  end
end

return M
