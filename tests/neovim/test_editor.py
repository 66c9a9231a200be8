"""The editor's context, its buffers, and reviewing changes."""

import base64
import io

from PIL import Image

from tests.accounts.scenes import write_program
from tests.vendors.script import Edit, OurTool, Say, Shell, Write

NUMBERED = "".join(f"line {number}\n" for number in range(1, 61))


def edit(nvim, name):
    nvim.keys("<C-\\><C-n><C-w>t")
    nvim.command(f"edit {name}")


def test_mentions_carry_unsaved_text_the_selection_and_diagnostics(nvim, script, folder):
    (folder / "orchard.py").write_text("trees = 3\nfruit = 'plum'\n")
    (folder / "notes.txt").write_text("pick the damsons today\n")
    edit(nvim, "notes.txt")
    nvim.keys("wwve<Esc>")
    edit(nvim, "orchard.py")
    nvim.keys("Gounsaved = True<Esc>")
    nvim.lua(
        "vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0, {{ lnum = 1, col = 0, message = 'unripe' }})"
    )
    nvim.write("Look at @orchd")
    nvim.sees("@orchard.py")
    nvim.shot("mention")
    nvim.keys("<C-n><C-y>")
    nvim.type(" and @selection ")
    nvim.sees("+ orchard.py")
    nvim.shot("mentions")
    nvim.run(script.on("then check", OurTool("diagnostics", {}), Say("Seen.")))
    heard = script.heard("unsaved = True")[-1].text
    assert "damsons" in heard
    assert "pick the" not in heard
    assert "unripe" in heard


def test_adding_from_a_range_an_explorer_and_the_clipboard(nvim, script, folder, shared_home):
    (folder / "basket").mkdir(exist_ok=True)
    (folder / "basket" / "two words.txt").write_text("greengage\nmirabelle\nsloe\n")
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    encoded = base64.b64encode(picture.getvalue()).decode()
    paste = write_program(shared_home.root / "clipboard" / "wl-paste", f"echo {encoded} | base64 -d")
    nvim.lua("vim.env.PATH = ... .. ':' .. vim.env.PATH", str(paste.parent))

    for style in (0, 3):
        nvim.lua("vim.g.netrw_liststyle = ...", style)
        edit(nvim, "basket")
        nvim.point("two words.txt")
        nvim.command("Oar add")
        nvim.sees("+ two words.txt")
        assert nvim.lua("return require('oar.chat').current.attachments") == [
            {"kind": "file", "path": str(folder / "basket" / "two words.txt")}
        ]
        nvim.keys("<Esc>gd")
        nvim.misses("+ two words.txt")

    edit(nvim, "basket/two\\ words.txt")
    nvim.keys("jVj<Plug>(oar-add)")
    nvim.command("Oar paste")
    nvim.sees("+ two words.txt:2-3", "+ pasted.png")
    nvim.shot("attachments")
    nvim.run("What are these?")
    seen = script.heard("mirabelle\nsloe")[-1]
    assert seen.images == 1
    assert "greengage" not in seen.text


def test_a_code_action_and_a_range_send_at_once(nvim, script, folder):
    (folder / "riddle.py").write_text("answer = 6 * 9\nother = 'loquat'\n")
    nvim.write("half a thought")
    edit(nvim, "riddle.py")
    nvim.until(lambda: nvim.lua("return #vim.lsp.get_clients({ bufnr = 0 })"))
    nvim.keys("Vgra")
    nvim.choose("Explain")
    nvim.until(lambda: script.heard("answer = 6 * 9"))
    nvim.idle()
    nvim.command("2Oar send Name this fruit")
    assert "loquat" in nvim.until(lambda: script.heard("Name this fruit"))[-1].text
    assert nvim.draft == "half a thought"


def test_an_edit_to_an_unsaved_file_asks_and_keeps_both_changes(nvim, script, folder):
    path = folder / "shared.txt"
    path.write_text(NUMBERED)
    edit(nvim, path.name)
    nvim.keys("2GA, mine<Esc>")
    nvim.send(script.on("Change line forty", Edit(path.name, "line 40", "line 40, theirs"), Say("Changed.")))
    nvim.sees("unsaved", "[Deny]")
    nvim.shot("unsaved")
    nvim.keys("<Esc>ga<CR>")
    both = NUMBERED.replace("line 2\n", "line 2, mine\n").replace("line 40", "line 40, theirs")
    nvim.until(lambda: nvim.text(path.name) + "\n" == both == path.read_text())


