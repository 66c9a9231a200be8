"""Real Neovim with the plugin, driven by keys and read off its screen."""

import contextlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

import psutil
import pynvim

from tests.neovim.screen import Screen
from tests.support import tools
from tests.support.client import PATIENCE, until

PLUGIN = Path(__file__).parents[2] / "editors" / "neovim"

# Keeps what would open in a browser, and what was notified, where a test can read it.
PRELUDE = """
vim.o.swapfile, vim.o.termguicolors, vim.o.more = false, true, false
_G.opened, _G.notices = {}, {}
vim.ui.open = function(target) table.insert(opened, target) return {} end
vim.notify = function(message) table.insert(notices, message) end
"""


# In one go, so that nothing is drawn and no dialog opens between finding the text and typing on it.
POINT = r"""
local text, keys = ...
if vim.fn.mode() ~= 'n' then
  vim.api.nvim_input([[<C-\><C-n>]])
  return false
elseif vim.bo.filetype == 'oar-composer' then
  vim.cmd.wincmd('k')
end
for row = vim.fn.line('$'), 1, -1 do
  local column = vim.fn.strridx(vim.fn.getline(row), text)
  if column >= 0 then
    vim.fn.cursor(row, column + 1)
    vim.api.nvim_input(keys)
    return true
  end
end
"""


def _attach(socket):
    """The socket's file is there a moment before Neovim listens on it."""
    with contextlib.suppress(ConnectionRefusedError):
        return socket.exists() and pynvim.attach("socket", path=str(socket))


