"""Timing, and printing what was timed."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import psutil


def clock() -> float:
    """Milliseconds."""
    return time.perf_counter() * 1000


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = clock()
    work(*arguments, **options)
    return clock() - start


def tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """PSS, which splits shared pages among their users. Outside Linux, only the unshared pages."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 2**20


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.{int(abs(value) < 100)}f}"


def progress(text: str) -> None:
    print(f"{text}...", file=sys.stderr, flush=True)


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in [heading, *rows]]
    print("", lines[0], "|---" * len(heading) + "|", *lines[1:], "", sep="\n", flush=True)
