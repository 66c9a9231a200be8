"""Which files of a previewed folder may be served."""

import html
import os
from pathlib import Path
from urllib.parse import quote

from oar_ls.core.policy import is_secret


def is_private(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts) or is_secret(relative)


def find_file(root: Path, name: str) -> Path | None:
    """The real file or directory that an address leads to. `/about` also finds `about.html`."""
    for candidate in (name, f"{name}.html"):
        if "\0" in candidate or "\\" in candidate or Path(candidate).anchor or is_private(Path(candidate)):
            return None
        path = Path(os.path.realpath(root / candidate))
        if not path.is_relative_to(root) or is_private(path.relative_to(root)):
            return None
        if os.path.isfile(path) or os.path.isdir(path):  # noqa: PTH112, PTH113 - they never raise
            return path
    return None


def listing(root: Path, name: str) -> bytes:
    """A page for a directory that has no index."""
    links = []
    for entry in sorted((root / name).iterdir()):
        if entry.name.isprintable() and (path := find_file(root, f"{name}{entry.name}")):
            shown = entry.name + "/" * path.is_dir()
            links.append(f'<li><a href="./{quote(shown)}">{html.escape(shown)}</a></li>')
    return f"<!doctype html><title>{html.escape(name or root.name)}</title><ul>{''.join(links)}</ul>".encode()
