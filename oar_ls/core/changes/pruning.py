"""Keeping the snapshots and the turns' copies within an age and a size. Everything here blocks."""

import os
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from oar_ls.store.locks import Lock

KEPT_DAYS = 30
MAX_TURN_BYTES = 2**30
MAX_STORE_BYTES = 4 * 2**30


def prune(turns: Path, stores: Path, busy: Collection[str], moment: float) -> None:
    """`busy` names the stores that running commands needed at that moment."""
    for position, turn in _surplus(turns.glob("*/*"), MAX_TURN_BYTES):
        # The newest stays whatever its size, and so does one that is still running.
        if _is_expired(turn) or (position and not (turn / "progress.json").exists()):
            shutil.rmtree(turn, ignore_errors=True)
    for _, store in _surplus((path for path in stores.glob("*") if path.is_dir()), MAX_STORE_BYTES):
        if store.name not in busy and (lock := Lock.attempt(store.with_suffix(".lock"))):
            with lock:
                if _used(store) < moment:
                    shutil.rmtree(store, ignore_errors=True)


def _surplus(folders: Iterable[Path], limit: int) -> Iterator[tuple[int, Path]]:
    """Those that are too old or that the more recently used leave no room for, each with its rank."""
    total = 0
    for position, folder in enumerate(sorted(folders, key=_used, reverse=True)):
        size = _size(folder)
        if total + size > limit or _is_expired(folder):
            yield position, folder
        else:
            total += size


def _used(folder: Path) -> float:
    with suppress(OSError):
        return folder.stat().st_mtime
    return 0


def _is_expired(folder: Path) -> bool:
    return _used(folder) < time.time() - KEPT_DAYS * 24 * 3600


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        with suppress(OSError):
            total += sum(Path(parent, name).lstat().st_size for name in names)
    return total
