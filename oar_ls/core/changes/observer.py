"""Looking at the folder during a turn, and noting each change as a step. Everything here blocks."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from oar_ls.core.changes.copies import Version, changed_at, is_direct, look
from oar_ls.core.changes.records import SLACK, Cause, Progress, Step, TurnFiles
from oar_ls.core.changes.snapshots import Sides, Snapshot, Snapshots
from oar_ls.core.git import GitError
from oar_ls.store.paths import Paths

MAX_KEPT_FILES = 20_000


class Observer:
    def __init__(self, files: TurnFiles, progress: Progress, paths: Paths) -> None:
        self.progress = progress
        self._files = files
        self._folder = Path(progress.folder)
        self._snapshots = Snapshots(paths, self._folder)
        self._stamps: dict[str, int | None] = {}

    def within(self, paths: Iterable[str]) -> list[str]:
        """The real files that these lead to, where those are in the folder and not a repository's own."""
        real = (Path(os.path.realpath(self._folder / path)) for path in paths if "\0" not in path)
        inside = (path.relative_to(self._folder) for path in real if self._folder in path.parents)
        return sorted({path.as_posix() for path in inside if ".git" not in map(str.lower, path.parts)})

    def look(self, *, whole: bool, editing: Collection[str], commanding: bool) -> GitError | OSError | None:
        """Notes what has changed since the last look, given what was running. Returns why a snapshot failed."""
        progress, started = self.progress, time.time_ns()
        changes: dict[str, Sides] = {}
        failure = None
        if whole:
            last, progress.snapshot = progress.snapshot, None
            try:
                progress.snapshot = self._snapshots.take()
                changes = self._compare(last, progress.snapshot)
            except (GitError, OSError) as error:
                # A store that was pruned between two commands has lost nothing of the turn's.
                failure = error if commanding or not progress.snapshot else None
        uncovered = self._uncovered(changes)
        for path, before in progress.named.items():
            after = progress.named[path] = self._reread(path, before)
            changes[path] = before, after
        gone = {before.id for before, after in changes.values() if before and before != after}
        for path, (before, after) in changes.items():
            status = look(self._folder / path) if before != after else None
            changed = changed_at(status) if status else None
            is_old = changed is not None and changed < progress.looked
            if before == after or (path in uncovered and is_old):
                continue
            cause: Cause = "edit" if path in editing else "command" if commanding else "gap"
            is_unknown = after is not None and not before and after.id not in gone
            step = Step(
                path=path,
                before=before,
                after=after,
                cause=cause,
                since=progress.looked,
                until=time.time_ns(),
                changed=changed,
                uncertain=path in uncovered,
                arrived=is_unknown and status is not None and status.st_mtime_ns < progress.looked - SLACK,
            )
            progress.steps.append(step)
        progress.looked = started
        return failure

    def name(self, paths: Iterable[str], *, late: bool) -> None:
        """Starts to watch files that a tool edits. `late`: it may have done so already."""
        progress = self.progress
        for path in paths:
            if path not in progress.named:
                progress.named[path] = self._reread(path, None)
                if late and (self._stamps.get(path) or 0) > progress.started:
                    progress.missed.append(path)
        self._files.save(progress)

    def _reread(self, path: str, known: Version | None) -> Version | None:
        if not is_direct(self._folder / path):
            return None
        status = look(self._folder / path)
        stamp = changed_at(status) if status else None
        # A file's time is coarse, so one that had only just changed when it was read may have changed again.
        if stamp and stamp == self._stamps.get(path) and stamp < self.progress.looked - 2 * 10**9:
            return known
        self._stamps[path] = stamp
        try:
            return self._files.copies.capture(self._folder / path)
        except PermissionError:
            return known

    def _compare(self, last: Snapshot | None, snapshot: Snapshot) -> dict[str, Sides]:
        if not last or last == snapshot:
            return {}
        changes = {
            path: (before, after)
            for path, (before, after) in self._snapshots.compare(last, snapshot).items()
            if after or not self._is_there(path)  # Else it has only become unreadable.
        }
        room = max(0, MAX_KEPT_FILES - len(self.progress.steps))
        versions = {side for sides in list(changes.values())[:room] for side in sides if side}
        wanted = {side.id for side in versions if not side.is_huge and not self._files.copies.has(side)}
        for content in self._snapshots.objects.contents(sorted(wanted)):
            self._files.copies.put(content)
        return changes

    def _is_there(self, path: str) -> bool:
        return bool(look(self._folder / path)) and is_direct(self._folder / path)

    def _uncovered(self, changes: dict[str, Sides]) -> set[str]:
        """The seemingly new files that may only have stopped being ignored."""
        loosened = []
        for path, sides in changes.items():
            if path.rpartition("/")[2] == ".gitignore":
                with suppress(OSError):
                    old, new = (set(self._files.copies.get(side).splitlines()) for side in sides)
                    if not (old - new or (old and any(line.startswith(b"!") for line in new - old))):
                        continue
                loosened.append(path.removesuffix(".gitignore"))
        new_files = (path for path, (before, _) in changes.items() if not before)
        return {path for path in new_files if path.startswith(tuple(loosened))} - self.progress.named.keys()
