"""Builds the VS Code extension, with a fetched Node: `python -m scripts.vsix`."""

import os
import subprocess
import sys
from pathlib import Path

from scripts.fetch import TOOLS, fetch

EXTENSION = TOOLS.parent / "editors" / "vscode"
VSIX = EXTENSION / "dist" / "oar.vsix"


def npm(*arguments: str) -> int:
    """Runs npm in the extension's folder, with its packages installed."""
    environment = {**os.environ, "PATH": os.pathsep.join([str(fetch("node")), os.environ["PATH"]])}

    def call(*words: str) -> int:
        command = ["npm", "--no-update-notifier", "--loglevel=error", *words]
        return subprocess.call(command, cwd=EXTENSION, env=environment, stdout=sys.stderr)

    installed, locked = EXTENSION / "node_modules" / ".package-lock.json", EXTENSION / "package-lock.json"
    if _is_stale(installed, [locked]) and (code := call("ci", "--no-audit", "--no-fund")):
        return code
    return call(*arguments)


def build() -> Path:
    """Does nothing when the .vsix is newer than its sources."""
    roots = [path for path in EXTENSION.iterdir() if path.name not in ("node_modules", "dist")]
    sources = [*roots, *(path for root in roots if root.is_dir() for path in root.rglob("*"))]
    if _is_stale(VSIX, sources) and npm("run", "package"):
        raise SystemExit("The VS Code extension could not be built.")
    return VSIX


def _is_stale(product: Path, sources: list[Path]) -> bool:
    return not product.exists() or product.stat().st_mtime < max(path.stat().st_mtime for path in sources)


if __name__ == "__main__":
    build()
