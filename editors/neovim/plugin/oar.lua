if vim.g.loaded_oar then
  return
end
vim.g.loaded_oar = true

vim.api.nvim_create_user_command("Oar", function(call)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("oar needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  end
  require("oar.commands").run(call)
end, {
  desc = "Chat with a coding agent",
  nargs = "*",
  range = true,
  complete = function(lead, line, column)
    return require("oar.commands").complete(lead, line:sub(1, column))
  end,
})

for name in ("toggle new add stop answer history search mode model review usage"):gmatch("%S+") do
  vim.api.nvim_set_keymap(
    "n",
    "<Plug>(oar-" .. name .. ")",
    "<Cmd>Oar " .. name .. "<CR>",
    { noremap = true }
  )
end
for name in ("add send"):gmatch("%S+") do
  vim.api.nvim_set_keymap(
    "x",
    "<Plug>(oar-" .. name .. ")",
    ":Oar " .. name .. "<CR>",
    { noremap = true, silent = true }
  )
end
