--- The providers' settings pages, which the server describes.
local Page = require("oar.ui.page")
local actions = require("oar.actions")
local bus = require("oar.bus")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local prompt = require("oar.ui.prompt")
local server = require("oar.server")
local tools = require("oar.draw.tools")

local M = {}

local JOB_LINES = 10
local OTHER, DEFAULT = { id = "", label = "Something else…" }, { id = "", label = "The default" }

--- The field's new value, or nil to leave it.
---@async
---@param field oar.Field
---@return string?
local function ask(field)
  if field.kind == "switch" then
    return tostring(field.value ~= "true")
  elseif field.kind == "secret" then
    return prompt.secret(field.label)
  elseif #field.choices > 0 then
    local choices =
      vim.list_extend(vim.list_slice(field.choices), field.kind == "choice" and {} or { OTHER, DEFAULT })
    local choice = prompt.select(field.label, choices, function(each)
      return format.join({ each.label, each.description })
    end)
    if choice ~= OTHER then
      return choice and choice.id
    end
  end
  return prompt.input(field.label, field.value)
end

---@param field oar.Field
---@return string
local function shown_value(field)
  if field.kind == "switch" then
    return field.value == "true" and "on" or "off"
  end
  local choice = vim.iter(field.choices):find(function(each)
    return each.id == field.value
  end)
  return choice and choice.label or field.value ~= "" and field.value or field.placeholder or "Not set"
end

---@param block oar.Block
---@param page oar.SettingsPage
local function draw_fields(block, page)
  local width = 0
  for _, field in ipairs(page.fields) do
    width = math.max(width, vim.api.nvim_strwidth(field.label) + 2)
  end
  for _, field in ipairs(page.fields) do
    local function setter(value)
      return function()
        local given = value or ask(field)
        if given then
          server.request("oar/provider/configure", { provider = page.id, values = { [field.id] = given } })
          bus.emit("page")
        end
      end
    end
    local removable = field.kind == "secret" and field.isSet
    local value =
      { "[" .. format.fit(shown_value(field), block.width - width - 12) .. "]", "OarButton", run = setter() }
    block:line(
      format.pad(field.label, width),
      value,
      removable and " ",
      removable and { "[Remove]", "OarButton", run = setter("") }
    )
    block:text(field.description, "OarMuted", "  ")
  end
end

---@param block oar.Block
---@param job oar.Job
local function draw_job(block, job)
  local running = job.status == "running"
  local output = format.lines(vim.trim(format.plain(job.output)))
  block:line(tools.ICONS[job.status], { job.title, "OarTitle" }, { " · " .. job.status, "OarMuted" })
  local buttons = {}
  local function add(label, run)
    table.insert(buttons, { label, run = run })
  end
  if running and job.url then
    block:line("  Open ", { job.url, "OarLink" })
    add("Open the link", function()
      actions.open(job.url)
    end)
  end
  if running and job.code then
    block:line("  and enter ", { job.code, "OarWarning" })
    add("Copy the code", function()
      prompt.copy(job.code, "Copied " .. job.code)
    end)
  end
  if running and job.inputLabel then
    add("Enter " .. job.inputLabel:gsub("^%u", string.lower), function()
      local text = prompt.secret(job.inputLabel)
      if text then
        server.request("oar/job/input", { jobId = job.id, text = text })
      end
    end)
  end
  add(running and "Stop" or "Dismiss", function()
    server.request("oar/job/stop", { jobId = job.id })
  end)
  block:buttons(buttons, "  ")
  local first = job.status == "failed" and 1 or math.max(#output - JOB_LINES + 1, 1)
  block:text(table.concat(output, "\n", first), "OarMuted", "  ")
end

---@param block oar.Block
---@param page oar.SettingsPage
local function draw_page(block, page)
  block:text(page.summary, "OarMuted")
  block:line(tools.lamp(page.ready), page.status)
  block:buttons(actions.buttons(page.actions), "  ")
  if page.job then
    block:line()
    draw_job(block, page.job)
  end
  block:line()
  draw_fields(block, page)
  local program = page.program
  if program then
    block:line()
    block:line(
      { program.name, "OarTitle" },
      " ",
      program.version or not program.path and { "not installed", "OarMuted" }
    )
    block:text(program.path and vim.fn.fnamemodify(program.path, ":~"), "OarMuted", "  ")
    block:buttons(actions.buttons(program.actions), "  ")
  end
end

---@param block oar.Block
---@param settings oar.SettingsResult
local function draw_list(block, settings)
  for _, page in ipairs(settings.pages) do
    local name = format.fit(page.title, 20)
    block:line(
      tools.lamp(page.ready),
      {
        name,
        "OarButton",
        run = function()
          M.open(page.id)
        end,
      },
      (" "):rep(22 - vim.api.nvim_strwidth(name)),
      {
        format.fit(page.status, block.width - 25),
        "OarMuted",
      }
    )
  end
  block:line()
  local function edit()
    require("oar.ui.window").edit(settings.path)
  end
  block:buttons({ { "Edit the settings file", run = edit } })
end

---@async
---@param id? string A page, or a provider that shares one. Without it, the list of pages.
function M.open(id)
  local settings = server.request("oar/provider/settings") ---@type oar.SettingsResult
  local function find()
    return vim.iter(settings.pages):find(function(page)
      return page.id == id
    end)
  end
  if id and id ~= "" and not find() then
    local provider = vim.iter(server.request("oar/provider/list").providers):find(function(each)
      return each.id == id
    end)
    id = provider and provider.page
  end
  local loaded = false
  Page.open({
    title = find() and find().title or "Providers",
    width = 84,
    footer = find() and format.join({
      keys.hint("next_button", "next"),
      keys.hint("press", "change"),
      keys.hint("back", "providers"),
    }),
    topics = { "oar/provider/changed", "page" },
    load = function()
      settings, loaded = loaded and server.request("oar/provider/settings") or settings, true
    end,
    keys = function()
      return { { "back", "List the providers", M.open } }
    end,
    draw = function(block)
      block:text(settings.problem, "OarError")
      if find() then
        draw_page(block, find())
      else
        draw_list(block, settings)
      end
    end,
  })
end

return M
