"""Runs every linter and type checker, and names those that failed: `python -m scripts.lint`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from scripts import vsix
from scripts.fetch import TOOLS, fetch

ROOT = TOOLS.parent


def _python(tool: str, *arguments: str) -> int:
    return subprocess.call([Path(sys.executable).with_name(tool), *arguments], cwd=ROOT)


def _lua(tool: str, *arguments: str) -> int:
    environment = {**os.environ, "VIMRUNTIME": str(fetch("neovim").parent / "share" / "nvim" / "runtime")}
    return subprocess.call(
        [fetch("lua") / tool, *arguments], cwd=ROOT / "editors" / "neovim", env=environment
    )


def _lua_types() -> int:
    with tempfile.TemporaryDirectory() as logs:
        return _lua("lua-language-server", "--check", ".", "--checklevel=Warning", f"--logpath={logs}")


def _extension() -> int:
    return max(vsix.npm("run", script) for script in ("lint", "check", "test"))


CHECKS: dict[str, Callable[[], int]] = {
    "mypy": partial(_python, "mypy"),
    "the extension's lint, check and test": _extension,
    "ruff check": partial(_python, "ruff", "check"),
    "ruff format": partial(_python, "ruff", "format", "--check"),
    "import-linter": partial(_python, "lint-imports", "--no-cache"),
    "stylua": partial(_lua, "stylua", "--check", "."),
    "selene": partial(_lua, "selene", "."),
    "lua-language-server": _lua_types,
}

if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        codes = list(pool.map(lambda check: check(), CHECKS.values()))
    if failed := [name for name, code in zip(CHECKS, codes, strict=True) if code]:
        sys.exit(f"Failed: {', '.join(failed)}")
