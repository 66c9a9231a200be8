"""`oar-ls ask`: reads the prompt, and starts the server before loading anything slow."""

import os
import select
import sys
from pathlib import Path
from typing import Any

from oar_ls.cli.launch import start_server
from oar_ls.cli.terminal import DIM, tell

_PIPE_SECONDS = 1.0


def run(words: list[str], folder: Path, **options: Any) -> int:
    server = start_server()

    from oar_ls.cli.connection import Connection
    from oar_ls.cli.errand import Errand

    with Connection(server, folder) as connection:
        if not (text := _prompt(words)).strip():
            tell("oar-ls: The prompt is empty.")
            return 2
        return Errand(connection=connection, text=text, folder=folder, **options).run()


def _prompt(words: list[str]) -> str:
    typed = " ".join(word for word in words if word != "-")
    if words and "-" not in words and not _is_piped():
        return typed
    if os.isatty(0):
        tell("Type the message, and end it with Ctrl-D.", DIM)
    piped = sys.stdin.buffer.read().decode("utf-8-sig", "replace").rstrip()
    return "\n\n".join(filter(None, [typed, piped]))


def _is_piped() -> bool:
    """A caller may leave us a pipe that it never writes to or closes."""
    if sys.stdin is None or os.isatty(0):
        return False
    if sys.platform == "win32" or select.select([0], [], [], _PIPE_SECONDS)[0]:
        return True
    tell("Nothing came on stdin, so it is left out. Add - to the prompt to wait for it.", DIM)
    return False
