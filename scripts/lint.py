"""Runs every linter and type checker, and names those that failed: `python -m scripts.lint`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from scripts import vsix
from scripts.fetch import TOOLS, fetch

ROOT = TOOLS.parent
_SHELL_SCRIPTS = [".ci/run", "scripts/pin", "scripts/prepare.sh", "scripts/run", "scripts/test"]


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


def _shell() -> int:
    return subprocess.call([fetch("shell") / "shellcheck", "--shell=sh", *_SHELL_SCRIPTS], cwd=ROOT)


def _adapter_scripts() -> int:
    eslint = vsix.EXTENSION / "node_modules" / "eslint" / "bin" / "eslint.js"
    arguments = ["--config", "scripts/eslint.config.mjs", "oar_ls", "scripts"]
    return subprocess.call([fetch("node") / "node", eslint, *arguments], cwd=ROOT)


CHECKS: dict[str, Callable[[], int]] = {
    "ruff check": partial(_python, "ruff", "check"),
    "ruff format": partial(_python, "ruff", "format", "--check"),
    "import-linter": partial(_python, "lint-imports", "--no-cache"),
    "mypy": partial(_python, "mypy"),
    "shellcheck": _shell,
    "stylua": partial(_lua, "stylua", "--check", "."),
    "selene": partial(_lua, "selene", "."),
    "lua-language-server": _lua_types,
    "ESLint and Prettier": partial(vsix.npm, "run", "lint"),
    "ESLint, outside the extension": _adapter_scripts,
    "tsc": partial(vsix.npm, "run", "check"),
    "the extension's unit tests": partial(vsix.npm, "run", "test"),
}

if __name__ == "__main__":
    failed = []
    for name, check in CHECKS.items():
        print(f"\n== {name}", flush=True)
        if check():
            failed.append(name)
    if failed:
        sys.exit(f"\nFailed: {', '.join(failed)}")
