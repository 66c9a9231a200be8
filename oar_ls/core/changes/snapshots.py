"""Snapshots of a whole folder. The project's own repository is only ever read."""

import json
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import cattrs
from attrs import define, field

from oar_ls.core.changes.copies import (
    MAX_FILE_BYTES,
    Version,
    huge,
    identify,
    is_direct,
    look,
    mode_of,
    replace,
)
from oar_ls.core.changes.objects import Objects
from oar_ls.core.git import GitError, GitTimeout, fields, git
from oar_ls.store.locks import Lock
from oar_ls.store.paths import Paths

MAX_FILES = 200_000
MAX_BYTES = 2**30
"""Both count what is new or changed in one snapshot."""
_LISTING_SECONDS = 20
_PLACEHOLDER = ".oar-placeholder"
_ABSENT = "000000"

Sides = tuple[Version | None, Version | None]


class TooLarge(GitError):
    pass


@define
class Snapshot:
    tree: str = ""
    modes: dict[str, int] = field(factory=dict)
    """Of the files whose permissions are not the usual ones, which are all that a tree records."""
    huge: dict[str, Version] = field(factory=dict)
    index: str = ""
    """A stamp of the index that this was made from."""
    fresh: list[str] = field(factory=list)
    """Files that had only just changed. Git counts whole seconds, so it would miss a change of mode now."""


def stores(paths: Paths) -> Path:
    return paths.cache / "snapshots"


