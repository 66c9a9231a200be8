--- Check Usage: a tab for each provider, and an overview in bars.
local Block = require("oar.ui.block")
local Page = require("oar.ui.page")
local actions = require("oar.actions")
local format = require("oar.ui.format")
local keys = require("oar.ui.keys")
local server = require("oar.server")

local M = {}

---@param block oar.Block
---@param tab oar.UsageTab
local function draw_tab(block, tab)
  for _, meter in ipairs(tab.meters) do
    local resets = meter.resetsAt
      and (" · resets %s, in %s"):format(format.clock(meter.resetsAt), format.span(meter.resetsAt))
    block:line({ meter.label, "OarTitle" }, "  ", meter.text, resets and { resets, "OarMuted" })
    if meter.fraction then
      local group = meter.fraction >= 1 and "OarError" or meter.fraction >= 0.8 and "OarWarning" or nil
      block:line(Block.bar(meter.fraction, block.width - 2, group))
    end
    block:line()
  end
  block:text(tab.note, "OarMuted")
  block:text(tab.readAt and "Read " .. format.span(tab.readAt) .. " ago", "OarMuted")
  block:buttons(actions.buttons(tab.actions))
end

---@param block oar.Block
---@param usage oar.UsageResult
local function draw_overview(block, usage)
  local charts = { { "By day", usage.byDay }, { "By model", usage.byModel }, { "By folder", usage.byFolder } }
  local labels, figures = 0, 0
  for _, chart in ipairs(charts) do
    for _, bar in ipairs(chart[2]) do
      labels = math.min(math.max(labels, vim.api.nvim_strwidth(bar.label)), 22)
      figures = math.max(figures, vim.api.nvim_strwidth(bar.text))
    end
  end
  block:text(usage.total)
  for _, chart in ipairs(charts) do
    local bars = vim.tbl_filter(function(bar)
      return bar.tokens > 0 or bar.fraction > 0
    end, chart[2])
    if #bars > 0 then
      block:line()
      block:line({ chart[1], "OarTitle" })
    end
    for _, bar in ipairs(bars) do
      local filled, empty = Block.bar(bar.fraction, math.max(block.width - labels - figures - 4, 5))
      local is_cut = vim.api.nvim_strwidth(bar.label) > labels
      local label = is_cut and bar.label:match("[^/\\]+$") or bar.label -- A path is known by its end.
      block:line(format.pad(label, labels), " ", filled, empty, " ", { bar.text, "OarMuted" })
    end
  end
end

---@async
---@param provider? string Opens on its tab.
function M.open(provider)
  local usage, index, page ---@type oar.UsageResult, integer, oar.Page
  local function show(wanted)
    index = (wanted - 1) % (#usage.tabs + 1) + 1
    page:render()
  end
  local function stepper(step)
    return function()
      show(index + step)
    end
  end
  page = Page.open({
    title = "Usage",
    width = 84,
    footer = format.join({ keys.hint("previous_tab", "previous"), keys.hint("next_tab", "next") }),
    topics = { "oar/usage/changed" },
    load = function()
      usage = server.request("oar/usage/read", { refresh = usage == nil })
      index = index
        or vim.iter(ipairs(usage.tabs)):find(function(_, tab)
          return vim.list_contains(tab.providers, provider)
        end)
        or #usage.tabs + 1
    end,
    keys = function()
      return { { "next_tab", "Next tab", stepper(1) }, { "previous_tab", "Previous tab", stepper(-1) } }
    end,
    draw = function(block)
      local tabs = {}
      for number = 1, #usage.tabs + 1 do
        tabs[number] = {
          usage.tabs[number] and usage.tabs[number].title or "Overview",
          number == index and "OarSelected" or "OarMuted",
          run = function()
            show(number)
          end,
        }
      end
      block:buttons(tabs)
      block:line()
      if usage.tabs[index] then
        draw_tab(block, usage.tabs[index])
      else
        draw_overview(block, usage)
      end
    end,
  })
end

return M
