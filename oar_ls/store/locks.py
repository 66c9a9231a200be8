"""File locks, which the operating system frees when their process dies."""

from pathlib import Path
from typing import Self

import portalocker


class Lock:
    """An exclusive lock that is held from its making until `release`, or the end of a `with` block."""

    def __init__(self, path: Path, *, wait: bool = True) -> None:
        self._file = path.open("a")
        try:
            portalocker.lock(
                self._file, portalocker.LOCK_EX if wait else portalocker.LOCK_EX | portalocker.LOCK_NB
            )
        except portalocker.LockException:
            self._file.close()
            raise

    @classmethod
    def attempt(cls, path: Path) -> Self | None:
        try:
            return cls(path, wait=False)
        except portalocker.AlreadyLocked:
            return None

    def release(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
