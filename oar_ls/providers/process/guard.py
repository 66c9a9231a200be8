"""Ties a family of processes to a block of code, and to the life of this process."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from oar_ls.providers.process.job import Job

_VARIABLE = "OAR_FAMILY"
_SERVER_MARK = f"{os.urandom(8).hex()}."
_numbers = itertools.count()


class Guard:
    """A family of processes: those that inherit `variables`, those added, and their descendants."""

    def __init__(self, outright: bool) -> None:
        self.outright = outright
        """Whether those that were added are killed without being asked to end."""
        self._mark = f"{_SERVER_MARK}{next(_numbers)}."
        self.variables = {_VARIABLE: self._mark}
        self.roots: dict[int, float] = {}
        self._job = Job() if sys.platform == "win32" else None

    def add(self, pid: int) -> None:
        if self._job:
            self._job.add(pid)
        else:
            self.roots[pid] = time.time()
            _watchdog.update()

    def end(self) -> None:
        """Blocks until they have all gone."""
        if self._job:
            self._job.close()
        else:
            from oar_ls.providers.process.sweep import sweep

            sweep(_VARIABLE, self._mark, self.roots, self.roots if self.outright else ())


class _Watchdog:
    """A shell that waits for its pipe to close, and then sweeps up what the last line on it named.

    Only this process holds the other end, so that happens however it dies. Python starts only then.
    """

    _SCRIPT = (
        'trap "" HUP INT TERM; while read -r line; do last=$line; done; [ -z "$last" ] || exec "$@" $last'
    )

    def __init__(self) -> None:
        self.guards: set[Guard] = set()
        self._shell: subprocess.Popen[bytes] | None = None

    def update(self) -> None:
        if sys.platform == "win32":
            return
        if self._shell is None or self._shell.poll() is not None:
            sweep = [sys.executable, "-P", str(Path(__file__).with_name("sweep.py")), _VARIABLE]
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", self._SCRIPT, "oar-ls-watchdog", *sweep],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={name: os.environ[name] for name in ("HOME", "PYTHONPATH") if name in os.environ},
                start_new_session=True,
            )
        roots = [
            f"{pid}:{seen_at:.0f}:{guard.outright:d}"
            for guard in self.guards
            for pid, seen_at in guard.roots.items()
        ]
        line = " ".join([_SERVER_MARK, *roots]) if self.guards else ""
        assert self._shell.stdin
        self._shell.stdin.write(f"{line}\n".encode())


_watchdog = _Watchdog()


@asynccontextmanager
async def guarded(*, outright: bool = False) -> AsyncIterator[Guard]:
    """The guard's processes end when the block is left, or when this process dies."""
    guard = Guard(outright)
    _watchdog.guards.add(guard)
    _watchdog.update()
    try:
        yield guard
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(guard.end)
        _watchdog.guards.remove(guard)
        _watchdog.update()
