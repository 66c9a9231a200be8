"""Runs `oar-ls` as a person would: on pipes, or on a terminal."""

import os
import pty
import subprocess
import sys
import threading
from contextlib import suppress

from tests.support.client import PATIENCE, until

OAR_LS = [sys.executable, "-m", "oar_ls"]


def oar_ls(home, *arguments, stdin="", command=OAR_LS):
    return subprocess.run(
        [*command, *arguments],
        input=stdin,
        env=home.env,
        cwd=home.folder,
        capture_output=True,
        encoding="utf-8",
        timeout=2 * PATIENCE,
        check=False,
    )


class Terminal:
    """A command with a terminal of its own, so that Ctrl-C is a real one."""

    def __init__(self, home, *arguments, command=OAR_LS):
        self._keys, device = pty.openpty()
        login = (
            "import os, signal, sys; os.login_tty(0);"
            "signal.signal(signal.SIGINT, signal.SIG_DFL);"  # A run in the background hands it down ignored.
            "os.execvp(sys.argv[1], sys.argv[1:])"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-Sc", login, *command, *arguments],
            stdin=device,
            env=home.env | {"NO_COLOR": "1", "TERM": "xterm-256color"},
            cwd=home.folder,
        )
        os.close(device)
        self._output = b""
        self._seen = 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def text(self):
        return self._output.decode(errors="replace").replace("\r\n", "\n")

    def expect(self, text):
        """Waits for this text, after the last that was expected."""
        until(lambda: text in self.text[self._seen :], lambda: f"{text!r} in {self.text!r}")
        self._seen = self.text.index(text, self._seen) + len(text)

    def type(self, keys):
        os.write(self._keys, keys.encode())

    def reply(self, prompt, line):
        self.expect(prompt)
        self.type(line + "\n")

    def wait(self):
        until(lambda: self.process.poll() is not None, lambda: f"the end of {self.text!r}")
        self._reader.join(PATIENCE)
        return self.process.returncode

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._keys, 65536):
                self._output += data

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._keys)
