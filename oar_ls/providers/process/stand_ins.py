"""Shells that take this process's place for a child, so that it notices nothing until the watchdog ends it."""

import errno
import os
import shutil
import subprocess
from typing import Any, cast

import anyio
from anyio.abc import Process

from oar_ls.providers.process.guard import Guard
from oar_ls.providers.process.launchers import Argv


def under_parent(argv: Argv) -> Argv:
    """A program can ask the system for a signal when its parent dies."""
    if not shutil.which(argv[0]):
        raise OSError(errno.ENOENT, "No such program", os.fspath(argv[0]))
    return ["/bin/sh", "-c", '"$@"; exit', "oar-ls-parent", *argv]


async def hold_pipes(child: Process, guard: Guard) -> Process:
    """Keeps our ends of the child's input and output open for a minute past our death."""
    transport = cast("Any", child)._process._transport
    with anyio.CancelScope(shield=True):
        holder = await anyio.open_process(
            ["/bin/sh", "-c", "read -r line; sleep 60", "oar-ls-pipes"],
            env={"PATH": os.environ.get("PATH", os.defpath), **guard.variables},
            cwd="/",
            pass_fds=[transport.get_pipe_transport(fd).get_extra_info("pipe").fileno() for fd in (0, 1)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    return holder  # noqa: RET504
