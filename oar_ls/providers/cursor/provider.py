"""Cursor. This module imports without the SDK, which is an extra, so that it can say how to install it."""

import os
import shlex
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module, invalidate_caches, metadata
from importlib.util import find_spec

import anyio

from oar_ls.providers.base import Config, Host, Session, SessionSpec, Status
from oar_ls.providers.cursor.rows import SDK_VERSION
from oar_ls.providers.updates import AgentError


class CursorProvider:
    async def status(self, config: Config) -> Status:
        await anyio.to_thread.run_sync(_load)
        from oar_ls.providers.cursor.account import status

        return await status(config)

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[Session]:
        await anyio.to_thread.run_sync(_load)
        from oar_ls.providers.cursor.session import CursorSession

        async with CursorSession(spec, host).running() as session:
            yield session


def _load() -> None:
    """Looks again each time, so that an install needs no restart."""
    invalidate_caches()
    installed = metadata.version("cursor-sdk") if find_spec("cursor_sdk") else None
    if installed != SDK_VERSION:
        problem = f"needs version {SDK_VERSION} of its SDK, not {installed}" if installed else "needs its SDK"
        raise AgentError("notConfigured", f"Cursor {problem}. Install it with: {_install_command()}")
    import_module("oar_ls.providers.cursor.session")


def _install_command() -> str:
    """An environment that uv made has no pip."""
    requirement = f"cursor-sdk=={SDK_VERSION}"
    if find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", requirement]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, requirement]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
