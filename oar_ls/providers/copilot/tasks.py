"""Background shells and subagents. The runtime only says that its list has changed, so we read it again."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import anyio
from attrs import define, field

from oar_ls.protocol.conversation import TaskStatus
from oar_ls.providers.base import Json
from oar_ls.providers.copilot.link import Link, Refusal
from oar_ls.providers.updates import TaskChanged, Update

_STATUS: dict[str, TaskStatus] = {"running": "running", "failed": "failed", "cancelled": "stopped"}
_KEPT_IN_MEMORY = 1 << 16


@define
class _Console:
    """A command's output. The runtime keeps only the last lines of it."""

    command: str
    path: Path
    is_task: bool = False
    _pending: bytearray = field(factory=bytearray)

    def add(self, text: str) -> None:
        self._pending += text.encode(errors="replace")
        if len(self._pending) > _KEPT_IN_MEMORY:
            self.flush()

    def flush(self) -> Path:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(self._pending)
        self._pending.clear()
        return self.path


class Tasks:
    def __init__(self, link: Link, emit: Callable[[Update], None], folder: Path) -> None:
        self._link = link
        self._emit = emit
        self._folder = folder
        self._known: dict[str, Json] = {}
        self._consoles: dict[str, _Console] = {}
        """By call id."""
        self._calls: dict[str, str] = {}
        """By task id, the call that started a shell."""
        self._reading = anyio.Lock(fast_acquire=True)
        self._stale = False
        self._used = False

    @property
    def settled(self) -> bool:
        return not self._stale and not self._reading.locked()

    def changed(self) -> bool:
        """Whether a `refresh` has to be started for it."""
        was_settled, self._stale = self.settled, True
        self._used = True
        return was_settled

    def on_tool(self, kind: str, data: Json) -> None:
        call_id = data["toolCallId"]
        if kind == "tool.execution_start":
            if data["toolName"] in ("bash", "powershell") and isinstance(data.get("arguments"), dict):
                command = data["arguments"].get("command")
                self._consoles[call_id] = _Console(command, self._folder / f"{uuid4().hex}.log")
        elif console := self._consoles.get(call_id):
            if kind == "tool.shell_output":
                console.add(data["text"])
            elif not console.is_task and (data.get("shellExecution") or not data.get("success")):
                self._consoles.pop(call_id).path.unlink(missing_ok=True)

    def on_subagent(self, agent: str, data: Json) -> None:
        """At once, for the call that starts a background one ends before a `refresh` would."""
        self._used = True
        title = data.get("agentDescription") or data.get("agentDisplayName", "Subagent")
        self._report({"type": "agent", "id": agent, "status": "running", "description": title, **data})

    async def refresh(self) -> None:
        async with self._reading:
            while self._stale:
                self._stale = False
                for task in await self._list():
                    self._report(task)

    async def stop(self, task_id: str) -> None:
        if task := self._known.get(task_id):
            await self._cancel(task)

    async def stop_foreground(self) -> None:
        """A subagent that the turn was waiting for outlives an interrupt, with nobody left to answer to."""
        for task in await self._running():
            if task.get("executionMode") == "sync":
                await self._cancel(task)

    async def close(self) -> None:
        """The core has its own copy of each finished console, with keys blotted out."""
        shutil.rmtree(self._folder, ignore_errors=True)
        for task in await self._running():
            await self._cancel(task)

    def output(self, task_id: str) -> str | Path:
        if path := self._known.get(task_id, {}).get("logPath"):
            return Path(path)
        console = self._consoles.get(self._calls.get(task_id, ""))
        return console.flush() if console else ""

    async def _list(self) -> list[Json]:
        with suppress(Refusal):
            return list((await self._link.call("tasks.list"))["tasks"])
        return []

    async def _running(self) -> list[Json]:
        return [task for task in await self._list() if task["status"] == "running"] if self._used else []

    async def _cancel(self, task: Json) -> None:
        with suppress(Refusal):
            await self._link.call("tasks.cancel", id=task["id"])

    def _report(self, task: Json) -> None:
        is_shell = task["type"] == "shell"
        if task["type"] not in ("shell", "agent") or (is_shell and task.get("executionMode") == "sync"):
            return
        # The agent may name a new shell after an old one.
        task_id = f"{task['id']}@{task['startedAt']}" if is_shell else task["id"]
        before, self._known[task_id] = self._known.get(task_id), task
        status = _status(task)
        if before and (_status(before) == status or "running" not in (_status(before), status)):
            return
        if is_shell and not before:
            self._adopt(task_id, task["command"])
        self._emit(
            TaskChanged(
                id=task_id,
                status=status,
                kind="shell" if is_shell else "subagent",
                title=task["command"] if is_shell else task["description"],
                call_id=self._calls.get(task_id) if is_shell else task.get("toolCallId"),
            )
        )

    def _adopt(self, task_id: str, command: str) -> None:
        for call_id, console in self._consoles.items():
            if console.command == command and not console.is_task:
                console.is_task = True
                self._calls[task_id] = call_id
                return


def _status(task: Json) -> TaskStatus:
    """A subagent that has answered stays `idle`, in case it is written to again."""
    return _STATUS.get(task["status"], "completed")
