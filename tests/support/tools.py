"""Where the programs that `scripts/test` fetches are."""

import shutil
from pathlib import Path

from scripts.fetch import TOOLS, programs


def _fetched(group, name):
    path = programs(group) / name
    assert path.exists(), f"{name} is missing: run scripts/test, or `python -m scripts.fetch {group}`"
    return path


def node():
    """Not checked, as every `Home` puts its folder on PATH, whether or not anything there needs Node."""
    return programs("node") / "node"


def nvim():
    return _fetched("neovim", "nvim")


def code_server():
    return _fetched("code-server", "code-server")


def vendor_cli(name):
    """`copilot`, `grok` or `opencode`."""
    return _fetched("vendors", name)


def chromium():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert found, "Chromium is missing: install it with your system's package manager"
    return Path(found)


def cache():
    """For what is slow to make and safe to share between tests."""
    path = TOOLS / "cache"
    path.mkdir(parents=True, exist_ok=True)
    return path
