--- Our highlight groups. Each follows the colour scheme, and the user can override any.
local LINKS = {
  OarMuted = "Comment",
  OarTitle = "Title",
  OarUser = "Function",
  OarOk = "DiagnosticOk",
  OarBusy = "DiagnosticInfo",
  OarWarning = "DiagnosticWarn",
  OarError = "DiagnosticError",
  OarButton = "Special",
  OarKey = "Special",
  OarSelected = "PmenuSel",
  OarLiteral = "String",
  OarLink = "Underlined",
  OarAdded = "Added",
  OarRemoved = "Removed",
  OarBar = "DiagnosticInfo",
  OarTrack = "NonText",
}

--- A background a little way from the editor's own towards the colour of `group`.
---@param group string
---@param share number
---@return integer?
local function tint(group, share)
  local from = vim.api.nvim_get_hl(0, { name = "Normal", link = false }).bg
    or (vim.o.background == "dark" and 0x101010 or 0xffffff)
  local to = vim.api.nvim_get_hl(0, { name = group, link = false }).fg or 0x808080
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local a, b = math.floor(from / unit) % 256, math.floor(to / unit) % 256
    mixed = mixed + math.floor(a + (b - a) * share) * unit
  end
  return mixed
end

--- What we last set. A tint is worked out again unless the user has set another.
---@type table<string, table>
local ours = {}

local function define()
  local groups = {
    OarAgent = { link = "Title" },
    OarCode = { bg = tint("Normal", 0.06) },
    OarAddedLine = { bg = tint("Added", 0.16), ctermfg = "green" },
    OarRemovedLine = { bg = tint("Removed", 0.16), ctermfg = "red" },
    OarFold = { nocombine = false },
  }
  for name, target in pairs(LINKS) do
    groups[name] = { link = target }
  end
  for name, style in pairs(groups) do
    local present = vim.api.nvim_get_hl(0, { name = name })
    if vim.tbl_isempty(present) or vim.deep_equal(present, ours[name]) then
      vim.api.nvim_set_hl(0, name, style)
      ours[name] = vim.api.nvim_get_hl(0, { name = name })
    end
  end
end

define()
local group = vim.api.nvim_create_augroup("oar.highlights", {})
vim.api.nvim_create_autocmd({ "ColorScheme", "VimEnter" }, { group = group, callback = define })
vim.api.nvim_create_autocmd("OptionSet", { group = group, pattern = "background", callback = define })
