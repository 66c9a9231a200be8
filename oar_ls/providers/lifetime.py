"""Tasks that last as long as a session."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskGroup

from oar_ls.protocol.errors import first_cause


@asynccontextmanager
async def session_tasks() -> AsyncIterator[TaskGroup]:
    """A task group that is cancelled when the block ends, and whose first failure is raised as itself."""
    try:
        async with anyio.create_task_group() as tasks:
            yield tasks
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        cause = first_cause(group)
        raise cause from cause.__cause__
