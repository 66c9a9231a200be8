"""The chat among the user's own windows, tab pages and options."""

import pytest

from tests.neovim.driver import Neovim
from tests.vendors.script import Say, Write


def filetypes(nvim):
    """Of this tab page's windows."""
    return nvim.lua(
        "return vim.tbl_map(function(buf) return vim.bo[buf].filetype end, vim.fn.tabpagebuflist())"
    )


def test_a_window_closed_without_autocommands_does_not_break_the_chat(nvim):
    nvim.command("noautocmd close")
    nvim.open().sees("New chat")
    assert filetypes(nvim) == ["", "oar", "oar-composer"]


def test_a_page_shows_what_changed_while_it_was_opening(nvim):
    nvim.lua("""
        local async, news, read = require('oar.async'), 'Stale news', nil
        async.run(require('oar.ui.page').open, {
          title = 'News',
          topics = { 'news' },
          load = function() read = news async.sleep(1) end,
          draw = function(block) block:line(read) end,
        })
        news = 'Fresh news'
        require('oar.bus').emit('news')
    """)
    nvim.sees("Fresh news")
    nvim.keys("q")


def test_a_refused_quit_leaves_no_half_of_the_chat(nvim):
    nvim.keys("<Esc><C-w>tiunsaved<Esc><C-w>b")
    nvim.keys(":qall<CR><Esc><Esc>")
    nvim.open()
    nvim.until(lambda: [each for each in filetypes(nvim) if each] == ["oar", "oar-composer"])


def test_the_transcript_in_this_tab_page_is_the_one_gone_to(nvim, script):
    nvim.run(script.on("Be found", Say("The medlar.")))
    nvim.command("0tab sbuffer oar://chat")
    nvim.command("tablast")
    nvim.keys("<S-Tab>")
    assert (nvim.filetype, nvim.lua("return vim.fn.tabpagenr()")) == ("oar", 2)


def test_a_chat_in_its_own_tab_page_belongs_to_the_files_project(nvim, tmp_path):
    project = tmp_path.resolve() / "spinney"
    (project / ".git").mkdir(parents=True)
    (project / "trees.txt").touch()
    nvim.keys("<Esc>q")
    nvim.command(f"edit {project}/trees.txt")
    nvim.command("tab Oar")
    nvim.until(lambda: nvim.conversation["folder"] == str(project))
    nvim.command("Oar add")
    nvim.sees("+ trees.txt")


def test_a_page_that_neovim_will_not_open_says_why_in_one_line(nvim):
    nvim.keys("<Esc><C-w>tq:")
    nvim.lua("vim.cmd('Oar context')")
    notice = nvim.lua("return table.remove(notices)")
    nvim.keys(":quit<CR>")
    assert notice.startswith("E11: ")
    assert "\n" not in notice


def test_the_chat_works_where_files_are_read_only(home):
    with Neovim(home, "-R", "-M") as nvim:
        nvim.open().write("still writable")
        nvim.sees("still writable", "New chat")
        assert "W10" not in nvim.lua("return vim.fn.execute('messages')")


@pytest.mark.parametrize("option", ["nohidden", "winfixbuf"])
def test_a_path_opens_beside_a_window_that_cannot_leave_its_buffer(nvim, script, folder, option):
    (folder / "wanted.txt").touch()
    nvim.run(script.on("Name a file", Say("See wanted.txt")))
    nvim.keys(f"<Esc><C-w>tiunsaved<Esc>:setlocal {option}<CR><C-w>b")
    nvim.point("wanted.txt", "gf")
    nvim.lua("vim.o.hidden = true")
    assert nvim.lua("return vim.fn.expand('%:t')") == "wanted.txt"
    nvim.sees("unsaved")


@pytest.mark.parametrize("command", ["new", "fork", "usage", "rules", "review"])
def test_a_late_answer_leaves_a_typist_in_their_file(nvim, script, folder, command):
    nvim.command("Oar mode autopilot")
    nvim.until(lambda: nvim.conversation["mode"] == "autopilot")
    nvim.run(script.on("Make a file", Write("made.txt", "made\n"), Say("Made.")))
    nvim.sees("1 file changed")
    first = nvim.conversation["id"]
    nvim.command("wincmd t | edit mine.txt")
    with nvim.slow_server():
        nvim.command(f"Oar {command}")
        nvim.keys("ibefore ")
        nvim.until(lambda: nvim.text() == "before ")
    if command in ("new", "fork"):
        nvim.until(lambda: nvim.conversation["id"] != first)
    else:
        nvim.hears("you had moved on")
    nvim.type("and after")
    nvim.until(lambda: "and after" in nvim.text("mine.txt") + nvim.draft)
    assert (nvim.text("mine.txt"), nvim.draft) == ("before and after", "")
