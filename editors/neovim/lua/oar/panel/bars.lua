--- The window bars. Every text goes through `fill`, which leaves no `%` item in it.
local format = require("oar.ui.format")

local M = {}

---@param text string
---@param group string
---@return string
local function fill(text, group)
  return "%#" .. group .. "#" .. format.one_line(text):gsub("%%", "%%%%") .. "%*"
end

---@param chat oar.Chat?
---@param width integer
---@return string
function M.transcript(chat, width)
  local conversation = chat and chat.state.conversation
  if not conversation then
    return fill("  oar", "OarTitle")
  end
  local aside = conversation.archived and "archived" or format.fit(vim.fs.basename(conversation.folder), 16)
  local title = format.fit(conversation.title, math.max(width - vim.api.nvim_strwidth(aside) - 5, 8))
  return fill("  " .. title, "OarTitle") .. "%=" .. fill(aside .. " ", "OarMuted")
end

---@param picker oar.Picker
---@return string
function M.picked(picker)
  local choice = vim.iter(picker.choices):find(function(each)
    return each.id == picker.value
  end)
  return choice and choice.label or picker.value
end

--- Provider, model, mode and the other picks, then the context gauge and what sending will do.
---@param chat oar.Chat?
---@param width integer
---@return string
function M.composer(chat, width)
  if not chat then
    return " "
  end
  local conversation = chat.state.conversation
  local context, action = conversation.context, conversation.sendAction:gsub("^%l", string.upper)
  local share = context and context.limit and context.used / context.limit
  local gauge = share and ("%.0f%%"):format(share * 100)
    or context and format.tokens(context.used) .. " tok"
    or ""

  local picks, others = { provider = conversation.providerName }, {}
  for _, picker in ipairs(chat.pickers) do
    if picker.id == "model" or picker.id == "mode" then
      picks[picker.id] = M.picked(picker)
    elseif picker.id ~= "provider" and picker.value ~= "" then
      table.insert(others, M.picked(picker))
    end
  end
  -- When space is short, the other picks go first and then the model shrinks, from any aside in brackets.
  -- The mode always shows.
  local room = width - #gauge - #action - 6
  local text
  for count = #others, 0, -1 do
    text = format.join({ picks.provider, picks.model, picks.mode, unpack(others, 1, count) })
    if vim.api.nvim_strwidth(text) <= room then
      break
    end
  end
  if vim.api.nvim_strwidth(text) > room then
    local left = room - vim.api.nvim_strwidth(format.join({ picks.provider, picks.mode })) - 3
    local model = picks.model and left > 3 and format.fit((picks.model:gsub(" %b()$", "")), left)
    text = format.join({ picks.provider, model, picks.mode })
  end
  return table.concat({
    "%<",
    fill("  " .. text, "OarMuted"),
    "%=",
    fill(" " .. gauge .. " ", share and share >= 0.8 and "OarWarning" or "OarMuted"),
    fill(action .. " ", "OarButton"),
  })
end

return M
