"""What each turn changed in its folder, and undoing it."""

import logging
import shutil
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import anyio
from anyio.to_thread import run_sync

from oar_ls.core.background import Background
from oar_ls.core.changes import pruning, review
from oar_ls.core.changes.copies import changed_at, look
from oar_ls.core.changes.objects import store_name
from oar_ls.core.changes.observer import Observer
from oar_ls.core.changes.records import Progress, Record, TurnFiles, safe_name
from oar_ls.core.changes.snapshots import stores
from oar_ls.core.changes.tracker import Shared, Tracker, settle
from oar_ls.protocol.changes import ChangesResult, UndoParams, UndoResult, VersionsParams, VersionsResult
from oar_ls.protocol.chat import TurnRef
from oar_ls.protocol.conversation import ChangeSummary
from oar_ls.protocol.errors import OarError
from oar_ls.store.changes import Writes
from oar_ls.store.shared import Store

__all__ = ["Changes", "Tracker"]

log = logging.getLogger(__name__)

_PRUNE_SECONDS = 3600


class Changes:
    def __init__(self, store: Store, background: Background) -> None:
        self._turns = store.paths.data / "changes"
        self._shared = Shared(Writes(store), background, store.paths, {}, self._prune)
        self._undoing = anyio.Lock()

    def track(self, conversation_id: str, turn_id: str, folder: Path, *, gated: bool) -> Tracker:
        """`gated`: the tracker will hear of every call that may write, before it runs."""
        return Tracker(self._shared, self._files(conversation_id, turn_id), conversation_id, folder, gated)

    async def recover(self, conversation_id: str, turn_id: str) -> ChangeSummary | None:
        """Finishes a dead server's turn. Whatever has changed since it last looked is doubtful."""
        files = self._files(conversation_id, turn_id)
        try:
            if not (progress := await run_sync(files.load, Progress)):
                return await self.summary(conversation_id, turn_id)
            observer = Observer(files, progress, self._shared.paths)
            await run_sync(
                partial(observer.look, whole=bool(progress.snapshot), editing=(), commanding=False)
            )
            return await settle(files, progress, conversation_id, self._shared.writes)
        except (OSError, OarError):
            log.exception("An interrupted turn's changes could not be recovered")
            return None

    async def summary(self, conversation_id: str, turn_id: str) -> ChangeSummary | None:
        record = await run_sync(self._files(conversation_id, turn_id).load, Record)
        return record.summary() if record else None

    async def list(self, turn: TurnRef) -> ChangesResult:
        files = self._files(turn.conversation_id, turn.turn_id)
        record = await run_sync(files.load, Record)
        return ChangesResult(files=await run_sync(review.describe, record, files.copies) if record else [])

    async def versions(self, params: VersionsParams) -> VersionsResult:
        files, record = await self._record(params)
        return await run_sync(review.versions, record, files.copies, params.path)

    async def undo(
        self, params: UndoParams, unsaved: Callable[[Path], bool], folder: Path | None = None
    ) -> UndoResult:
        """`folder` is where the conversation's folder is now, if it may have moved."""
        return await self._apply(params, unsaved, folder, undo=True)

    async def redo(
        self, params: UndoParams, unsaved: Callable[[Path], bool], folder: Path | None = None
    ) -> UndoResult:
        return await self._apply(params, unsaved, folder, undo=False)

    async def forget(self, conversation_id: str) -> None:
        self._shared.writes.forget(conversation_id)
        await run_sync(partial(shutil.rmtree, self._turns / safe_name(conversation_id), ignore_errors=True))

    def saved(self, path: Path) -> None:
        """The user has saved a file in the editor."""
        self._by_user([path.resolve()])

    def _by_user(self, paths: Iterable[Path]) -> None:
        statuses = {path: look(path) for path in paths}
        times = {path: changed_at(status) if status else time.time_ns() for path, status in statuses.items()}
        self._shared.writes.by_user(times)

    def _files(self, conversation_id: str, turn_id: str) -> TurnFiles:
        return TurnFiles(self._turns, conversation_id, turn_id)

    async def _record(self, turn: TurnRef) -> tuple[TurnFiles, Record]:
        files = self._files(turn.conversation_id, turn.turn_id)
        if record := await run_sync(files.load, Record):
            return files, record
        if await run_sync(files.load, Progress):
            raise OarError("busy", "This turn is still running. Stop it, or wait for it to end.")
        why = (
            f"It changed no file, or its copies were cleared to save space or after {pruning.KEPT_DAYS} days."
        )
        raise OarError("notFound", f"No changes are kept for this turn. {why}")

    async def _apply(
        self, params: UndoParams, unsaved: Callable[[Path], bool], folder: Path | None, *, undo: bool
    ) -> UndoResult:
        async with self._undoing:
            files, record = await self._record(params)
            root = await anyio.Path(folder or record.folder).resolve()
            if not await root.is_dir():
                raise OarError("notFound", f"The folder {root} is missing.")
            record.folder = str(root)
            chosen = review.select(record, params, undo=undo)
            paths = {review.shown(name): Path(root, name) for name in chosen}
            held = {name for name in chosen if name in paths and unsaved(paths[name])}
            with anyio.CancelScope(shield=True):
                result = await run_sync(partial(review.apply, record, files.copies, chosen, held, undo=undo))
                await run_sync(files.save, record)
            self._by_user(paths[name] for name in result.restored)
            return result

    async def _prune(self) -> None:
        mark = self._turns / "pruned"
        if (status := look(mark)) and status.st_mtime > time.time() - _PRUNE_SECONDS:
            return
        moment = time.time()
        busy = {store_name(write.path) for write in self._shared.writes.since(time.time_ns())}
        self._turns.mkdir(exist_ok=True)
        mark.touch()
        await run_sync(pruning.prune, self._turns, stores(self._shared.paths), busy, moment)
