"""Follows one turn's tool calls, and has the folder looked at around those that may write."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync
from attrs import define, frozen

from oar_ls.core.background import Background
from oar_ls.core.changes.attribution import conclude
from oar_ls.core.changes.observer import Observer
from oar_ls.core.changes.records import SLACK, Progress, TurnFiles
from oar_ls.core.changes.snapshots import TooLarge
from oar_ls.core.git import GitTimeout
from oar_ls.protocol.conversation import ChangeSummary
from oar_ls.providers.requests import ToolCall
from oar_ls.store.changes import Writes
from oar_ls.store.paths import Paths

log = logging.getLogger(__name__)

_WHOLE_TURN = ""
_RETRY_SECONDS = 600


@frozen
class Shared:
    """What the trackers of one server have in common."""

    writes: Writes
    background: Background
    paths: Paths
    failures: dict[Path, float]
    """By folder that could not be snapshotted, when to try again."""
    prune: Callable[[], Awaitable[None]]


@define
class _Window:
    paths: Sequence[str]
    is_command: bool
    rows: list[int]
    has_ended: bool = False


class Tracker:
    """No method raises: a turn goes on without a list of changes rather than fail."""

    def __init__(
        self, shared: Shared, files: TurnFiles, conversation_id: str, folder: Path, gated: bool
    ) -> None:
        self._shared = shared
        self._files = files
        self._conversation_id = conversation_id
        self._folder = folder
        self._gated = gated
        self._started = time.time_ns()
        self._observer: Observer | None = None
        self._windows: dict[str, _Window] = {}
        self._ended: set[str] = set()
        self._lock = anyio.Lock()
        self._has_opened = False
        self._is_finished = False
        self.warning: str | None = None
        """For the user, once the turn has finished: what could not be tracked, and why."""

    async def begin(self) -> None:
        if not self._gated:
            await self._detached(partial(self._open, _WHOLE_TURN, (), ""))

    async def before(self, call: ToolCall) -> None:
        paths = call.files if call.kind != "command" else []
        command = None if call.kind == "edit" and paths else call.command or ""
        self._ended.discard(call.id)
        await self._detached(partial(self._open, call.id, paths, command))

    def after(self, call_id: str) -> None:
        self._ended.add(call_id)
        if (window := self._windows.get(call_id)) and not window.has_ended:
            self._close(window)
            self._shared.background.start(self._catch_up)

    def after_all(self) -> None:
        """The agent has gone, so none of its calls is still running."""
        for call_id in self._windows.keys() - {_WHOLE_TURN}:
            self.after(call_id)

    async def finish(self) -> ChangeSummary | None:
        self._is_finished = True
        if self._observer and not self._has_opened:  # Stopped during a first snapshot, which can be long.
            self._shared.background.start(self._conclude)
            return None
        return await self._conclude()

    async def _conclude(self) -> ChangeSummary | None:
        with anyio.CancelScope(shield=True), self._contained():
            async with self._lock:
                if observer := self._observer:
                    for window in self._windows.values():
                        self._close(window)
                    if self._has_opened:
                        await self._look(observer, whole=observer.progress.snapshot is not None)
                    self._observer = None
                    self._shared.background.start(self._shared.prune)
                    return await settle(
                        self._files, observer.progress, self._conversation_id, self._shared.writes
                    )
        return None

    async def _detached(self, work: Callable[[], Awaitable[None]]) -> None:
        """Waits for work that goes on even if the waiting is cancelled."""
        done = anyio.Event()

        async def run() -> None:
            with self._contained():
                async with self._lock:
                    await work()
            done.set()

        self._shared.background.start(run)
        await done.wait()

    async def _open(self, call_id: str, paths: Sequence[str], command: str | None) -> None:
        if self._is_finished:
            return
        if not self._observer:
            self._folder = await run_sync(self._folder.resolve)
            progress = Progress(folder=str(self._folder), started=self._started, looked=self._started)
            self._observer = Observer(self._files, progress, self._shared.paths)
        observer, writes = self._observer, self._shared.writes
        names = await run_sync(observer.within, paths)
        is_command = command is not None
        if self._gated or call_id == _WHOLE_TURN or set(names) - observer.progress.named.keys():
            await self._look(observer, whole=is_command, naming=names)
        if self._is_finished and not self._has_opened:
            return
        self._has_opened = True
        rows = writes.open(self._conversation_id, (self._folder / name for name in names), None)
        rows += writes.open(self._conversation_id, [self._folder] * is_command, command)
        if earlier := self._windows.get(call_id):
            writes.close(earlier.rows)
        window = self._windows[call_id] = _Window(names, is_command, rows)
        if call_id in self._ended:
            self._close(window)

    def _close(self, window: _Window) -> None:
        window.has_ended = True
        with self._contained():
            self._shared.writes.close(window.rows)

    async def _catch_up(self) -> None:
        with self._contained():
            async with self._lock:
                if self._observer and any(window.has_ended for window in self._windows.values()):
                    await self._look(self._observer, whole=False)

    async def _look(self, observer: Observer, *, whole: bool, naming: Sequence[str] = ()) -> None:
        windows = list(self._windows.values())
        self._windows = {key: window for key, window in self._windows.items() if not window.has_ended}
        commanding = any(window.is_command for window in windows)
        editing = {path for window in windows for path in window.paths} | set(() if self._gated else naming)
        failures = self._shared.failures
        whole = (whole or commanding) and failures.get(self._folder, 0) <= time.monotonic()
        failure = await run_sync(partial(observer.look, whole=whole, editing=editing, commanding=commanding))
        await run_sync(partial(observer.name, naming, late=not self._gated))
        if failure:
            is_slow = isinstance(failure, TooLarge | GitTimeout)
            if self._folder not in failures:
                self.warning = f"What commands change in this folder cannot be listed or undone: {failure}."
            failures[self._folder] = time.monotonic() + _RETRY_SECONDS * is_slow
        elif whole:
            failures.pop(self._folder, None)

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            log.exception("Changes could not be tracked")
            self.warning = f"This turn's changes could not all be kept: {error}."


async def settle(
    files: TurnFiles, progress: Progress, conversation_id: str, writes: Writes
) -> ChangeSummary | None:
    """Turns a turn's progress into its record."""
    record = await run_sync(
        conclude, progress, files.copies, conversation_id, writes.since(progress.started - SLACK)
    )
    await run_sync(files.conclude, record)
    return record.summary() if record.files else None
