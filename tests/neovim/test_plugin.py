"""Installing, options, health, help, and the parts that need no agent."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.neovim.driver import PLUGIN, Neovim

TRANSCRIPTS = sorted((Path(__file__).parents[1] / "transcripts").glob("*.json"))
BARE = {"PATH": os.defpath}

# What lazy.nvim does with a `dir` spec, as no registry has it: it empties 'packpath', and loads the folder itself.
LAZY = """
vim.go.packpath, vim.go.loadplugins = vim.env.VIMRUNTIME, false
local spec = %s
vim.opt.runtimepath:prepend(spec.dir)
vim.cmd.source(vim.fn.glob(spec.dir .. '/plugin/*.lua'))
require(spec.name).setup({ position = 'left', keys = { close = 'Q' } })
"""


def test_both_installs_find_the_server_from_a_bare_path(home):
    install = [sys.executable, "-m", "oar_ls", "install", "neovim"]
    printed = subprocess.run(install, env=home.env, capture_output=True, text=True, check=True).stdout
    with Neovim(home, plugin=None, env=BARE) as nvim:
        assert nvim.lua("return package.loaded['oar.server'] or package.loaded['vim.lsp'] or false") is False
        nvim.open().sees("New chat")
        nvim.command("checkhealth oar")
        nvim.until(lambda: "No provider is ready" in nvim.text() and "speaks protocol 1" in nvim.text())
        nvim.command("help :Oar-review")
        assert nvim.filetype == "help"

    init = home.root / "init.lua"
    init.write_text(LAZY % re.search(r"\{ dir = .*\}", printed)[0])
    with Neovim(home, "-u", init, "+Oar", plugin=None, env=BARE) as nvim:
        nvim.sees("New chat", "-- INSERT --")
        assert nvim.lua("return vim.fn.win_screenpos(0)[2]") == 1
        nvim.keys("<Esc>Q")
        nvim.misses("New chat")


def test_bad_options_and_a_missing_or_mismatched_server_say_what_to_do(home):
    with Neovim(home, size=(200, 30)) as nvim:
        nvim.lua(
            "require('oar').setup({ width = 'wide', colour = 1, keys = { sned = 'x' }, cmd = { 'no-such' } })"
        )
        (notice,) = nvim.notices
        assert all(
            word in notice for word in ("`width` must be", "no option `colour`", "no key named `sned`")
        )
        nvim.write("kept all along")
        nvim.sees("not found (tried no-such)", "[Restart the server]")
        nvim.shot("no-server")

        nvim.lua("require('oar').setup() vim.env.OAR_LS_COMMAND = 'not json'")
        assert nvim.lua("return require('oar.locate').server()") == ["oar-ls"]

        newer = "import oar_ls.protocol as p, runpy; p.VERSION = 99; runpy.run_module('oar_ls', run_name='__main__')"
        nvim.lua("require('oar').setup({ cmd = ... })", [sys.executable, "-c", newer])
        nvim.press("[Restart the server]")
        nvim.sees("the server speaks 99")

        nvim.lua("require('oar').setup()")
        nvim.press("[Restart the server]")
        nvim.sees("New chat")
        assert nvim.draft == "kept all along"


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_recorded_events_replay_to_the_servers_snapshot(editor, path):
    replay = """
        local state = require('oar.state').new()
        for _, event in ipairs(vim.json.decode(...).events) do state:apply(event) end
        return { conversation = state.conversation, turns = state:turn_list(), items = state:item_list(),
                 tasks = state:task_list() }
    """
    replayed, expected = editor.lua(replay, path.read_text()), json.loads(path.read_text())["expected"]
    assert replayed == {key: expected[key] for key in ("conversation", "turns", "items", "tasks")}


@pytest.mark.parametrize("mode", ["i", "V"])
def test_the_canvas_keeps_lines_and_folds_right_while_the_user_completes_or_selects(nvim, mode):
    nvim.lua("""
        canvas = require('oar.ui.canvas').new('test')
        canvas_win = vim.api.nvim_open_win(canvas.buf, false, { split = 'left', win = -1 })
        canvas:dress(canvas_win)
    """)
    if mode == "i":
        nvim.type("/")
        nvim.sees("/compact")
    else:
        nvim.keys("<Esc><C-w>tV")
    render = """
        canvas:render(vim.tbl_map(function(each)
          return { key = each.key, source = vim.json.encode({ each.lines, each.fold }), draw = function(block)
            block.lines, block.fold = each.lines, each.fold and 'closed' or nil
          end }
        end, ...))
        return vim.api.nvim_win_call(canvas_win, function()
          return vim.tbl_map(function(row) return { vim.fn.getline(row), vim.fn.foldclosed(row) } end,
            vim.fn.range(1, vim.fn.line('$')))
        end)
    """
    chance, blocks = random.Random(1), []
    for step in range(300):
        key, height = str(chance.randrange(8)), chance.randrange(4)
        index = next((index for index, block in enumerate(blocks) if block["key"] == key), None)
        blocks = [block for block in blocks if block["key"] != key]
        if chance.random() < 0.8:
            lines = [key + chance.choice("ab") for _ in range(height)]
            place = chance.randint(0, len(blocks)) if index is None or chance.random() < 0.3 else index
            blocks.insert(place, {"key": key, "lines": lines, "fold": chance.random() < 0.5})
        expected = []
        for block in blocks:
            fold = len(expected) + 1 if block["fold"] and len(block["lines"]) > 1 else -1
            expected += [[line, fold] for line in block["lines"]]
        assert nvim.lua(render, blocks) == [*expected, ["", -1]], step
    assert nvim.lua("return { vim.fn.mode(), vim.fn.pumvisible() }") == [mode, mode == "i"]


def test_the_help_names_every_command_key_option_and_highlight(nvim, tmp_path):
    manual = (PLUGIN / "doc" / "oar.txt").read_text()
    for name in nvim.lua("return vim.tbl_keys(require('oar.commands').table)"):
        assert f"*:Oar-{name}*" in manual
    options = nvim.lua("return require('oar.config').options")
    groups = nvim.lua("return vim.fn.getcompletion('Oar', 'highlight')")
    for name in [*options, *options["keys"], *groups]:
        assert re.search(rf"\b{name}\b", manual), name
    (tmp_path / "oar.txt").write_text(manual)
    nvim.lua("vim.cmd.helptags(...)", str(tmp_path))
    assert (tmp_path / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text()
