"""The log file, which all servers share. It is capped in size, and no key reaches it."""

import logging
import os
import threading
import traceback
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path

_FILE_BYTES = 2 * 1024 * 1024
_ENTRY_CHARACTERS = 10_000


class Log(logging.Formatter):
    def __init__(self, folder: Path) -> None:
        super().__init__("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s")
        self.path = folder / "server.log"
        self.redact: Callable[[str], str] = str
        """Takes the keys out of a text, once the core has read them."""

    def start(self) -> None:
        """From here on, whatever this process or a child of it prints is logged too."""
        logging.raiseExceptions = False
        logging.basicConfig(handlers=[self.handler()], level=logging.WARNING)
        logging.captureWarnings(True)
        logging.getLogger("oar_ls").setLevel(logging.INFO)
        logging.getLogger("pygls").setLevel(logging.CRITICAL)  # It would log the params of a failed request.

        source, sink = os.pipe()
        os.dup2(sink, 1)
        os.dup2(sink, 2)
        os.close(sink)
        threading.Thread(target=_log_lines, args=(source,), name="output", daemon=True).start()

    def handler(self) -> logging.Handler:
        handler = RotatingFileHandler(self.path, "a", _FILE_BYTES, 1, "utf-8", delay=True, errors="replace")
        handler.setFormatter(self)
        return handler

    def format(self, record: logging.LogRecord) -> str:
        record.message = record.getMessage()
        record.asctime = self.formatTime(record)
        lines = [self.formatMessage(record)]
        if record.exc_info and (error := record.exc_info[1]):
            lines += _describe(error)
        return self.redact("\n  ".join(lines))[:_ENTRY_CHARACTERS]


def _describe(error: BaseException, depth: int = 5) -> list[str]:
    """A line for the error and for each that led to it, naming where it was raised."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__))[-8:])
    places = " < ".join(f"{Path(frame.f_code.co_filename).name}:{line}" for frame, line in frames)
    causes = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    earlier = [line for cause in causes if cause and depth for line in _describe(cause, depth - 1)]
    return [f"{type(error).__name__}: {error} ({places})", *earlier]


def _log_lines(source: int) -> None:
    with os.fdopen(source, encoding="utf-8", errors="replace") as pipe:
        while line := pipe.readline(10 * _ENTRY_CHARACTERS):
            logging.getLogger("oar_ls.output").info("%s", line.rstrip())
