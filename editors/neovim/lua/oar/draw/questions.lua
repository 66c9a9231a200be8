--- The form on a question card.
local bus = require("oar.bus")
local prompt = require("oar.ui.prompt")

local M = {}

local YES_OR_NO = { { id = "true", label = "Yes" }, { id = "false", label = "No" } }

---@param question oar.Question
---@return oar.Choice[]
local function choices_of(question)
  return #question.choices == 0 and question.type == "boolean" and YES_OR_NO or question.choices
end

---@param question oar.Question
---@param form oar.Form
---@param field "id"|"label"
---@return string[]
local function given(question, form, field)
  local values = {}
  for _, choice in ipairs(choices_of(question)) do
    if (form.chosen[question.id] or {})[choice.id] then
      table.insert(values, choice[field])
    end
  end
  values[#values + 1] = form.typed[question.id]
  return values
end

--- What was filled in, as a message.
---@param card oar.Card
---@param form oar.Form
---@return string
function M.in_words(card, form)
  local lines = { #card.questions == 0 and form.typed.text or nil }
  for _, question in ipairs(card.questions) do
    local values = given(question, form, "label")
    if #values > 0 then
      table.insert(lines, question.text .. " " .. table.concat(values, ", "))
    end
  end
  return table.concat(lines, "\n")
end

---@param block oar.Block
---@param question oar.Question
---@param form oar.Form
---@param changed async fun()
local function draw_question(block, question, form, changed)
  local id, choices = question.id, choices_of(question)
  local marks = question.multiple and { "[x] ", "[ ] " } or { "(•) ", "( ) " }
  local function clear_unless_multiple()
    if not question.multiple then
      form.chosen[id], form.typed[id] = nil, nil
    end
  end
  for _, choice in ipairs(choices) do
    local on = (form.chosen[id] or {})[choice.id]
    block:line({
      marks[on and 1 or 2],
      "OarButton",
      run = function()
        clear_unless_multiple()
        form.chosen[id] = vim.tbl_extend("force", form.chosen[id] or {}, { [choice.id] = not on })
        changed()
      end,
    }, choice.label)
    block:text(choice.description ~= choice.label and choice.description or nil, "OarMuted", "    ")
  end
  if #choices == 0 or (question.freeText and choices ~= YES_OR_NO) then
    local typed = form.typed[id]
    block:line(
      {
        #choices > 0 and marks[typed and 1 or 2] or "[…] ",
        "OarButton",
        run = function()
          local text = prompt.input(question.header or "Answer", typed)
          if text then
            clear_unless_multiple()
            form.typed[id] = text ~= "" and text or nil
            changed()
          end
        end,
      },
      typed
        or { #choices > 0 and "Something else…" or "Type the answer (" .. question.type .. ")", "OarMuted" }
    )
  end
end

---@param block oar.Block
---@param item oar.Item
---@param form oar.Form
---@param send async fun(answers: table<string, string|string[]>)
function M.draw(block, item, form, send)
  local questions = item.card.questions
  local at_once = #questions == 1 and not questions[1].multiple
  local function submit()
    local answers = vim.empty_dict()
    for _, question in ipairs(questions) do
      local values = given(question, form, "id")
      if #values > 0 then
        answers[question.id] = question.multiple and values or values[1]
      elseif question.required then
        require("oar.async").refuse("This needs an answer: " .. question.text)
      end
    end
    send(answers)
  end
  local function changed()
    bus.emit("card", item.id)
    if at_once and #given(questions[1], form, "id") > 0 then
      submit()
    end
  end
  local function decline()
    send(vim.empty_dict())
  end

  for index, question in ipairs(questions) do
    if index > 1 then
      block:line()
    end
    block:text(question.text ~= item.card.title and question.text or nil)
    block:text(
      question.multiple and "Select several" or not question.required and "Optional" or nil,
      "OarMuted"
    )
    draw_question(block, question, form, changed)
  end
  block:buttons({ { "Submit", run = submit }, { "Decline", run = decline } })
end

return M
