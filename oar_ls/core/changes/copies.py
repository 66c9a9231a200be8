"""The state of one file, and the copies of content that a turn keeps."""

import hashlib
import os
import secrets
import stat
from collections.abc import Collection
from pathlib import Path

from attrs import frozen

MAX_FILE_BYTES = 20 * 2**20


@frozen
class Version:
    """A file or a symbolic link at one moment. Where there is neither, None stands for it."""

    id: str
    """Git's hash of the content, or `huge` and a stamp for content that is too large to keep."""
    mode: int

    @property
    def is_huge(self) -> bool:
        return self.id.startswith("huge")

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


def look(path: Path | str) -> os.stat_result | None:
    """The status of a file or a link. A directory, a socket or a pipe counts as nothing."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode) else None


def is_direct(path: Path) -> bool:
    """Whether no link stands where one of its directories was."""
    return Path(os.path.realpath(path.parent)) == path.parent


def changed_at(status: os.stat_result) -> int:
    return max(status.st_ctime_ns, status.st_mtime_ns)


def mode_of(status: os.stat_result) -> int:
    return stat.S_IFLNK if stat.S_ISLNK(status.st_mode) else status.st_mode


def huge(status: os.stat_result) -> Version:
    return Version(f"huge {status.st_size} {status.st_mtime_ns}", mode_of(status))


def identify(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def read(path: Path) -> tuple[Version | None, bytes]:
    if not (status := look(path)):
        return None, b""
    if status.st_size > MAX_FILE_BYTES:
        return huge(status), b""
    # pathlib would tidy a link's target.
    content = os.fsencode(os.readlink(path)) if stat.S_ISLNK(status.st_mode) else path.read_bytes()  # noqa: PTH115
    return Version(identify(content), mode_of(status)), content


def replace(path: Path, content: bytes, mode: int = stat.S_IFREG | 0o600) -> None:
    """Writes a file or a link whole or not at all."""
    draft = path.with_name(f".oar-{secrets.token_hex(6)}")
    try:
        if stat.S_ISLNK(mode):
            draft.symlink_to(os.fsdecode(content))
        else:
            draft.touch(0o600, exist_ok=False)
            draft.write_bytes(content)
            draft.chmod(stat.S_IMODE(mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Copies:
    """Contents by their hash, in one directory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def has(self, version: Version) -> bool:
        return (self._folder / version.id).exists()

    def get(self, version: Version | None) -> bytes:
        return (self._folder / version.id).read_bytes() if version else b""

    def put(self, content: bytes) -> str:
        path = self._folder / identify(content)
        if not path.exists():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace(path, content)
        return path.name

    def capture(self, path: Path) -> Version | None:
        version, content = read(path)
        if version and not version.is_huge:
            self.put(content)
        return version

    def keep_only(self, ids: Collection[str]) -> None:
        for path in self._folder.glob("*"):
            if path.name not in ids:
                path.unlink()
