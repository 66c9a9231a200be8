"""Fuzzy search among a folder's files, for completing mentions."""

import heapq
import itertools
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from oar_ls.core.git import GitError, git, repository_root, unignored_files

MAX_INDEXED = 300_000
_CANDIDATES = 300
_FRESH_SECONDS = 2


class FileIndex:
    """Paths from the shortest to the longest, so a search can stop once it has enough. Folders end in a slash."""

    def __init__(self, files: Iterable[str]) -> None:
        paths = {
            name for name in itertools.islice(files, MAX_INDEXED) if name.isprintable() and '"' not in name
        }
        level = paths
        while level := {path[: path.rfind("/", 0, -1) + 1] for path in level} - paths - {""}:
            paths |= level
        self._paths = sorted(sorted(paths), key=len)
        self._folded = [path.lower() for path in self._paths]
        self._names = [path[path.rfind("/", 0, -1) + 1 :] for path in self._folded]
        self._all_paths, self._all_names = ("\n" + "\n".join(each) for each in (self._folded, self._names))

    def search(self, query: str, limit: int) -> list[str]:
        query = query.lower().removeprefix("./")
        if not query:
            return list(itertools.islice((path for path in self._paths if "/" not in path[:-1]), limit))
        in_path = "/" in query
        text = self._all_paths if in_path else self._all_names
        tiers = [_holding(text, f"\n{query}"), _holding(text, query)]
        tiers += [] if in_path else [_spelling(self._names, query)]
        tiers += [_spelling(self._folded, query)]
        found: dict[int, int] = {}
        for rank, tier in enumerate(tiers):
            if len(found) < limit:
                for index in itertools.islice(tier, _CANDIDATES):
                    found.setdefault(index, rank)

        def order(index: int) -> tuple[int, bool, int]:
            is_named = (
                self._names[index].rstrip("/").partition(".")[0] == query or self._names[index] == query
            )
            return found[index], not is_named, index

        return [self._paths[index] for index in heapq.nsmallest(limit, found, key=order)]


def _holding(text: str, part: str) -> Iterator[int]:
    """The numbers of the lines that hold this."""
    line, position = -1, 0
    while (start := text.find(part, position)) >= 0:
        line += text.count("\n", position, start + 1)
        position = start + 1
        yield line


def _spelling(lines: list[str], letters: str) -> Iterator[int]:
    """The numbers of the lines that hold these letters in order."""
    from rapidfuzz import process
    from rapidfuzz.distance import LCSseq

    for _, _, index in process.extract_iter(
        letters, lines, scorer=LCSseq.similarity, score_cutoff=len(letters)
    ):
        yield index


class FolderFiles:
    """One folder's index. Only the first search waits for a listing: later ones have it renewed behind them."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._folder = folder
        self._stand_in = cache / "empty.git"
        self._index: FileIndex | None = None
        self._listing = threading.Lock()
        self._stale_at = 0.0

    def search(self, query: str, limit: int) -> list[str]:
        """It blocks."""
        if self._index is None:
            self._renew()
        elif time.monotonic() > self._stale_at and not self._listing.locked():
            renewal = threading.Thread(target=self._renew, daemon=True)
            renewal.start()
            renewal.join(0.02)  # Enough for a small folder.
        return self._index.search(query, limit) if self._index else []

    def _renew(self) -> None:
        with self._listing:
            if (started := time.monotonic()) > self._stale_at:
                self._index = FileIndex(self._list())
                self._stale_at = time.monotonic() + max(_FRESH_SECONDS, 10 * (time.monotonic() - started))

    def _list(self) -> Iterable[str]:
        with suppress(GitError, OSError):
            if repository_root(self._folder) and (files := unignored_files(self._folder)):
                return files
        with suppress(GitError, OSError):
            if not (self._stand_in / "HEAD").exists():
                git(self._stand_in.parent, "init", "--quiet", "--bare", "--template=", self._stand_in.name)
            return unignored_files(self._folder, self._stand_in)
        return self._walk()

    def _walk(self) -> Iterator[str]:
        """For when git is missing, or gives up."""
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
            yield from (Path(parent, name).relative_to(self._folder).as_posix() for name in names)
