"""Stopping a background task, and reading its console."""

from contextlib import suppress
from pathlib import Path

import anyio
from attrs import evolve

from oar_ls.core.conversations.agent import Agent
from oar_ls.core.conversations.memory import vendor_id
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.worker import as_agent_error
from oar_ls.protocol.chat import OutputPage
from oar_ls.protocol.conversation import Task
from oar_ls.protocol.errors import OarError
from oar_ls.providers.base import TaskControl
from oar_ls.store.outputs import output_path, read_output, write_output

_PATIENCE = 10


class Tasks:
    def __init__(self, services: Services, record: Record, agent: Agent) -> None:
        self._services = services
        self._record = record
        self._agent = agent

    async def stop(self, task_id: str) -> None:
        if self._task(task_id).status != "running":
            return
        control = self._control(task_id)
        if control is None:
            raise OarError("unsupported", "This agent cannot stop one task. Stop the turn instead.")
        try:
            with anyio.fail_after(_PATIENCE):
                await control.stop_task(vendor_id(task_id))
        except Exception as error:
            raise OarError("unreachable", as_agent_error(error).message) from error

    async def console(self, task_id: str, offset: int) -> OutputPage:
        self._task(task_id)
        kept = output_path(self._record.files, task_id)
        page = read_output(kept if kept.exists() else await self._live_output(task_id), offset)
        return evolve(page, text=self._services.redact(page.text))

    async def keep_console(self, task_id: str) -> None:
        """Copies a finished shell's output, which its agent will not have for ever."""
        if self._task(task_id).kind != "shell" or not (source := await self._live_output(task_id)):
            return

        def copy() -> None:
            partial, offset, total = output_path(self._record.files, f"{task_id}.part"), 0, 1
            while offset < total:
                page = read_output(source, offset)
                write_output(partial, self._services.redact(page.text), append=offset > 0)
                offset, total = page.next_offset, page.total_bytes
            partial.replace(output_path(self._record.files, task_id))

        with suppress(OSError):
            await anyio.to_thread.run_sync(copy)

    async def _live_output(self, task_id: str) -> str | Path:
        control = self._control(task_id)
        with (
            suppress(Exception),
            anyio.fail_after(_PATIENCE),
        ):  # The agent may be ending, or have forgotten it.
            source = await control.task_output(vendor_id(task_id)) if control else ""
            return source if isinstance(source, str) or source.is_file() else ""
        return ""

    def _task(self, task_id: str) -> Task:
        if task := self._record.history.task(task_id):
            return task
        raise OarError("notFound", "There is no such task in this conversation.")

    def _control(self, task_id: str) -> TaskControl | None:
        session = self._agent.worker and self._agent.worker.session
        is_its_own = self._record.memory.key(vendor_id(task_id)) == task_id
        return session if is_its_own and isinstance(session, TaskControl) else None