class Snapshots:
    """Every method blocks, and raises `GitError` or `OSError`."""

    def __init__(self, paths: Paths, folder: Path) -> None:
        self.objects = Objects(stores(paths), folder)
        self._folder = folder
        self._own = (paths.config, paths.data, paths.cache, paths.logs)

    def take(self) -> Snapshot:
        # Agents keep their sessions there, and an undo would turn those back too.
        if Path.home().resolve().is_relative_to(self._folder):
            raise TooLarge("it holds your whole home directory")
        store = self.objects.path
        store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with Lock(store.with_suffix(".lock")):
            try:
                return self._take()
            except (TooLarge, GitTimeout):
                raise
            except (GitError, OSError, ValueError, cattrs.BaseValidationError):
                shutil.rmtree(store, ignore_errors=True)  # Damaged, say by a power cut.
                return self._take()

    def compare(self, old: Snapshot, new: Snapshot) -> dict[str, Sides]:
        """By path, the versions on either side."""
        usual = self.objects.usual_permissions

        def version(snapshot: Snapshot, path: str, mode: str, blob: str) -> Version | None:
            if mode == _ABSENT:
                return snapshot.huge.get(path)
            return Version(blob, snapshot.modes.get(path) or _usual_mode(int(mode, 8), usual))

        sides = {path: (_ABSENT, _ABSENT, "", "") for path, _ in old.huge.items() ^ new.huge.items()}
        if remoded := {path for path, _ in old.modes.items() ^ new.modes.items()}:
            for entry in fields(self.objects.run("ls-tree", "-r", "-z", new.tree)):
                details, _, path = entry.partition("\t")
                if path in remoded:
                    mode, _, blob = details.split()
                    sides[path] = (mode, mode, blob, blob)
        if old.tree != new.tree:
            listing = fields(self.objects.run("diff-tree", "-r", "-z", "--relative", old.tree, new.tree))
            for details, path in zip(listing[::2], listing[1::2], strict=True):
                old_mode, new_mode, old_blob, new_blob, _ = details.lstrip(":").split()
                sides[path] = (old_mode, new_mode, old_blob, new_blob)
        return {
            path: (version(old, path, old_mode, old_blob), version(new, path, new_mode, new_blob))
            for path, (old_mode, new_mode, old_blob, new_blob) in sorted(sides.items())
        }

    def _take(self) -> Snapshot:
        objects = self.objects
        state = objects.path / "snapshot.json"
        if state.exists():
            last, paths = cattrs.structure(json.loads(state.read_bytes()), Snapshot), []
        else:
            objects.create()
            last, paths = Snapshot(), self._tracked_anyway()
        os.utime(objects.path)
        # The index is changed in a copy, so a git that outlives a killed server can spoil nothing.
        for stale in objects.path.glob("draft-*"):
            stale.unlink(missing_ok=True)
        draft = objects.path / f"draft-{secrets.token_hex(4)}"
        with ThreadPoolExecutor(1) as pool:
            changed = pool.submit(objects.run, "diff-files", "-z", "--name-only", "--relative")
            unseen, indexed = self._unseen(draft), set(fields(changed.result()))

        snapshot = Snapshot(last.tree, dict(last.modes), {}, last.index)
        kept, dropped = self._sort({*paths, *unseen, *indexed, *last.huge, *last.fresh}, snapshot)
        if kept or indexed or draft.exists() or not last.tree or last.index != _stamp(objects.index):
            self._start(draft)
            if dropped:
                objects.run("update-index", "-z", "--force-remove", "--stdin", lines=dropped, index=draft)
            objects.add(kept, draft)
            snapshot.tree = objects.run("write-tree", "--missing-ok", index=draft).decode().strip()
            snapshot.index = _stamp(draft)
        if snapshot != last:
            replace(state, json.dumps(cattrs.unstructure(snapshot)).encode())
        if draft.exists():
            draft.replace(objects.index)
        # Git does not list what is in a directory for as long as the index has a file by that name.
        replaced = (self._folder / path for path in dropped & indexed)
        return self._take() if any(path.is_dir() and not path.is_symlink() for path in replaced) else snapshot

    def _tracked_anyway(self) -> list[str]:
        """What the project's repository tracks although its ignore files cover it."""
        with suppress(GitError):
            return fields(git(self._folder, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"))
        return []

    def _unseen(self, draft: Path) -> list[str]:
        """The files that the index lacks. Git enters a nested repository once the index has an entry in it."""
        objects, top = self.objects, self.objects.top
        listing = ["ls-files", "-z", "--others", "--exclude-standard"]
        for ours in (path.resolve() for path in self._own):
            if ours.is_relative_to(self._folder):
                listing.append(
                    "--exclude=/" + re.sub(r"[*?\[\\ ]", r"\\\g<0>", ours.relative_to(top).as_posix())
                )
        entered: list[str] = []
        while True:
            names = fields(objects.run(*listing, index=draft if entered else None, seconds=_LISTING_SECONDS))
            if len(names) > MAX_FILES:
                raise TooLarge(f"it has more than {MAX_FILES:,} files that git does not ignore")
            nested = sorted({f"{name}{_PLACEHOLDER}" for name in names if name.endswith("/")} - set(entered))
            if not nested:
                return names + entered
            entered += nested
            within = self._folder.relative_to(top)
            entries = (f"100644 {identify(b'')}\t{(within / name).as_posix()}" for name in nested)
            self._start(draft)
            objects.run("update-index", "-z", "--index-info", lines=entries, index=draft)

    def _sort(self, paths: Iterable[str], snapshot: Snapshot) -> tuple[list[str], set[str]]:
        """Which paths go into the index and which leave it. Notes in the snapshot what the index cannot hold."""
        usual = self.objects.usual_permissions
        kept, dropped, total = [], set(), 0
        just_now = time.time() - 1.1
        is_real: dict[str, bool] = {}
        for path in sorted(paths):
            full = f"{self._folder}{os.sep}{path}"
            if (parent := path.rpartition("/")[0]) not in is_real:
                is_real[parent] = is_direct(self._folder / path)
            status = look(full) if is_real[parent] else None
            snapshot.modes.pop(path, None)
            if status and status.st_size > MAX_FILE_BYTES:
                snapshot.huge[path] = huge(status)
            elif status and (stat.S_ISLNK(status.st_mode) or os.access(full, os.R_OK)):
                kept.append(path)
                total += status.st_size
                if status.st_ctime > just_now:
                    snapshot.fresh.append(path)
                if mode_of(status) != _usual_mode(status.st_mode, usual):
                    snapshot.modes[path] = status.st_mode
                continue
            dropped.add(path)
        if total > MAX_BYTES:
            raise TooLarge(f"it has more than {MAX_BYTES >> 30} GB of files that git does not ignore")
        return kept, dropped

    def _start(self, draft: Path) -> None:
        if self.objects.index.exists() and not draft.exists():
            shutil.copy2(self.objects.index, draft)  # With its time, which git compares with the files'.


def _usual_mode(mode: int, usual: int) -> int:
    """The mode that a new file of this kind gets. `usual` is that of a file which is not executable."""
    if stat.S_ISLNK(mode):
        return stat.S_IFLNK
    return stat.S_IFREG | usual | ((usual & 0o444) >> 2 if mode & stat.S_IXUSR else 0)


def _stamp(index: Path) -> str:
    status = look(index)
    return f"{status.st_size} {status.st_mtime_ns}" if status else ""
