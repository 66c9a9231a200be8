"""Grok's commands and subagents as tasks. A task has the id of the call that started it. No I/O."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import define

from oar_ls.protocol.conversation import TaskStatus
from oar_ls.providers.base import Json
from oar_ls.providers.requests import ToolCall
from oar_ls.providers.updates import TaskChanged, ToolEnded, ToolStarted, Update

_STARTED_IN_BACKGROUND = re.compile(r"Subagent [^\n]*background[^\n]*\nsubagent_id: (\S+)")
_SUBAGENT_ENDS: dict[object, TaskStatus] = {"completed": "completed", "cancelled": "stopped"}


@define
class Job:
    call: ToolCall
    session_id: str
    output: Path | None = None
    vendor_id: str | None = None
    """Grok's id for it: a subagent has one from its start, and a command once it is in the background."""
    listed: bool = False
    detached: bool = False
    """Goes on after its call has returned."""


class Work:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        """Those that are running."""
        self.outputs: dict[str, Path] = {}
        self._early: dict[str, Json] = {}
        """Commands that ended before Grok had said that they began."""
        self._ended_subagents: set[str] = set()

    def find(self, vendor_id: str) -> Job | None:
        return next((job for job in self.jobs.values() if job.vendor_id == vendor_id), None)

    def show(self, id: str) -> Iterator[Update]:
        if (job := self.jobs.get(id)) and not job.listed:
            job.listed = True
            if job.output:
                self.outputs[id] = job.output
            yield TaskChanged(
                id=id,
                status="running",
                kind="shell" if job.call.command else "subagent",
                title=job.call.command or job.call.title,
                call_id=id,
            )

    def call_ended(self, ended: ToolEnded) -> Iterator[Update]:
        job = self.jobs.get(ended.id)
        if job and not job.call.command and (match := _STARTED_IN_BACKGROUND.match(ended.output or "")):
            if match[1] not in self._ended_subagents:
                job.vendor_id, job.detached = match[1], True
                yield from self.show(ended.id)
            return
        if job or not _STARTED_IN_BACKGROUND.match(ended.output or ""):
            yield ended
        if job and not (job.detached and ended.ok):
            yield from self._end(job, "completed" if ended.ok else "failed")

    def backgrounded(self, update: Json, call_id: str, session_id: str) -> Iterator[Update]:
        call = ToolCall(id=call_id, name="command", kind="command", command=update["command"])
        job = self.jobs.setdefault(call_id, Job(call, session_id))
        job.vendor_id, job.detached, job.output = update["task_id"], True, Path(update["output_file"])
        yield from self.show(call_id)
        if snapshot := self._early.pop(update["task_id"], None):
            yield from self.command_ended(snapshot)

    def command_ended(self, snapshot: Json) -> Iterator[Update]:
        if not (job := self.find(snapshot["task_id"])):
            self._early[snapshot["task_id"]] = {**snapshot, "output": ""}
        elif snapshot.get("explicitly_killed"):
            yield from self._end(job, "stopped")
        else:
            yield from self._end(job, "completed" if snapshot.get("exit_code") == 0 else "failed")

    def subagent_began(self, update: Json) -> Iterator[Update]:
        """Grok does not name the call, so it is the first with that description. A workflow's has none."""
        id, parent, title = update["subagent_id"], update["parent_session_id"], update.get("description")
        unclaimed = (job for job in self.jobs.values() if not job.vendor_id and not job.call.command)
        job = self.find(id) or next(
            (j for j in unclaimed if (j.session_id, j.call.title) == (parent, title)), None
        )
        if job is None:
            call = ToolCall(
                id=f"{id}/{update.get('attempt_id')}", name="subagent", kind="subagent", title=title or ""
            )
            job = self.jobs[call.id] = Job(call, parent, detached=True)
            yield ToolStarted(call)
        job.vendor_id = id
        self._ended_subagents.discard(id)
        yield from self.show(job.call.id)

    def subagent_ended(self, update: Json) -> Iterator[Update]:
        self._ended_subagents.add(update["subagent_id"])
        yield from self.abandon(update["child_session_id"])
        if job := self.find(update["subagent_id"]):
            status = _SUBAGENT_ENDS.get(update.get("status"), "failed")
            yield from self._end(job, status)
            yield ToolEnded(job.call.id, status == "completed", update.get("output") or update.get("error"))

    def abandon(self, session_id: str) -> Iterator[Update]:
        """A turn is over, and with it the commands that it was waiting for."""
        for job in list(self.jobs.values()):
            if job.session_id == session_id and not job.vendor_id:
                yield from self._end(job, "stopped")

    def _end(self, job: Job, status: TaskStatus) -> Iterator[Update]:
        del self.jobs[job.call.id]
        if job.listed:
            yield TaskChanged(id=job.call.id, status=status)
