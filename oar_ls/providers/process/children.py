"""Starting a child."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import IO, Any

import anyio
from anyio.abc import Process

from oar_ls.providers.process.guard import guarded
from oar_ls.providers.process.launchers import Argv, command_line

if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _FLAGS = 0


@asynccontextmanager
async def spawn(
    argv: Argv,
    *,
    env: Mapping[str, str],
    cwd: str | os.PathLike[str] | None = None,
    stdin: int | IO[Any] = subprocess.PIPE,
    stdout: int | IO[Any] = subprocess.PIPE,
    stderr: int | IO[Any] = subprocess.PIPE,
    pass_fds: Sequence[int] = (),
) -> AsyncIterator[Process]:
    """Runs a program until the block is left or this process dies. All that it started ends with it.

    Raises `OSError` when it cannot start.
    """
    async with AsyncExitStack() as afterwards, guarded() as guard:
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(
                command_line(argv),
                env={**env, **guard.variables},
                cwd=cwd,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=pass_fds,
                start_new_session=True,
                creationflags=_FLAGS,
            )
        afterwards.push_async_callback(_release, process)
        guard.add(process.pid)
        yield process


async def _release(process: Process) -> None:
    with anyio.move_on_after(2, shield=True):
        await process.aclose()
