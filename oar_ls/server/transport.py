"""The client's two pipes. A thread waits on each, so a stalled editor never holds up the event loop."""

import asyncio
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress

import anyio

from oar_ls.server.frames import FrameReader, Unreadable

_READ_AHEAD = 4
"""Frames."""
_NEARLY_DRAINED = 256 * 1024
_HOPELESS = 256 * 1024 * 1024
"""A client with this much unread counts as gone."""


class Transport:
    """Make and use it on the event loop."""

    def __init__(self, source: int, sink: int) -> None:
        self._loop = asyncio.get_running_loop()
        self._incoming: asyncio.Queue[bytes | Unreadable | None] = asyncio.Queue()
        self._room = threading.Semaphore(_READ_AHEAD)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._unread = 0
        self._progress = anyio.Event()
        self._receiving = self._sending = True
        threading.Thread(target=self._read, args=(source,), name="stdin", daemon=True).start()
        threading.Thread(target=self._write, args=(sink,), name="stdout", daemon=True).start()

    def __aiter__(self) -> "Transport":
        return self

    async def __anext__(self) -> bytes | Unreadable:
        # Lets the handler of the last message begin before the next message is looked at.
        await asyncio.sleep(0)
        if not self._receiving or (frame := await self._incoming.get()) is None:
            self._receiving = False
            raise StopAsyncIteration
        self._room.release()
        return frame

    def stop_receiving(self) -> None:
        self._receiving = False
        self._incoming.put_nowait(None)

    def send(self, frame: bytes) -> None:
        if self._unread > _HOPELESS:
            self._lose()
        if self._sending:
            self._unread += len(frame)
            self._outgoing.put(frame)

    async def drained(self, leaving: int = _NEARLY_DRAINED) -> None:
        while self._sending and self._unread > leaving:
            await self._progress.wait()

    async def close(self) -> None:
        """Gives the client a moment to read the rest."""
        with anyio.move_on_after(1):
            await self.drained(leaving=0)
        self._lose()

    def _lose(self) -> None:
        if self._sending:
            self._sending = False
            self._outgoing.put(None)
            self._incoming.put_nowait(None)
            self._progress.set()

    def _written(self, count: int) -> None:
        self._unread -= count
        self._progress.set()
        self._progress = anyio.Event()

    def _on_loop(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _read(self, source: int) -> None:
        with suppress(OSError):
            for frame in FrameReader(lambda: os.read(source, 256 * 1024)):
                self._on_loop(self._incoming.put_nowait, frame)
                self._room.acquire()
        self._on_loop(self._incoming.put_nowait, None)

    def _write(self, sink: int) -> None:
        with suppress(OSError), os.fdopen(sink, "wb") as pipe:
            while (frame := self._outgoing.get()) is not None:
                pipe.write(frame)
                pipe.flush()
                self._on_loop(self._written, len(frame))
        self._on_loop(self._lose)
