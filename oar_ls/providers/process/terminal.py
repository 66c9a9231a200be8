"""A child in a pseudo-terminal, for programs that will not work on pipes."""

import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import Process

from oar_ls.providers.process.children import spawn
from oar_ls.providers.process.launchers import Argv

_SIZE = (50, 500)
"""Rows and columns: wide, so that an address is not broken across lines."""


class Terminal:
    def __init__(self, process: Process, descriptor: int) -> None:
        self.process = process
        self._descriptor = descriptor

    async def receive(self) -> bytes:
        """More output. Raises `anyio.EndOfStream` once the program has closed the terminal."""
        while True:
            await anyio.wait_readable(self._descriptor)
            try:
                data = os.read(self._descriptor, 65536)
            except BlockingIOError:
                continue
            except OSError:
                data = b""
            if not data:
                raise anyio.EndOfStream
            return data

    async def send(self, data: bytes) -> None:
        while data:
            await anyio.wait_writable(self._descriptor)
            with suppress(BlockingIOError):
                data = data[os.write(self._descriptor, data) :]

    def redraw(self) -> None:
        """Has a full-screen program draw everything again, by changing its width by one column."""
        if sys.platform != "win32":
            import termios

            rows, columns = termios.tcgetwinsize(self._descriptor)
            termios.tcsetwinsize(self._descriptor, (rows, columns ^ 1))

    async def wait(self) -> int:
        return await self.process.wait()


@asynccontextmanager
async def spawn_in_terminal(
    argv: Argv, *, env: Mapping[str, str], cwd: str | os.PathLike[str] | None = None
) -> AsyncIterator[Terminal]:
    """As `spawn`. Keep receiving: a program stalls when its terminal is full."""
    if sys.platform == "win32":
        raise OSError("oar-ls cannot give a program a terminal on Windows")
    import shutil
    import termios

    if not shutil.which(argv[0], path=env.get("PATH")):
        raise FileNotFoundError(f"{argv[0]} is not a program")
    ours, theirs = os.openpty()
    with os.fdopen(ours, "rb", 0), os.fdopen(theirs, "rb", 0) as child_end:
        os.set_blocking(ours, False)
        termios.tcsetwinsize(theirs, _SIZE)
        # The leader of a new session that opens a terminal by name makes it the controlling one.
        command = ["/bin/sh", "-c", 'exec "$@" <>"$0"', os.ttyname(theirs), *argv]
        variables = {**env, "TERM": "xterm-256color"}
        async with spawn(
            command, env=variables, cwd=cwd, stdin=theirs, stdout=theirs, stderr=theirs
        ) as process:
            child_end.close()
            yield Terminal(process, ours)
