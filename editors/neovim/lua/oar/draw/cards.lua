--- Approval, plan and question cards. They are part of the transcript, so they never take focus.
local bus = require("oar.bus")
local format = require("oar.ui.format")
local prompt = require("oar.ui.prompt")
local questions = require("oar.draw.questions")
local tools = require("oar.draw.tools")

local M = {}

--- What the user has put into a card so far.
---@class oar.Form
---@field chosen table<string, table<string, boolean>> By question, then by choice.
---@field typed table<string, string> By question. The key `text` holds a reason, comments or an edited plan.

---@param chat oar.Chat
---@param item oar.Item
---@return oar.Form
function M.form(chat, item)
  chat.forms[item.id] = chat.forms[item.id] or { chosen = {}, typed = {} }
  return chat.forms[item.id]
end

---@async
---@param chat oar.Chat
---@param item oar.Item
---@param answer { choices: string[]?, text: string?, answers: table? }
function M.answer(chat, item, answer)
  chat:request("oar/card/answer", vim.tbl_extend("force", answer, { itemId = item.id }))
  chat.forms[item.id] = nil
  bus.emit("answered")
end

---@async
---@param chat oar.Chat
---@param item oar.Item
---@param choice string
---@param title string
local function answer_in_words(chat, item, choice, title)
  local text = prompt.input(title)
  if text then
    M.form(chat, item).typed.text = text
    bus.emit("card", item.id)
    M.answer(chat, item, { choices = { choice }, text = text ~= "" and text or nil })
  end
end

--- Gives one of the card's choices. A plan goes with the user's edits, or else Revise asks for comments.
---@async
---@param chat oar.Chat
---@param item oar.Item
---@param choice string
function M.choose(chat, item, choice)
  local edited = item.card.type == "plan" and require("oar.pages.plan").edited(item) or nil
  if choice == "revise" and not edited then
    return answer_in_words(chat, item, choice, "What should change")
  end
  M.answer(chat, item, { choices = { choice }, text = edited })
end

---@type oar.ItemDrawer
local function choices(block, chat, item)
  local buttons, notes = {}, {}
  for _, choice in ipairs(item.card.choices) do
    table.insert(buttons, {
      choice.label,
      run = function()
        M.choose(chat, item, choice.id)
      end,
    })
    if choice.id == "deny" then
      table.insert(buttons, {
        "Deny, and say why",
        run = function()
          answer_in_words(chat, item, choice.id, "Reason")
        end,
      })
    end
    if choice.description and item.card.type == "approval" then
      table.insert(notes, format.join({ choice.label, choice.description }))
    end
  end
  if item.card.type == "plan" then
    table.insert(buttons, {
      "Edit the plan",
      run = function()
        require("oar.pages.plan").open(chat, item)
      end,
    })
  end
  block:buttons(buttons)
  block:text(table.concat(notes, "\n"), "OarMuted")
end

---@type oar.ItemDrawer
local function subject(block, chat, item)
  local tool = item.card.tool
  if item.card.type == "plan" then
    block:markdown(item.text)
    block:line()
    return
  end
  block:text(item.text, "OarMuted")
  if tool then
    if tool.command then
      block:code(tool.command, "sh")
    elseif not item.card.title:find(tool.title, 1, true) then
      block:text(tool.title)
    end
    block:text(tool.detail, "OarMuted")
    tools.diffs(block, chat, tool)
  end
end

---@type oar.ItemDrawer
local function closed(block, chat, item)
  local card, form = assert(item.card), chat.forms[item.id]
  local expired = item.status == "expired"
  local outcome = card.outcome or item.status
  if card.type == "approval" and not expired then
    block:line({
      format.fit(
        "◇ " .. format.join({ outcome, card.tool and card.tool.title or card.title }),
        block.width
      ),
      "OarMuted",
    })
    subject(block, chat, item)
    block.fold = "closed"
    return
  end
  block:line({ "◇ " .. card.title, "OarMuted" })
  if card.type == "plan" then
    block:markdown(item.text)
  end
  for _, question in ipairs(card.questions) do
    block:text(question.text ~= card.title and question.text or nil, "OarMuted", "  ")
  end
  block:text("→ " .. outcome, expired and "OarWarning" or "OarUser", "  ")
  local kept = expired and form and questions.in_words(card, form) or ""
  if kept ~= "" then
    block:text(kept, nil, "  ")
    local function send()
      require("oar.panel.composer").submit(chat, { text = kept })
      chat.forms[item.id] = nil
      bus.emit("card", item.id)
    end
    block:buttons({ { "Send as a message", run = send } }, "  ")
  end
end

---@type oar.ItemDrawer
function M.draw(block, chat, item)
  if item.status ~= "pending" then
    return closed(block, chat, item)
  end
  block.rail = "OarWarning"
  block:line({ item.card.title, "OarWarning" })
  if item.card.type == "question" then
    questions.draw(block, item, M.form(chat, item), function(answers)
      M.answer(chat, item, { answers = answers })
    end)
  else
    subject(block, chat, item)
    choices(block, chat, item)
  end
end

return M
