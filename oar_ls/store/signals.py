"""Waking tasks, in this server or another. A signal says only that a topic is worth another look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import StrEnum, auto
from pathlib import Path

import anyio

from oar_ls.store.paths import Paths
from oar_ls.store.servers import Servers
from oar_ls.store.watching import watch


class Topic(StrEnum):
    """What is not about one conversation. A conversation's id is the topic of its events."""

    LIST = auto()
    PROVIDERS = auto()
    JOBS = auto()
    TRUST = auto()
    USAGE = auto()
    REQUESTS = auto()
    RESULTS = auto()


def owner_topic(conversation_id: str) -> str:
    """Wakes a conversation's owner."""
    return f"owner-{conversation_id}"


class Bell:
    """Remembers a ring until it is waited for, so none is lost between a look and the wait."""

    def __init__(self) -> None:
        self._event = anyio.Event()

    def ring(self) -> None:
        self._event.set()

    async def wait(self, patience: float | None = None) -> None:
        with nullcontext() if patience is None else anyio.move_on_after(patience):
            await self._event.wait()
            self._event = anyio.Event()


class Signals:
    """A topic is any text that can name a file."""

    def __init__(self, paths: Paths, servers: Servers) -> None:
        self._folder = paths.servers
        self._servers = servers
        self._bells: defaultdict[str, set[Bell]] = defaultdict(set)

    @contextmanager
    def listen(self, *topics: str) -> Iterator[Bell]:
        bell = Bell()
        for topic in topics:
            self._bells[topic].add(bell)
        try:
            yield bell
        finally:
            for topic in topics:
                self._bells[topic].discard(bell)
                if not self._bells[topic]:
                    del self._bells[topic]

    def send(self, topic: str, servers: Iterable[str]) -> None:
        for server in servers:
            if server == self._servers.me:
                self._ring(topic)
            else:
                with suppress(OSError):  # That server has gone.
                    (self._folder / server / topic).touch()

    def broadcast(self, topic: str) -> None:
        """To every server, this one included."""
        self.send(topic, self._servers.listed())

    async def run(self) -> None:
        def ring(paths: set[Path]) -> None:
            for path in paths:
                self._ring(path.name)

        await watch(
            self._folder / self._servers.me, ring, watch_filter=None, debounce=30, step=15, recursive=False
        )

    def _ring(self, topic: str) -> None:
        for bell in self._bells.get(topic, ()):
            bell.ring()
