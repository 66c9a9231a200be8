"""Snapshots of a whole folder, in a git object store of our own. The project's repository is only ever read.

The store is a cache: a turn copies out what it needs, so it can be deleted whenever no command is running.
"""

import hashlib
import io
import json
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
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
from oar_ls.core.git import GitError, GitTimeout, fields, git, repository_root
from oar_ls.store.locks import Lock

MAX_FILES = 200_000
MAX_BYTES = 2**30
"""Of what is new or changed in one snapshot."""
_LISTING_SECONDS = 10
_STORING_SECONDS = 120
_PACKED_FROM = 500
_PACKED_UP_TO = 8_000
"""Git's time to write a pack this way grows with the square of its files."""

_SETTINGS = {
    "core.autocrlf": "false",
    "core.compression": "1",
    "core.excludesFile": os.devnull,
    "core.attributesFile": os.devnull,
    "core.protectNTFS": str(os.name == "nt"),
    "core.precomposeUnicode": "false",
    "index.version": "4",
    "index.skipHash": "true",
}
_ATTRIBUTES = "* -text -eol -crlf -filter -ident -working-tree-encoding\n"
_PLACEHOLDER = ".oar-placeholder"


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


def store_name(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]


def _terminated(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\0" for line in lines))


class Snapshots:
    """Every method blocks, and raises `GitError` or `OSError`."""

    def __init__(self, stores: Path, folder: Path) -> None:
        self._folder = folder
        self._store = stores / store_name(folder)
        self._index = self._store / "index"
        self._top = folder

    def take(self) -> Snapshot:
        self._store.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with Lock(self._store.with_suffix(".lock")):
            try:
                return self._take()
            except (TooLarge, GitTimeout):
                raise
            except (GitError, OSError, ValueError, cattrs.BaseValidationError):
                shutil.rmtree(self._store, ignore_errors=True)  # Damaged, say by a power cut.
                return self._take()

    def compare(self, old: Snapshot, new: Snapshot) -> dict[str, tuple[Version | None, Version | None]]:
        """By path, the versions on either side."""
        usual = self._usual_permissions()

        def version(snapshot: Snapshot, path: str, mode: str, blob: str) -> Version | None:
            if mode == "000000":
                return snapshot.huge.get(path)
            return Version(blob, snapshot.modes.get(path) or _usual_mode(int(mode, 8), usual))

        sides = {path: ("000000", "000000", "", "") for path, _ in old.huge.items() ^ new.huge.items()}
        if remoded := {path for path, _ in old.modes.items() ^ new.modes.items()}:
            for entry in fields(self._git("ls-tree", "-r", "-z", new.tree)):
                details, _, path = entry.partition("\t")
                if path in remoded:
                    mode, _, blob = details.split()
                    sides[path] = (mode, mode, blob, blob)
        if old.tree != new.tree:
            listing = fields(self._git("diff-tree", "-r", "-z", "--relative", old.tree, new.tree))
            for details, path in zip(listing[::2], listing[1::2], strict=True):
                old_mode, new_mode, old_blob, new_blob, _ = details.lstrip(":").split()
                sides[path] = (old_mode, new_mode, old_blob, new_blob)
        return {
            path: (version(old, path, old_mode, old_blob), version(new, path, new_mode, new_blob))
            for path, (old_mode, new_mode, old_blob, new_blob) in sorted(sides.items())
        }

    def contents(self, ids: Sequence[str]) -> Iterator[bytes]:
        if not ids:
            return
        sizes = self._git(
            "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(ids).encode()
        ).splitlines()
        batches: list[list[str]] = [[]]
        total = 0
        for blob, size in zip(ids, sizes, strict=True):
            if size.isdigit():
                if (total := total + int(size)) > 2 * MAX_FILE_BYTES:
                    batches.append([])
                    total = int(size)
                batches[-1].append(blob)
        for batch in batches:
            stream = io.BytesIO(
                self._git("cat-file", "--batch=%(objectsize)", stdin="\n".join(batch).encode())
            )
            while header := stream.readline():
                yield stream.read(int(header) + 1)[:-1]

    def _git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        index: Path | None = None,
        seconds: float = _STORING_SECONDS,
    ) -> bytes:
        variables = {
            "GIT_DIR": str(self._store),
            "GIT_WORK_TREE": str(self._top),
            "GIT_INDEX_FILE": str(index or self._index),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "HOME": str(self._store),
            "XDG_CONFIG_HOME": str(self._store),
        }
        return git(
            self._folder, *arguments, stdin=stdin, settings=_SETTINGS, variables=variables, timeout=seconds
        )

    def _take(self) -> Snapshot:
        state = self._store / "snapshot.json"
        is_new = not state.exists()
        if is_new:
            self._create()
        self._top = Path(os.fsdecode((self._store / "top").read_bytes()))
        last = Snapshot() if is_new else cattrs.structure(json.loads(state.read_bytes()), Snapshot)
        os.utime(self._store)
        # A git that outlives a killed server can only spoil the draft that it was given.
        for stale in self._store.glob("draft-*"):
            stale.unlink(missing_ok=True)
        draft = self._store / f"draft-{secrets.token_hex(4)}"
        with ThreadPoolExecutor(1) as pool:
            changed = pool.submit(self._git, "diff-files", "-z", "--name-only", "--relative")
            unseen, indexed = self._unseen(draft), fields(changed.result())
        paths = [*unseen, *indexed, *(self._tracked_anyway() if is_new else ())]
        snapshot = Snapshot(last.tree, dict(last.modes), {}, last.index)
        kept, dropped = self._sort({*paths, *last.huge, *last.fresh}, snapshot)
        if (
            kept
            or dropped - last.huge.keys()
            or draft.exists()
            or last.index != _stamp(self._index)
            or is_new
        ):
            self._update(draft, kept, dropped)
            snapshot.tree = self._git("write-tree", "--missing-ok", index=draft).decode().strip()
            snapshot.index = _stamp(draft)
        if snapshot != last:
            replace(state, json.dumps(cattrs.unstructure(snapshot)).encode())
        if draft.exists():
            draft.replace(self._index)
        # Git does not list what is in a directory for as long as the index has a file by that name.
        hidden = (self._folder / path for path in dropped & set(indexed))
        return self._take() if any(path.is_dir() and not path.is_symlink() for path in hidden) else snapshot

    def _create(self) -> None:
        shutil.rmtree(self._store, ignore_errors=True)
        (self._store / "info").mkdir(parents=True)
        git(self._store, "init", "--quiet", "--bare", "--template=", variables={"GIT_DEFAULT_HASH": "sha1"})
        (self._store / "info" / "attributes").write_text(_ATTRIBUTES)
        # Working from the top of the project's repository brings in the ignore files above the folder.
        top = repository_root(self._folder) or self._folder
        with suppress(GitError):  # It fails unless the repository ignores the folder itself.
            git(self._folder, "check-ignore", "--quiet", "--no-index", ".")
            top = self._folder
        with suppress(OSError):
            shutil.copyfile(top / ".git" / "info" / "exclude", self._store / "info" / "exclude")
        (self._store / "top").write_bytes(os.fsencode(top))

    def _tracked_anyway(self) -> list[str]:
        """What the project's repository tracks although its ignore files cover it."""
        with suppress(GitError):
            return fields(git(self._folder, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"))
        return []

    def _unseen(self, draft: Path) -> list[str]:
        """The files that the index lacks. Git enters a nested repository once the index has an entry in it."""
        entered: list[str] = []
        while True:
            listing = ("ls-files", "-z", "--others", "--exclude-standard")
            names = fields(self._git(*listing, index=draft if entered else None, seconds=_LISTING_SECONDS))
            if len(names) > MAX_FILES:
                raise TooLarge(f"it has more than {MAX_FILES:,} files that git does not ignore")
            nested = [f"{name}{_PLACEHOLDER}" for name in names if name.endswith("/")]
            if not (nested := sorted(set(nested) - set(entered))):
                return names + entered
            entered += nested
            within = self._folder.relative_to(self._top)
            entries = (f"100644 {identify(b'')}\t{(within / name).as_posix()}" for name in nested)
            self._start(draft)
            self._git("update-index", "-z", "--index-info", stdin=_terminated(entries), index=draft)

    def _sort(self, paths: Iterable[str], snapshot: Snapshot) -> tuple[list[str], set[str]]:
        """Which paths go into the index and which leave it. Notes in the snapshot what the index cannot hold."""
        usual = self._usual_permissions()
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

    def _usual_permissions(self) -> int:
        return stat.S_IMODE((self._store / "info" / "attributes").stat().st_mode)

    def _start(self, draft: Path) -> None:
        if self._index.exists() and not draft.exists():
            shutil.copy2(self._index, draft)  # With its time, which git compares with the files'.

    def _update(self, draft: Path, kept: Sequence[str], dropped: Iterable[str]) -> None:
        self._start(draft)
        if dropped:
            self._git(
                "update-index", "-z", "--force-remove", "--stdin", stdin=_terminated(dropped), index=draft
            )
        # From 2.37, git streams all the "big" files of one update into one pack, far faster than loose objects.
        packed = len(kept) >= _PACKED_FROM and self._version() >= (2, 37)
        adding = ("-c", "core.bigFileThreshold=1") if packed else ()
        adding += ("update-index", "-z", "--add", "--remove", "--replace", "--stdin")
        for start in range(0, max(1, len(kept)), _PACKED_UP_TO):
            names = _terminated(kept[start : start + _PACKED_UP_TO])
            try:
                self._git(*adding, stdin=names, index=draft)
            except GitTimeout:
                raise
            except GitError:  # A file went away while git was reading it.
                self._git(*adding, stdin=names, index=draft)

    def _version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(rb"\d+", self._git("version"))[:2]))


def _usual_mode(mode: int, usual: int) -> int:
    """The mode that a new file of this kind gets. `usual` is that of a file which is not executable."""
    if stat.S_ISLNK(mode):
        return stat.S_IFLNK
    return stat.S_IFREG | usual | ((usual & 0o444) >> 2 if mode & stat.S_IXUSR else 0)


def _stamp(index: Path) -> str:
    status = look(index)
    return f"{status.st_size} {status.st_mtime_ns}" if status else ""
