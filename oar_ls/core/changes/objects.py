"""A git object store of our own for one folder, with every filter and conversion off. Everything here blocks.

It is a cache: a turn copies out what it needs, so it can be deleted whenever no command is running.
"""

import hashlib
import io
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from oar_ls.core.changes.copies import MAX_FILE_BYTES
from oar_ls.core.git import GitError, GitTimeout, git, repository_root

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
_PACKED_FROM = 500
_PACKED_UP_TO = 8_000
"""Git's time to stream files into one pack grows with the square of their number."""


def store_name(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]


class Objects:
    def __init__(self, stores: Path, folder: Path) -> None:
        self.path = stores / store_name(folder)
        self.index = self.path / "index"
        self._folder = folder

    @property
    def top(self) -> Path:
        """The work tree: the top of the project's repository, which brings in the ignore files above the folder."""
        return Path(os.fsdecode((self.path / "top").read_bytes()))

    @property
    def usual_permissions(self) -> int:
        """Those that this user's new files get."""
        return stat.S_IMODE((self.path / "top").stat().st_mode)

    def create(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        (self.path / "info").mkdir(parents=True)
        git(self.path, "init", "--quiet", "--bare", "--template=", variables={"GIT_DEFAULT_HASH": "sha1"})
        (self.path / "info" / "attributes").write_text(_ATTRIBUTES)
        top = repository_root(self._folder) or self._folder
        with suppress(GitError):  # It fails unless the repository ignores the folder itself.
            git(self._folder, "check-ignore", "--quiet", "--no-index", ".")
            top = self._folder
        with suppress(OSError):
            shutil.copyfile(top / ".git" / "info" / "exclude", self.path / "info" / "exclude")
        (self.path / "top").write_bytes(os.fsencode(top))

    def run(
        self, *arguments: str, lines: Iterable[str] = (), index: Path | None = None, seconds: float = 120
    ) -> bytes:
        """Runs git in the folder. `lines` are its input, each ended as `-z` asks if that is among the arguments."""
        variables = {
            "GIT_DIR": str(self.path),
            "GIT_WORK_TREE": str(self.top),
            "GIT_INDEX_FILE": str(index or self.index),
            "GIT_CONFIG_NOSYSTEM": "1",
            "HOME": str(self.path),
            "XDG_CONFIG_HOME": str(self.path),
        }
        end = "\0" if "-z" in arguments else "\n"
        stdin = os.fsencode("".join(line + end for line in lines))
        return git(
            self._folder, *arguments, stdin=stdin, settings=_SETTINGS, variables=variables, timeout=seconds
        )

    def add(self, paths: Sequence[str], index: Path) -> None:
        command = ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"]
        # From 2.37, git streams all the "big" files of one update into one pack, far faster than loose objects.
        if len(paths) >= _PACKED_FROM and [*map(int, re.findall(rb"\d+", self.run("version")))] >= [2, 37]:
            command = ["-c", "core.bigFileThreshold=1", *command]
        for start in range(0, len(paths), _PACKED_UP_TO):
            batch = paths[start : start + _PACKED_UP_TO]
            try:
                self.run(*command, lines=batch, index=index)
            except GitTimeout:
                raise
            except GitError:  # A file went away while git was reading it.
                self.run(*command, lines=batch, index=index)

    def contents(self, ids: Sequence[str]) -> Iterator[bytes]:
        """Read in batches, so that memory stays bounded."""
        if not ids:
            return
        sizes = self.run("cat-file", "--batch-check=%(objectsize)", lines=ids).splitlines()
        batches: list[list[str]] = [[]]
        total = 0
        for blob, size in zip(ids, sizes, strict=True):
            if size.isdigit():
                if (total := total + int(size)) > 2 * MAX_FILE_BYTES:
                    batches.append([])
                    total = int(size)
                batches[-1].append(blob)
        for batch in batches:
            stream = io.BytesIO(self.run("cat-file", "--batch=%(objectsize)", lines=batch))
            while header := stream.readline():
                yield stream.read(int(header) + 1)[:-1]
