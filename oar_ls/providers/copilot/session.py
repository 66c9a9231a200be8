"""One conversation with the Copilot agent, on either engine: routes each event to the part that acts on it."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from oar_ls.providers.base import Host, Json, Prompt, SessionSpec
from oar_ls.providers.copilot import commands, events
from oar_ls.providers.copilot.calls import UNSHOWN, Toolbox
from oar_ls.providers.copilot.failures import Failures
from oar_ls.providers.copilot.gate import UNCHECKED, Gate, hook_output
from oar_ls.providers.copilot.link import Link, Listener, Refusal
from oar_ls.providers.copilot.tasks import Tasks
from oar_ls.providers.copilot.turns import Turns
from oar_ls.providers.requests import Verdict
from oar_ls.providers.updates import Activity, AgentError, CommandsListed, PlanProposed, TodosChanged

log = logging.getLogger(__name__)

Connect = Callable[[Listener], AbstractAsyncContextManager[Link]]

_PLAN_SHOWN = Verdict(False, "The user is reviewing the plan, and will answer in their next message.")
_ANSWERED = ("permission.completed", "elicitation.completed", "external_tool.completed")
_SUBAGENT_ENDED = ("subagent.completed", "subagent.failed")
_TOOL_EVENTS = ("tool.execution_start", "tool.shell_output", "tool.execution_complete")


class CopilotSession:
    def __init__(
        self,
        link: Link,
        spec: SessionSpec,
        host: Host,
        group: TaskGroup,
        failures: Failures,
        default_model: str,
    ) -> None:
        self._link = link
        self._host = host
        self._group = group
        self._failures = failures
        toolbox = Toolbox(spec.folder, {tool.name for tool in spec.tools}, link.workspace)
        self._translator = events.Translator(toolbox)
        self._repeats = events.Repeats()
        self._gate = Gate(link, host, self._translator, spec.tools)
        self._tasks = Tasks(link, host.emit, spec.files / "consoles")
        self._turns = Turns(link, host, self._tasks, spec, default_model)
        group.start_soon(self._list_commands)
        group.start_soon(self._prepare_tools)

    async def prompt(self, prompt: Prompt) -> None:
        self._repeats.age()
        self._translator.turn_began()
        self._turns.hold(opens=True)
        self._group.start_soon(lambda: self._turns.send(prompt, steers=False))

    async def steer(self, prompt: Prompt) -> None:
        if self._turns.hold():
            self._group.start_soon(lambda: self._turns.send(prompt, steers=True))

    async def interrupt(self) -> None:
        self._halt()

    async def stop_task(self, task_id: str) -> None:
        await self._tasks.stop(task_id)

    async def task_output(self, task_id: str) -> str | Path:
        return self._tasks.output(task_id)

    async def close(self) -> None:
        """The runtime is shared, and would leave this session's shells running."""
        self._gate.close()
        with anyio.move_on_after(3, shield=True), suppress(Refusal, AgentError):
            try:
                if self._turns.is_open:
                    await self._link.call("abort")
            finally:
                await self._tasks.close()

    def on_event(self, event: Json) -> None:
        try:
            if self._repeats.is_repeat(event):
                return
            kind, data, agent = event["type"], event["data"], event.get("agentId")
            # Between turns the runtime reads a finished shell for the model, with a call of its own.
            is_between_turns = kind == "tool.execution_start" and not agent and not self._turns.is_open
            if (translate := self._translator.handlers.get(kind)) and not is_between_turns:
                for update in translate(event, data):
                    self._host.emit(update)
            if "deltaContent" in data:
                return
            self._on_any_agent(kind, data, agent)
            if not agent:
                self._on_main_agent(kind, data)
        except Exception:
            log.warning("Skipped a %s event that is not as expected", event.get("type"), exc_info=True)

    async def before_tool(self, hook: Json) -> Json:
        try:
            if hook["toolName"] == "exit_plan_mode" and not hook.get("agentId"):
                await self._propose(hook["toolArgs"])
                return hook_output(_PLAN_SHOWN)
            return hook_output(Verdict(True) if hook["toolName"] in UNSHOWN else await self._gate.check(hook))
        except Exception:
            log.exception("Could not check a call to %s", hook.get("toolName"))
            return hook_output(UNCHECKED)

    def _on_any_agent(self, kind: str, data: Json, agent: str | None) -> None:
        if kind in _TOOL_EVENTS:
            self._tasks.on_tool(kind, data)
            if kind == "tool.execution_complete":
                self._gate.withdraw(data["toolCallId"])
        elif answer := self._gate.requests.get(kind):
            self._group.start_soon(answer, data, agent)
        elif kind in _ANSWERED:
            self._gate.withdraw(data["requestId"])
        elif kind == "subagent.started" and agent:
            self._tasks.on_subagent(agent, data)
        elif kind in ("session.background_tasks_changed", *_SUBAGENT_ENDED):
            if agent and kind in _SUBAGENT_ENDED:
                self._gate.withdraw_agent(agent)
            if self._tasks.changed():
                self._group.start_soon(self._refresh_tasks)
        elif kind == "session.todos_changed":
            self._group.start_soon(self._read_todos)

    def _on_main_agent(self, kind: str, data: Json) -> None:
        turns = self._turns
        match kind:
            case "user.message":
                turns.on_message(data.get("messageId", ""))
            case "assistant.turn_start":
                if not turns.is_open:
                    self._translator.turn_began()
                turns.on_model_call()
            case "assistant.idle":
                self._gate.withdraw_agent(None)
                if turns.on_idle(is_aborted=bool(data.get("aborted"))):
                    self._halt()
            case "session.error":
                turns.error = turns.error or self._failures.final(data)
            case "model.call_failure" if (
                data.get("interactionType", "conversation-agent") == "conversation-agent"
            ):
                if error := self._failures.incurable(data):
                    turns.error = error
                    self._halt()
                elif activity := self._failures.retrying(data):
                    self._host.emit(Activity(activity))
            case "session.mode_changed":
                turns.on_mode(data["newMode"])
            case "commands.changed" | "session.skills_loaded":
                self._group.start_soon(self._list_commands)

    def _halt(self) -> None:
        if self._turns.hold():
            self._group.start_soon(self._turns.halt, lambda: self._gate.withdraw_agent(None))

    async def _propose(self, arguments: Json) -> None:
        """Stops the turn here: the runtime's own answers would call the plan approved, or end background work."""
        written = (await self._link.call("plan.read")).get("content") or ""
        self._host.emit(PlanProposed(written.strip() or arguments["summary"]))
        self._halt()
        await self._gate.until_withdrawn()

    async def _refresh_tasks(self) -> None:
        await self._tasks.refresh()
        self._turns.settle()

    async def _read_todos(self) -> None:
        with suppress(Refusal):
            self._host.emit(TodosChanged(events.todos(await self._link.call("plan.readSqlTodos"))))

    async def _prepare_tools(self) -> None:
        """Or the first message would wait for it."""
        with suppress(Refusal):
            await self._link.call("tools.initializeAndValidate")

    async def _list_commands(self) -> None:
        with suppress(Refusal):
            self._host.emit(CommandsListed(await commands.listed(self._link)))


class _Relay:
    """Stands in for the session, which can only be made once its link is there."""

    session: CopilotSession | None = None

    def on_event(self, event: Json) -> None:
        if self.session:
            self.session.on_event(event)

    async def before_tool(self, hook: Json) -> Json:
        return await self.session.before_tool(hook) if self.session else hook_output(UNCHECKED)


@asynccontextmanager
async def run_session(
    connect: Connect, spec: SessionSpec, host: Host, default_model: str, endpoint: str | None = None
) -> AsyncIterator[CopilotSession]:
    relay = _Relay()
    async with connect(relay) as link, anyio.create_task_group() as group:
        session = relay.session = CopilotSession(link, spec, host, group, Failures(endpoint), default_model)
        try:
            yield session
        finally:
            relay.session = None
            group.cancel_scope.cancel()
            await session.close()
