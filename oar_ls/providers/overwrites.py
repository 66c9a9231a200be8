"""The other side of the diff, for an agent that says only what it is about to write."""

from pathlib import Path

LARGEST_SHOWN = 2**20


def overwritten(path: Path) -> str:
    """The text that is there now. Empty for a new file, and for one that is too large to show."""
    try:
        if path.is_file() and path.stat().st_size <= LARGEST_SHOWN:
            return path.read_bytes().decode(errors="replace")
    except (OSError, ValueError):
        pass
    return ""
