"""Writing text that cannot drive the terminal, and asking the person at it."""

import os
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

_CONTROLS = {code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"}
_CONTROLS |= dict.fromkeys(range(0x7F, 0xA0), "\ufffd")
_IN_REPLIES = _CONTROLS | {ord("\r"): ""}
# Marks that reverse the text's direction could make a command read as another.
_IN_REMARKS = _CONTROLS | dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd")

DIM, BOLD, RED, GREEN = "2", "1", "31", "32"


def write(text: str) -> None:
    """To stdout, which carries the result and nothing else."""
    sys.stdout.buffer.write(text.translate(_IN_REPLIES).encode(errors="replace"))
    sys.stdout.buffer.flush()


def tell(text: str, style: str = "", end: str = "\n") -> None:
    """To stderr."""
    text = text.translate(_IN_REMARKS)
    if style and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{style}m{text}\x1b[0m"
    print(text, end=end, file=sys.stderr, flush=True)


class Unanswered(Exception):
    """The terminal has closed, or the question no longer stands."""


class Person:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._reader: threading.Thread | None = None

    @classmethod
    def find(cls) -> Self | None:
        if os.isatty(0):
            return cls(0)
        if sys.stderr.isatty():  # Only stdin is a pipe.
            with suppress(OSError):
                return cls(os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDONLY))
        return None

    def ask(self, prompt: str, stands: Callable[[], bool] = lambda: True) -> str:
        self._discard_typeahead()
        tell(f"{prompt} ", BOLD, end="")
        if not (self._reader and self._reader.is_alive()):
            self._reader = threading.Thread(target=self._read_line, daemon=True)
            self._reader.start()
        while stands():
            with suppress(queue.Empty):
                if not (line := self._lines.get(timeout=0.1)):
                    break
                return line.decode(errors="replace").strip()
        tell("")
        raise Unanswered

    def confirm(self, question: str) -> bool:
        return self.ask(f"{question} [y/N]").lower() in ("y", "yes")

    def _read_line(self) -> None:
        try:
            self._lines.put(os.read(self._descriptor, 65536))
        except OSError:
            self._lines.put(b"")

    def _discard_typeahead(self) -> None:
        """What was typed before a question showed is no answer to it."""
        while not self._lines.empty():
            self._lines.get()
        if sys.platform != "win32":
            import termios

            with suppress(termios.error):
                termios.tcflush(self._descriptor, termios.TCIFLUSH)
