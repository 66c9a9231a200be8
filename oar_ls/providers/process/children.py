"""Starting a child."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import IO, Any

import anyio
from anyio.abc import Process

from oar_ls.providers.process import stand_ins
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
    fails_open: Callable[[], bool] | None = None,
) -> AsyncIterator[Process]:
    """Runs a program until the block is left or this process dies. All that it started ends with it.

    Raises `OSError` when it cannot start.

    `fails_open` is for a program that takes any sign of its end for consent to a call that it has asked about,
    and tells whether it may have such a call. Then, or if this process dies, it is killed without a warning.
    """
    is_shielded = fails_open and sys.platform != "win32"
    if is_shielded:
        argv = stand_ins.under_parent(argv)
    async with AsyncExitStack() as afterwards, guarded(outright=bool(fails_open)) as guard:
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
        try:
            if is_shielded:
                afterwards.push_async_callback(_release, await stand_ins.hold_pipes(process, guard))
            yield process
        finally:
            guard.outright = bool(fails_open and fails_open())


async def _release(process: Process) -> None:
    with anyio.move_on_after(2, shield=True):
        await process.aclose()