def test_review_undoes_and_redoes_a_hunk_a_file_and_the_turn(nvim, script, folder, tmp_path):
    long, doomed, fresh = folder / "long.txt", folder / "doomed.txt", folder / "fresh.txt"
    long.write_text(NUMBERED)
    doomed.write_text("goodbye\n")
    (folder / "mine.txt").touch()
    nvim.command("Oar mode autopilot")
    nvim.until(lambda: nvim.conversation["mode"] == "autopilot")
    steps = [
        Edit(long.name, "line 5\n", "line five\nand a half\n"),
        Edit(long.name, "line 50", "line fifty"),
        Write(fresh.name, "hello\n"),
        Shell(f"until test -e {tmp_path}/go; do sleep 0.1; done; rm doomed.txt"),
    ]
    nvim.send(script.on("Change things", *steps))
    nvim.sees("◐ until test")
    edit(nvim, "mine.txt")
    nvim.keys("isaved by the user<Esc>:silent write<CR><C-w>b")
    nvim.command("Oar rename Saved meanwhile")  # Once that shows, the server has heard of the save.
    nvim.sees("Saved meanwhile")
    (tmp_path / "go").touch()
    nvim.sees("3 files changed")
    changed = long.read_text()
    nvim.press("[Review]")
    nvim.until(lambda: nvim.filetype == "qf" and nvim.text("oar://before") == "goodbye")

    nvim.press("line fifty")
    nvim.until(lambda: nvim.text("oar://before") + "\n" == NUMBERED)
    assert nvim.lua("return { vim.wo.diff, vim.fn.expand('%:t') }") == [True, long.name]
    nvim.shot("review")
    nvim.command("Oar undo")
    nvim.hears("Undone in 1 file")
    assert long.read_text() == nvim.text() + "\n" == changed.replace("line fifty", "line 50")
    nvim.command("copen")
    nvim.point("undone", "r")
    nvim.hears("Redone in 1 file")
    assert long.read_text() == changed

    nvim.point("doomed.txt", "U")
    nvim.hears("Undone in 1 file")
    assert doomed.read_text() == "goodbye\n"
    nvim.keys("q")
    nvim.sees("1 undone")
    nvim.press("[Undo]")
    nvim.hears("Undone in 2 files")
    nvim.sees("· undone")
    assert (long.read_text(), fresh.exists()) == (NUMBERED, False)

    long.write_text(NUMBERED.replace("line 50", "mine now"))
    nvim.press("[Redo]")
    nvim.hears("left alone: long.txt")
    assert fresh.exists()
    nvim.command("copen")
    assert not nvim.lua("return vim.fn.maparg('u')")


def test_the_reviews_keys_stay_out_of_other_lists_and_it_closes_as_the_last_tab_page(nvim, script):
    nvim.run(script.on("Jot it down", Write("jotted.txt", "quince\n")))
    nvim.lua("""
        vim.api.nvim_create_autocmd('FileType', {
          pattern = 'qf', group = vim.api.nvim_create_augroup('mine', {}),
          command = 'nnoremap <buffer> q <Cmd>cclose<CR>',
        })
    """)

    def keys_are(close, undo):
        maps = "return { vim.fn.maparg('q') == '<Cmd>cclose<CR>', vim.fn.maparg('gu') ~= '' }"
        nvim.until(lambda: nvim.filetype == "qf" and nvim.lua(maps) == [close == "mine", undo])

    nvim.press("[Review]")
    keys_are("ours", undo=True)
    nvim.command("tabfirst | copen")
    keys_are("mine", undo=False)
    nvim.command("tablast | tabonly")
    keys_are("ours", undo=True)
    nvim.command("cexpr 'a search of my own'")
    nvim.command("copen")
    keys_are("mine", undo=False)
    nvim.command("silent colder")
    keys_are("ours", undo=True)
    nvim.keys("q")
    assert nvim.lua("return { vim.fn.winnr('$'), vim.wo.diff, vim.fn.expand('%:t') }") == [
        1,
        False,
        "jotted.txt",
    ]
    nvim.command("autocmd! mine")


def test_adding_from_oil(nvim, folder):
    """No registry has oil.nvim, so its two documented functions stand in for it."""
    (folder / "slick.txt").touch()
    edit(nvim, "oil-listing")
    nvim.lua(
        """
        local folder = ...
        vim.bo.filetype = 'oil'
        package.loaded.oil = {
          get_current_dir = function() return folder .. '/' end,
          get_entry_on_line = function(_, line) return ({ { name = 'slick.txt', type = 'file' } })[line] end,
        }
        """,
        str(folder),
    )
    nvim.keys("<Plug>(oar-add)")
    nvim.sees("+ slick.txt")
    nvim.keys("<Esc>gd")
