"""Grok and its subagents: what they say, the calls that they make, and the work that those start."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

import anyio
from attrs import evolve

from oar_ls.providers.acp.grok import calls
from oar_ls.providers.acp.grok.gate import UNDECIDED, Gate
from oar_ls.providers.acp.grok.work import Job, Work
from oar_ls.providers.acp.session import AcpSession, outcome
from oar_ls.providers.acp.translate import Stream, standard_call
from oar_ls.providers.base import Json
from oar_ls.providers.overwrites import overwritten
from oar_ls.providers.requests import FileEdit, Permission, ToolCall, Verdict
from oar_ls.providers.updates import CommandsListed, ToolEnded, Update

log = logging.getLogger(__name__)

TASK_AFTER = 2
"""Seconds after which a running command is listed as a task."""

_OWN_COMMANDS = ("compact", "context", "always-approve", "hooks-trust", "hooks-untrust")
"""Grok's commands for what we do ourselves."""


class Agents:
    def __init__(self, session: AcpSession, tell: Callable[[str | None], Awaitable[None]]) -> None:
        self._session = session
        self.gate = Gate(session.waits, session.link.tasks, tell)
        self.work = Work()
        self.models: dict[str, str] = {}
        """Of the subagents, by their sessions."""
        self._streams: dict[str, Stream] = {}
        self._described: dict[str, ToolCall] = {}
        self._allowed: set[str] = set()
        self._ours = {tool.name for tool in session.spec.tools}
        session.stream = Stream(self._describe)

    @property
    def has_subagents(self) -> bool:
        return bool(self._streams)

    def read(self, session_id: str, update: Json) -> None:
        if "toolCallId" in update:
            if (id := self._id(update["toolCallId"])) is None:
                return
            update = {**update, "toolCallId": id}
        if stream := self._stream(session_id):
            self._emit(stream.read(update))

    def subagent_began(self, update: Json) -> None:
        self._session.emit(self.work.subagent_began(update))
        if job := self.work.find(update["subagent_id"]):
            self._streams[update["child_session_id"]] = Stream(self._describe, job.call.id)
            self.models[update["child_session_id"]] = update.get("model", "")

    def subagent_ended(self, update: Json) -> None:
        self.gate.subagent_ended(update["child_session_id"])
        if stream := self._streams.pop(update["child_session_id"], None):
            self._emit(stream.end_text())
        self._session.emit(self.work.subagent_ended(update))

    async def on_backgrounded(self, params: Json) -> None:
        id = params["update"]["tool_call_id"]
        self._session.emit(self.work.backgrounded(params["update"], self._id(id) or id, params["sessionId"]))

    async def on_command_ended(self, params: Json) -> None:
        self._session.emit(self.work.command_ended(params["update"]["task_snapshot"]))

    async def on_hook(self, params: Json) -> Json:
        """Never fails: Grok would take that for consent."""
        try:
            verdict = await self._judge(params)
        except Exception:
            log.exception("A call could not be judged")
            verdict = UNDECIDED
        return {} if verdict.allowed else {"decision": "deny", "systemMessage": verdict.reason or "Denied."}

    async def on_permission(self, params: Json) -> Json:
        """Grok's own check comes after the hook, and is our second line. A bare refusal would end the turn."""
        verdict: Verdict | None = Verdict(True)
        if params["toolCall"]["toolCallId"] not in self._allowed:
            call = standard_call(params["toolCall"])
            verdict = await self._session.waits.decide(Permission(call), params["sessionId"])
        refused = verdict and not verdict.allowed and (verdict.reason or "Denied.")
        return {**outcome(params, verdict), "_meta": {"followup_message": refused} if refused else {}}

    async def _judge(self, params: Json) -> Verdict:
        session, id, name, owner = self._session, params["toolUseId"], params["toolName"], params["sessionId"]
        if session.stopping:
            return UNDECIDED
        if name == "enter_plan_mode" and not session.planning:
            return Verdict(False, "Only the user switches modes. Carry on in this one.")
        arguments = await self._arguments(params)
        key = self.gate.recognise(id, name, arguments)
        stream = self._stream(owner)
        call = calls.describe(id, name, arguments, stream.parent_id if stream else None, self._ours)
        files = Path(params["transcriptPath"]).parent if params.get("transcriptPath") else None
        call = await anyio.to_thread.run_sync(_on_disk, call, Path(params["cwd"]), session.spec.folder, files)
        self._described[id] = call
        verdict = await self.gate.judge(call, key, owner)
        if verdict.allowed:
            self._allowed.add(id)
            call = evolve(call, id=self._id(id) or id)
            if name == "spawn_subagent":
                self.work.jobs[call.id] = Job(call, owner)
            elif call.command:
                self.work.jobs[call.id] = Job(call, owner, files and files / "terminal" / f"{id}.log")
                session.link.tasks.start_soon(self._list_when_slow, call.id)
        return verdict

    async def _arguments(self, params: Json) -> object:
        """The hook gets only the start of long arguments. The call's own announcement follows it at once."""
        if not params.get("toolInputTruncated"):
            return params["toolInput"]
        with anyio.fail_after(10):
            while True:
                stream = self._stream(params["sessionId"])
                if stream and (call := stream.calls.get(params["toolUseId"])):
                    return call["rawInput"]
                await anyio.sleep(0.01)

    async def _list_when_slow(self, id: str) -> None:
        await anyio.sleep(TASK_AFTER)
        self._session.emit(self.work.show(id))

    async def stop(self, id: str) -> None:
        link, job = self._session.link, self.work.jobs.get(id)
        if job and job.call.command:
            terminal = next((own for own, alias in self.gate.ids.items() if alias == id), id)
            if not job.vendor_id:  # Grok stops only what is in the background.
                await link.offer("_x.ai/terminal/background", sessionId=job.session_id, terminalId=terminal)
            await link.offer("_x.ai/task/kill", sessionId=job.session_id, taskId=job.vendor_id or terminal)
        elif job:
            await link.offer("_x.ai/subagent/cancel", sessionId=job.session_id, subagentId=job.vendor_id)

    def _id(self, call_id: str) -> str | None:
        return self.gate.ids.get(call_id, call_id)

    def _stream(self, session_id: str) -> Stream | None:
        main = self._session.id in (session_id, "")
        return self._session.stream if main else self._streams.get(session_id)

    def _describe(self, call: Json, parent_id: str | None) -> ToolCall:
        id = call["toolCallId"]
        if id not in self._described:
            name = call.get("_meta", {}).get("x.ai/tool", {}).get("name") or call.get("title", "")
            self._described[id] = calls.describe(id, name, call.get("rawInput"), parent_id, self._ours)
        return self._described[id]

    def _emit(self, updates: Iterable[Update]) -> None:
        for update in updates:
            match update:
                case ToolEnded(id=id):
                    self._described.pop(id, None)
                    self._allowed.discard(id)
                    self._session.emit(self.work.call_ended(update))
                case CommandsListed(commands):
                    listed = [command for command in commands if command.id not in _OWN_COMMANDS]
                    self._session.emit([CommandsListed(listed)])
                case _:
                    self._session.emit([update])


def _on_disk(call: ToolCall, cwd: Path, folder: Path, files: Path | None) -> ToolCall:
    """Adds what only the disk can tell. `files` is where Grok keeps this session's plan and command output."""
    if cwd.resolve() != folder.resolve():
        paths = [path if path.startswith("~") else str(cwd / path) for path in call.paths]
        call = evolve(call, paths=paths, cwd=str(cwd))
    if files and call.paths:
        real, files = [(cwd / path).resolve() for path in call.paths], files.resolve()
        if real == [files / "plan.md"]:
            return ToolCall(id=call.id, name=call.name, kind="internal", title="Work on the plan")
        if call.kind == "read" and all(path.is_relative_to(files) for path in real):
            return evolve(call, kind="internal")
    if call.name == "write" and call.edits:
        edit = call.edits[0]
        return evolve(call, edits=[FileEdit(edit.path, overwritten(cwd / edit.path), edit.after)])
    return call
