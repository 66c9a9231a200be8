"""The scripted model, in a process of its own so that playing it takes no time from the clock's thread."""

import multiprocessing
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from tests.vendors.rig import rig_class
from tests.vendors.script import Say, Script

SHORT, LONG = "Say hello, briefly.", "Say a great deal."
CHUNKS = 20_000
REPLIES = {SHORT: Say("Hello there."), LONG: Say("word " * CHUNKS + "end.", chunks=CHUNKS + 1)}


class Model(NamedTuple):
    anthropic: str
    openai: str


@contextmanager
def scripted_model() -> Iterator[Model]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_play, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    with ours:
        yield ours.recv()
    process.join()


def forget_requests(script: Any) -> None:
    """A script keeps every request for tests to look at, which would soon fill the memory."""
    script.seen = deque(maxlen=1)


def _play(parent: Connection) -> None:
    script = Script(Path(tempfile.gettempdir()))
    forget_requests(script)
    for cue, reply in REPLIES.items():
        script.on(cue, reply)
    parent.send(Model(*(rig_class(name)(script).url for name in ("claude-api", "openai"))))
    parent.poll(None)
