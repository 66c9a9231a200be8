--- Highlights a few lines of a region: with tree-sitter where there is a parser, else with Vim's syntax files.
local M = {}

--- How many lines before the wanted ones are read. It bounds the cost, however long the region.
local CONTEXT = 80
local LONGEST_LINE = 4000

--- Neovim's own queries would also hide the brackets of `items[0]`.
local PROSE = {
  markdown = [[
    (atx_heading) @OarTitle
    (setext_heading) @OarTitle
    (atx_heading . (_) @OarMuted)
    (pipe_table_header (pipe_table_cell) @markup.strong)
    [(list_marker_minus) (list_marker_star) (list_marker_plus) (list_marker_dot) (list_marker_parenthesis)
     (block_quote_marker) (thematic_break) (pipe_table_delimiter_row) (task_list_marker_unchecked)] @OarMuted
    (pipe_table_header "|" @OarMuted)
    (pipe_table_row "|" @OarMuted)
    (task_list_marker_checked) @OarOk
  ]],
  markdown_inline = [[
    (code_span) @OarLiteral
    (emphasis) @markup.italic
    (strong_emphasis) @markup.strong
    (code_span_delimiter) @conceal
    (emphasis (emphasis_delimiter) @conceal)
    (strong_emphasis (emphasis_delimiter) @conceal)
    [(uri_autolink) (image_description)] @OarLink
    (inline_link (link_text) @OarLink)
    (inline_link "[" @conceal "]" @space)
    (inline_link ["(" (link_destination) ")"] @OarMuted)
    (image ["!" "["] @conceal)
    (image "]" @space)
    (image ["(" (link_destination) ")"] @OarMuted)
  ]],
}

---@alias oar.Painter fun(row: integer, from: integer, to: integer, group: string) Rows count from 1.

---@param lines string[]
---@param language string
---@param first integer
---@param prose boolean
---@param paint oar.Painter
local function with_parser(lines, language, first, prose, paint)
  local source = table.concat(lines, "\n") .. "\n"
  local injections = prose
    and {
      markdown = '([(inline) (pipe_table_cell)] @injection.content (#set! injection.language "markdown_inline"))',
      markdown_inline = "",
    }
  local parser = vim.treesitter.get_string_parser(source, language, { injections = injections or nil })
  parser:parse({ first - 1, #lines })
  parser:for_each_tree(function(tree, owner)
    local name = owner:lang()
    local query = prose and vim.treesitter.query.parse(name, PROSE[name])
      or vim.treesitter.query.get(name, "highlights")
    if not query then
      return
    end
    for id, node in query:iter_captures(tree:root(), source, first - 1, #lines) do
      local capture = query.captures[id]
      local group = prose and (capture:find(".", 1, true) and "@" .. capture or capture)
        or "@" .. capture .. "." .. name
      local top, from, bottom, to = node:range()
      if not capture:find("^_") and not capture:find("spell$") then
        for row = math.max(top + 1, first), math.min(bottom + 1, #lines) do
          paint(row, row == top + 1 and from or 0, row == bottom + 1 and to or #lines[row], group)
        end
      end
    end
  end)
end

---@type table<string, integer>
local scratch = {}

---@param lines string[]
---@param filetype string
---@param first integer
---@param paint oar.Painter
local function with_syntax_file(lines, filetype, first, paint)
  local buf = scratch[filetype]
  if not (buf and vim.api.nvim_buf_is_loaded(buf)) then
    buf = require("oar.ui.window").buffer("")
    scratch[filetype], vim.bo[buf].undolevels, vim.bo[buf].syntax = buf, -1, filetype
  end
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.api.nvim_buf_call(buf, function()
    for row = first, #lines do
      local from, current = 0, 0
      -- A group changes only where a word or a sign begins.
      for place in (lines[row] .. " "):gmatch("()[%w_\128-\255]*") do
        local column = place --[[@as integer]]
        local id = column <= #lines[row] and vim.fn.synID(row, column, 1) or 0
        if id ~= current then
          if current ~= 0 then
            paint(row, from, column - 1, vim.fn.synIDattr(current, "name"))
          end
          from, current = column - 1, id
        end
      end
    end
  end)
end

--- A syntax file is a script, and a model names it. Some of Neovim's fail, set global options or switch all
--- highlighting off, so only these run.
local SYNTAX_FILES = vim.split(
  "awk bash c clojure cmake cpp cs css dart diff dockerfile dosini elixir erlang fish fortran go graphql groovy "
    .. "haskell html java javascript javascriptreact json jsonc julia kotlin lisp lua make markdown nginx nix objc "
    .. "ocaml perl php proto ps1 python r ruby rust scala scheme scss sh sql swift terraform tex toml typescript "
    .. "typescriptreact vim vue xml yaml zig zsh",
  " "
)

--- A parser that is out of step with its queries raises an error.
---@param language string
---@return boolean
local function has_parser(language)
  local ok, query = pcall(function()
    return vim.treesitter.language.add(language) and vim.treesitter.query.get(language, "highlights")
  end)
  return ok and query ~= nil
end

--- By the word after a fence: the parser and the syntax file that Neovim has for it.
---@type table<string, { parser: string?, filetype: string? }>
local languages = vim.defaulttable(function(word)
  local aliases = { shell = "sh", console = "sh", golang = "go", ["c++"] = "cpp", ["c#"] = "cs" }
  word = aliases[word:lower()] or word:lower()
  local filetype = vim.list_contains(SYNTAX_FILES, word) and word
    or vim.filetype.match({ filename = "code." .. word })
    or word
  local parser = filetype:find("^[%w_]+$") and vim.treesitter.language.get_lang(filetype)
  return {
    parser = parser and has_parser(parser) and parser,
    filetype = vim.list_contains(SYNTAX_FILES, filetype) and filetype,
  }
end)

--- Paints the rows `from` to `to` of a block, which lie in `region`.
---@param block oar.Block
---@param region oar.Region
---@param from integer
---@param to integer
---@param paint oar.Painter
function M.paint(block, region, from, to, paint)
  local start = math.max(region.first, from - CONTEXT)
  local lines = {}
  for row = start, to do
    table.insert(lines, #block.lines[row] > LONGEST_LINE and "" or block.lines[row])
  end
  ---@type oar.Painter
  local function shifted(row, left, right, group)
    if right > left then
      paint(row + start - 1, left, right, group)
    end
  end
  local language = languages[region.language]
  if language.parser then
    with_parser(lines, language.parser, from - start + 1, not region.code, shifted)
  elseif language.filetype then
    with_syntax_file(lines, language.filetype, from - start + 1, shifted)
  end
end

return M