class Neovim:
    """`Neovim(home)` starts in the home's project. Call `home.connect()` first, so that its rigs are set up."""

    def __init__(self, home, *arguments, size=(140, 44), plugin=PLUGIN, env=None, program=None):
        self.home = home
        self._scratch = tempfile.TemporaryDirectory()
        socket = Path(self._scratch.name) / "nvim"
        prelude = socket.with_name("prelude.lua")
        prelude.write_text(PRELUDE + (f"vim.opt.runtimepath:prepend([[{plugin}]])" if plugin else ""))
        program = program or os.environ.get("OAR_TEST_NVIM") or tools.nvim()
        self.process = subprocess.Popen(
            [program, "--embed", "--listen", socket, "-i", "NONE", "--cmd", f"luafile {prelude}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=home.env | (env or {}),
            cwd=home.folder,
        )
        self.api = until(lambda: _attach(socket), "Neovim's socket")
        self._screen = Screen()
        self._servers = []
        self.api.ui_attach(*size, rgb=True, ext_linegrid=True)
        until(lambda: self.lua("return vim.v.vim_did_enter"), "Neovim to start")

    def lua(self, code, *arguments):
        if self.api.api.get_mode()["blocking"]:
            until(self._unblock, "Neovim to take requests")
        return self.api.exec_lua(code, *arguments)

    def _unblock(self):
        mode = self.api.api.get_mode()
        if mode["blocking"] and mode["mode"].startswith("r"):
            self.api.input("<CR>")
            raise AssertionError("Neovim stopped at a message:\n" + self.api.command_output("messages"))
        return not mode["blocking"]

    def keys(self, keys):
        """Types, in Vim's key notation."""
        self.api.input(keys)
        self.lua("return")

    def type(self, text):
        self.keys(text.replace("<", "<lt>").replace("\n", "<CR>"))

    def command(self, command):
        self.keys("<C-\\><C-n>:" + command.replace("<", "<lt>") + "<CR>")

    def screen(self):
        self.lua("vim.rpcnotify(..., 'drawn')", self.api.channel_id)
        self.notified("drawn")
        return self._screen

    def notified(self, name):
        """Keeps the screen up to date until Neovim sends this notification."""
        while (message := self.api.next_message()).name != name:
            if message.name == "redraw":
                self._screen.apply(message.args)

    def until(self, condition, what="the condition"):
        def checked():
            self.check()
            return condition()

        return until(checked, lambda: f"{what}, with notices {self.notices} and on screen:\n{self.screen()}")

    def check(self):
        """Fails if the plugin has raised an error."""
        errors = self.lua("return vim.fn.execute('messages') .. table.concat(notices, '\\n')")
        assert "stack traceback" not in errors, errors
        assert not any(re.match(r"E\d+: ", notice) for notice in self.notices), errors

    def sees(self, *texts):
        """Waits until the screen shows all of them."""
        self.until(lambda: all(text in str(self.screen()) for text in texts), texts)

    def misses(self, text):
        self.until(lambda: text not in str(self.screen()), f"{text!r} to go")

    def hears(self, text):
        self.until(lambda: any(text in notice for notice in self.notices), f"the notice {text!r}")
        self.lua("notices = {}")

    @property
    def notices(self):
        return self.lua("return notices")

    @property
    def opened(self):
        return self.lua("return opened")

    @property
    def filetype(self):
        return self.lua("return vim.bo.filetype")

    @property
    def mode(self):
        return self.lua("return vim.fn.mode()")

    def text(self, name=0):
        """A buffer's text, the current one's by default."""
        code = "return vim.api.nvim_buf_get_lines(... == 0 and 0 or vim.fn.bufnr(...), 0, -1, true)"
        return "\n".join(self.lua(code, name))

    @property
    def transcript(self):
        return self.text("oar://chat")

    @property
    def draft(self):
        return self.text("oar://composer")

    @property
    def conversation(self):
        return self.lua("local chat = require('oar.chat').current return chat and chat.state.conversation")

    def open(self):
        self.command("Oar")
        self.until(lambda: self.conversation, "the chat")
        self.server()
        return self

    def new(self, provider=""):
        """Leaves the composer empty and in Insert mode, in a chat with no messages."""
        self.command(f"Oar new {provider}")
        self.until(lambda: (self.filetype, self.mode) == ("oar-composer", "i"), "the composer")
        self.until(lambda: provider in ("", self.conversation["provider"]), provider)
        self.server()
        return self

    def write(self, text):
        if (self.filetype, self.mode) != ("oar-composer", "i"):
            self.command("Oar")
        self.type(text)

    def send(self, text, key="<C-s>"):
        self.write(text)
        self.keys(key)
        self.until(lambda: not self.draft, "the message to be taken")

    def run(self, text):
        """Sends, and waits for the end of the turn."""
        last = "return require('oar.chat').current.state:last_turn()"
        before = (self.lua(last) or {}).get("id")
        self.send(text)
        self.until(
            lambda: (turn := self.lua(last)) and turn["id"] != before and "endedAt" in turn, "the turn"
        )

    def idle(self):
        self.until(lambda: self.conversation["state"] == "idle", "the chat to be idle")

    def point(self, text, keys=""):
        """Types on the last `text` in the current window, or in the transcript from the composer."""
        self.until(lambda: self.lua(POINT, text, keys), repr(text))
        self.lua("return")

    def press(self, text):
        self.point(text, "<CR>")

    def choose(self, text):
        """Answers `vim.ui.select`, which lists numbered lines."""

        def number():
            if self.mode != "c":
                return None
            lines = [line.strip() for line in str(self.screen()).splitlines()]
            found = [line.split(":")[0] for line in lines if text in line and line.split(":")[0].isdigit()]
            return found[-1] if found else None

        self.keys(self.until(number, f"the choice {text!r}") + "<CR>")

    def enter(self, prompt, text):
        """Answers `vim.ui.input`."""
        self.until(lambda: prompt in self.lua("return vim.fn.getcmdprompt()"), f"the prompt {prompt!r}")
        self.keys("<C-u>")
        self.type(text + "\n")

    def server(self):
        """The process of the server that this Neovim has started."""
        children = psutil.Process(self.process.pid).children()
        self._servers += [child for child in children if child not in self._servers]
        return self._servers[-1]

    @contextlib.contextmanager
    def slow_server(self):
        """Nothing is answered until the block ends."""
        server = self.server()
        server.suspend()
        try:
            yield
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                server.resume()

    def resize(self, width, height):
        self.api.ui_try_resize(width, height)

    def shot(self, name):
        """Saves a screenshot, when OAR_SHOTS names a folder."""
        if folder := os.environ.get("OAR_SHOTS"):
            screen = self.screen()
            screen.save(Path(folder) / f"neovim-{screen.width}-{name}.png")

    def quit(self):
        """`:qa`, which leaves the server to finish its work."""
        with contextlib.suppress(EOFError, OSError):
            self.api.input("<C-\\><C-n>:qa!<CR>")
        self.process.wait(PATIENCE)

    def close(self):
        if self.process.poll() is None:
            with contextlib.suppress(IndexError):
                self.server()
            self.process.kill()
            self.process.wait()
        self.process.stdin.close()
        self.api.close()
        for server in self._servers:
            with contextlib.suppress(psutil.NoSuchProcess):
                server.terminate()
        self._scratch.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
