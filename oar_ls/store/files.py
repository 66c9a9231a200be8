"""Small files that several servers read and replace."""

import os
import tempfile
from pathlib import Path


def stamp(path: Path) -> tuple[int, ...]:
    """Differs once the file has changed. It ends in the size, and is empty when there is no file."""
    try:
        facts = path.stat()
    except OSError:
        return ()
    return facts.st_ino, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size


def replace(path: Path, data: bytes, *, keep_mode: bool) -> None:
    """All or nothing, and through a link rather than over it. A new file is its owner's alone."""
    target = path.resolve()
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    temporary = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if keep_mode and target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
