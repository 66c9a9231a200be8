"""Starting work that outlives the request which asked for it."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVarTuple

from anyio.abc import TaskGroup

Arguments = TypeVarTuple("Arguments")
log = logging.getLogger(__name__)


class Background:
    """A task group in which one task's failure is logged, and ends nothing else."""

    def __init__(self, group: TaskGroup) -> None:
        self._group = group

    def start(self, work: Callable[[*Arguments], Awaitable[object]], *arguments: *Arguments) -> None:
        async def contained() -> None:
            try:
                await work(*arguments)
            except Exception:
                log.exception("%s failed", getattr(work, "__qualname__", work))

        self._group.start_soon(contained)
