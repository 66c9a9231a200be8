import os
import shutil

import pytest

from tests.neovim.driver import Neovim
from tests.support.home import Home

# The transcript as the journey's events left it, and drawn from nothing. The line with a clock is left out.
REDRAW = """
local transcript = require('oar.panel.transcript')
local function drawn()
  transcript.render()
  local lines = vim.api.nvim_buf_get_lines(transcript.canvas().buf, 0, -1, true)
  return vim.tbl_filter(function(line) return not line:find(' stops$') end, lines)
end
require('oar.panel').show()
local piecemeal = drawn()
require('oar.bus').emit('chat')
return { piecemeal, drawn() }
"""

CLEAR = """
local composer = require('oar.panel.composer').buffer()
vim.api.nvim_buf_set_lines(composer, 0, -1, true, {})
vim.cmd('tabnew | silent tabonly! | silent %bwipeout!')
"""


def pytest_generate_tests(metafunc):
    """With OAR_SHOTS, every journey also runs at 80x24."""
    if "size" in metafunc.fixturenames and os.environ.get("OAR_SHOTS"):
        metafunc.parametrize("size", [(140, 44), (80, 24)], ids=["full", "small"], scope="session")


@pytest.fixture(scope="session")
def size():
    return (140, 44)


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("neovim")) as home:
        home.add("claude-api")
        home.add("openai-image")
        home.connect(editor=True).request("oar/folder/trust", folder=str(home.folder), trusted=False)
        yield home


@pytest.fixture(scope="session")
def editor(shared_home, size):
    with Neovim(shared_home, size=size) as neovim:
        yield neovim


@pytest.fixture
def nvim(editor, shared_home, other):
    """The shared Neovim, with one new chat and an empty folder: nothing that an earlier test began is left."""
    editor.lua("opened, notices = {}, {} vim.cmd('messages clear')")
    editor.keys("<Esc><Esc>")
    editor.lua(CLEAR)
    for archived in (False, True):
        for each in other.request("oar/conversation/list", archived=archived)["conversations"]:
            other.request("oar/conversation/delete", conversationId=each["id"])
    editor.until(lambda: not editor.conversation, "the last chat to go")
    for path in shared_home.folder.iterdir():
        (shutil.rmtree if path.is_dir() else os.remove)(path)
    editor.lua("notices = {}")
    yield editor.new("claude-api")
    shared_home.script.release()
    print(shared_home.log()[-3000:])
    editor.check()
    piecemeal, afresh = editor.lua(REDRAW)
    assert piecemeal == afresh


@pytest.fixture
def script(shared_home):
    return shared_home.script


@pytest.fixture
def folder(shared_home):
    return shared_home.folder


@pytest.fixture
def other(shared_home):
    """Another window on the same home."""
    return shared_home.clients[0]
