"""Finds and ends a family of processes. The watchdog runs this as a script, so it imports nothing of ours.

Usage: sweep.py VARIABLE MARK [PID:SEEN_AT:OUTRIGHT ...]
"""

import os
import signal
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import suppress

import psutil

GRACE = 2.0
"""Seconds between asking a process to end and killing it."""
_CLOCK_SLACK = 2.0
_ROUNDS = 10


def sweep(variable: str, mark: str, roots: Mapping[int, float], outright: Collection[int]) -> None:
    """Ends the `roots`, whatever has a `variable` that starts with `mark`, and all that descends from those.

    Each root comes with a time at which it was running, which tells it from a later process with its number.
    The process groups of the `outright` roots are killed before anything is asked to end.
    """
    family = _find(variable, mark, roots)
    for group in {process.pid for process in family}.intersection(outright):
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + GRACE
    while any(map(_runs, family)) and time.monotonic() < deadline:
        time.sleep(0.01)
    # A process may start another as it goes, so look again until there is none.
    for _ in range(_ROUNDS):
        family = {*filter(_runs, family), *_find(variable, mark, roots)} if family else family
        if not family:
            return
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)


def _find(variable: str, mark: str, roots: Mapping[int, float]) -> set[psutil.Process]:
    processes: dict[int, psutil.Process] = {}
    dependants: dict[int, list[int]] = {}
    pending = set(roots)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid in roots and process.create_time() > roots[pid] + _CLOCK_SLACK:
                pending.discard(pid)
            processes[pid] = process
            # An orphan that has also cleared its environment is still in its ancestor's session.
            for elder in (process.ppid(), os.getsid(pid)):
                dependants.setdefault(elder, []).append(pid)
            if process.environ().get(variable, "").startswith(mark):
                pending.add(pid)
    found = {os.getpid()}
    while pending := pending - found:
        found |= pending
        pending = {pid for elder in pending for pid in dependants.get(elder, ())}
    return {processes[pid] for pid in found - {os.getpid()} if pid in processes and _runs(processes[pid])}


def _runs(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    named = [[int(field) for field in root.split(":")] for root in sys.argv[3:]]
    seen = {pid: seen_at for pid, seen_at, _ in named}
    sweep(sys.argv[1], sys.argv[2], seen, [pid for pid, _, outright in named if outright])
