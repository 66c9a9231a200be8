--- `:checkhealth oar`
local M = {}

local PATIENCE = 30000

local function check_server()
  local server = require("oar.server")
  local command, problem = require("oar.locate").server()
  if not command then
    return vim.health.error(problem or "")
  end
  vim.health.ok("The server is `" .. table.concat(command, " ") .. "`")
  local listed, refusal
  require("oar.async").run(function()
    listed, refusal = server.try("oar/provider/list")
  end)
  vim.wait(PATIENCE, function()
    return (listed or refusal) ~= nil
  end, 20)
  if not listed then
    local message = refusal and refusal.message or "The server did not answer."
    return vim.health.error(message, "Its error output is in " .. vim.lsp.log.get_filename())
  end
  vim.health.ok("It runs, and speaks protocol " .. server.PROTOCOL)

  vim.health.start("Providers")
  local any = false
  for _, provider in ipairs(listed.providers) do
    vim.health[provider.ready and "ok" or "info"](provider.name .. ": " .. provider.status)
    any = any or provider.ready
  end
  if not any then
    vim.health.warn("No provider is ready", "Run `:Oar settings`")
  end
end

function M.check()
  vim.health.start("oar")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local problems = require("oar.config").problems
  for _, problem in ipairs(problems) do
    vim.health.warn("Options: " .. problem, "See `:help oar-options`")
  end
  if #problems == 0 then
    vim.health.ok("The options are valid")
  end
  if not (vim.treesitter.language.add("markdown") and vim.treesitter.language.add("markdown_inline")) then
    vim.health.warn("Neovim's Markdown parsers are missing, so replies get plainer highlighting")
  end
  check_server()
end

return M
