"""Watching files from a task that can be cancelled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio


async def watch(path: Path, changed: Callable[[set[Path]], object], **options: Any) -> None:
    """Calls `changed` with each batch of paths, until cancelled. The options are those of `watchfiles.awatch`."""
    import watchfiles

    stop = anyio.Event()

    async def stop_when_cancelled() -> None:
        # anyio does not cancel a wait for a thread, and watchfiles' thread ends only on this event.
        try:
            await anyio.sleep_forever()
        finally:
            stop.set()

    async with anyio.create_task_group() as group:
        group.start_soon(stop_when_cancelled)
        async for changes in watchfiles.awatch(path, stop_event=stop, **options):
            changed({Path(name) for _, name in changes})
