"""A Grok session. One turn of ours lasts for as many of Grok's as it takes to answer all that it has accepted."""

import json
from collections.abc import Iterable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import ClassVar

import anyio
from acp import RequestError

from oar_ls.protocol.common import now
from oar_ls.providers import mcp, questions
from oar_ls.providers.acp.grok import calls, usage
from oar_ls.providers.acp.grok.agents import Agents
from oar_ls.providers.acp.grok.gate import HOOK_LIMIT
from oar_ls.providers.acp.grok.steers import Steer, Steers, has_end
from oar_ls.providers.acp.session import AcpSession
from oar_ls.providers.acp.verbatim import defuse
from oar_ls.providers.base import Host, Json, Prompt, SessionSpec
from oar_ls.providers.requests import Questions
from oar_ls.providers.updates import (
    AgentError,
    Compacted,
    Compacting,
    ContextChanged,
    Delivered,
    PlanProposed,
    TurnStarted,
)

LONG_PROMPT = 5000
"""Characters. Grok may cut the middle out of a longer prompt, unless it is to skip all of its own framing."""

LATE_STEER = 5
"""Seconds to wait for the turn that Grok starts for a steer which just missed the last one."""

LATE_RECORD = 2


class GrokSession(AcpSession):
    agents: Agents
    capabilities: ClassVar[Json] = {"_meta": {"x.ai/bashOutputNoColor": True}}

    def __init__(self, spec: SessionSpec, host: Host) -> None:
        super().__init__("Grok", spec, host)
        self.instructions = ""
        self._steers = Steers()
        self._steering = anyio.Lock(fast_acquire=True)
        self._tally = usage.Tally()
        self._gated = False
        self._mode: str | None = None if spec.resume else "default"
        self._running: str | None = None
        """The id of the prompt that Grok is working on, ours or its own."""
        self._last = ""
        """The same, kept once it has ended."""
        self._own = ""
        self._cut_short = False
        self._error: AgentError | None = None
        self._rejected = False

    async def session_params(self, agent: Json, stack: AsyncExitStack) -> Json:
        self.agents = Agents(self, self._tell)
        self.handlers |= {
            "session/request_permission": self.agents.on_permission,
            "_x.ai/hooks/run": self.agents.on_hook,
            "_x.ai/task_backgrounded": self.agents.on_backgrounded,
            "_x.ai/task_completed": self.agents.on_command_ended,
            "_x.ai/session_notification": self._on_event,
            "_x.ai/queue/changed": self._on_queue,
            "_x.ai/ask_user_question": self._on_question,
            "_x.ai/exit_plan_mode": self._on_plan,
            "_x.ai/mcp/sdk_call": lambda params: self.on_mcp(params["message"]),
            "_x.ai/mcp/elicit": self.on_form,
        }
        hooks = agent.get("agentCapabilities", {}).get("_meta", {}).get("x.ai/hooks", {})
        self._gated = "pre_tool_use" in hooks.get("blockingEvents", ())
        meta: dict[str, object] = {
            "rules": _rules(self.spec),
            "yoloMode": False,
            "x.ai/hooks": {"PreToolUse": [{"hookCallbackIds": ["policy"], "timeout": HOOK_LIMIT}]},
        }
        if not (self.spec.tools and agent.get("_meta", {}).get("x.ai/mcp/sdk")):
            return {**await super().session_params(agent, stack), "_meta": meta}
        meta["x.ai/mcp/servers"] = [{"name": mcp.SERVER, "serverId": mcp.SERVER}]
        return {"mcpServers": [], "_meta": meta}

    async def configure(self, prompt: Prompt) -> None:
        if not self._gated and prompt.mode != "autopilot":
            raise AgentError(
                "programMissing",
                f"This Grok CLI has no hook to hold it to {prompt.mode} mode. Update it, or use autopilot.",
            )
        await super().configure(prompt)
        if (mode := "plan" if self.planning else "default") != self._mode:
            await self.link.offer("session/set_mode", sessionId=self.id, modeId=mode)
            self._mode = mode

    async def prompt_params(self, prompt: Prompt) -> Json:
        self._own = prompt.id
        meta = {"promptId": prompt.id, "verbatim": len(prompt.text) > LONG_PROMPT}
        return {**await super().prompt_params(prompt), "_meta": meta}

    async def steer(self, prompt: Prompt) -> None:
        if self.turn:
            text = await anyio.to_thread.run_sync(defuse, prompt.text, self.spec.folder)
            await self._interject(prompt.id, text)

    async def stop_task(self, task_id: str) -> None:
        await self.agents.stop(task_id)

    async def task_output(self, task_id: str) -> str | Path:
        return self.agents.work.outputs.get(task_id, "")

    def is_at_work(self) -> bool:
        """Whether it, or a subagent, may be about to make a call."""
        return bool(self.id and (self.turn or self.agents.has_subagents))

    async def cancel(self) -> None:
        async with self._steering:
            await super().cancel()
        self._check_end()

    async def finish(self, error: AgentError | None) -> None:
        if self._running == self._own:
            self._running = None
        self._error = error or self._error
        self._check_end()

    def failure(self, error: RequestError) -> AgentError:
        if self._rejected:
            return AgentError("signedOut", "Grok did not accept your login. Sign in again.")
        return super().failure(error)

    async def _tell(self, news: str | None) -> None:
        if news:
            await self._interject(None, news)
        self._check_end()

    async def _interject(self, id: str | None, text: str) -> None:
        if id and self.prompting and not self._running:
            # Sent ahead of its prompt, a steer would start a turn of its own.
            with anyio.move_on_after(LATE_STEER):
                while self.prompting and not self._running:  # noqa: ASYNC110
                    await anyio.sleep(0.01)
        if self.stopping or (id and not self._running):
            return
        steer = Steer(id, text, now())
        self._steers.pending.append(steer)
        async with self._steering:
            if await self.link.offer("_x.ai/interject", sessionId=self.id, text=text) is not None:
                steer.accepted_at = now()
            elif steer in self._steers.pending:
                self._steers.pending.remove(steer)
        self._check_end()

    def _deliver_steers(self, steers: Iterable[Steer]) -> None:
        for steer in steers:
            self.emit([*self.stream.end_text(), *([Delivered(steer.id)] if steer.id else [])])

    @property
    def _busy(self) -> bool:
        return bool(self.prompting or self._running or self.agents.gate.waiting)

    def _check_end(self) -> None:
        if self.turn and not self._busy:
            self.link.tasks.start_soon(self._end, self.turn)

    async def _end(self, turn: anyio.Event) -> None:
        await self._measure()
        await self._find_steers_in_record()
        with anyio.move_on_after(LATE_STEER):
            while self._steers.pending and not self._cut_short and not self._busy:  # noqa: ASYNC110
                await anyio.sleep(0.02)
        if self.turn is turn and not self._busy:
            error, self._error, self._tally.calls = self._error, None, 0
            self._steers.pending.clear()
            self.agents.gate.turn_ended()
            self.end_turn(error)

    async def _find_steers_in_record(self) -> None:
        """Grok writes its record a little late, so it is read until it has the turn's end."""
        deadline = anyio.current_time() + LATE_RECORD
        while self._steers.pending:
            async with self._steering:
                record = await self.link.offer(
                    "_x.ai/session/updates", sessionId=self.id, cwd=str(self.spec.folder), offset=-200
                )
            history = (record or {}).get("updates", ())
            self._deliver_steers(self._steers.recorded_in(history))
            if record is None or has_end(history, self._last) or anyio.current_time() > deadline:
                return
            await anyio.sleep(0.02)

    async def _measure(self) -> None:
        info = await self.link.offer("_x.ai/session/info", sessionId=self.id) or {}
        if figures := (info.get("result") or {}).get("context"):
            self.emit([ContextChanged(usage.context(figures))])

    async def on_update(self, params: Json) -> None:
        update, meta = params["update"], params.get("_meta") or {}
        if meta.get("isReplay"):
            return
        if update.get("sessionUpdate") == "plan" and "promptId" not in meta:
            return  # As a turn ends, Grok shows what is in progress as done, though it is not.
        if params["sessionId"] == self.id:
            self.options.read(update)
            self._mode = update.get("currentModeId", self._mode)
            if self._steers.pending:
                self._deliver_steers(self._steers.heard_by(meta.get("streamStartMs", 0)))
            if self.undelivered and meta.get("promptId") == self.undelivered:
                self.deliver()
        self.agents.read(params["sessionId"], update)

    async def _on_queue(self, params: Json) -> None:
        running = params.get("runningPromptId")
        if params["sessionId"] != self.id or running in (None, self._running):
            return
        self._running = self._last = running
        self._cut_short = self._rejected = False
        if running == self.undelivered:
            self.deliver()
        elif not self.turn:
            self.turn = anyio.Event()
            self.emit([TurnStarted()])
        if str(running).startswith("interject"):
            self._deliver_steers(self._steers.quoted_in(params.get("runningText", "")))
        if self.stopping:
            await self.cancel()

    async def _on_event(self, params: Json) -> None:
        session_id, update = params["sessionId"], params["update"]
        if not self.id or (params.get("_meta") or {}).get("isReplay"):
            return
        match update:
            case {"sessionUpdate": "subagent_spawned"}:
                self.agents.subagent_began(update)
            case {"sessionUpdate": "subagent_finished"}:
                self.agents.subagent_ended(update)
            case {"sessionUpdate": "response_completed", "usage": dict(used)}:
                model = self.agents.models.get(session_id) or self.options.current("model")
                self.emit([self._tally.spent(model, used)])
                if session_id == self.id:
                    self.emit(self.stream.end_text())
                    await self._measure()
            case {"sessionUpdate": "retry_state", "type": "retrying"}:
                self.emit([*self.stream.end_text(), usage.retry(update)])
            case {"sessionUpdate": "retry_state", "error_type": "auth"} if session_id == self.id:
                self._rejected = True
            case {"sessionUpdate": "auto_compact_started"} if session_id == self.id:
                self.emit([*self.stream.end_text(), Compacting()])
            case {"sessionUpdate": "auto_compact_completed"} if session_id == self.id:
                self.emit([Compacted(update.get("tokens_before"), update.get("tokens_after"))])
            case {"sessionUpdate": "turn_completed"} if session_id == self.id:
                self._completed(update)

    def _completed(self, update: Json) -> None:
        reason = update.get("stop_reason")
        self._cut_short = reason == "cancelled"
        if update.get("prompt_id") == self._running:
            self._running = None
        # A prompt's own refusal has the HTTP status, and may be read before this.
        if reason == "error" and self.turn and not self.prompting and not self._error:
            self._error = self.failure(RequestError(-32603, update.get("agent_result") or "The turn failed."))
        self.emit([*self._tally.settle(update.get("usage") or {}), *self.agents.work.abandon(self.id)])
        self._check_end()

    async def _on_question(self, params: Json) -> Json:
        asked = Questions(questions.numbered(params))
        return calls.reply(asked, await self.waits.decide(asked, params["sessionId"]))

    async def _on_plan(self, params: Json) -> Json:
        if not self.planning:
            return {"outcome": "approved"}
        if not (plan := params.get("planContent")):
            return {"outcome": "cancelled", "feedback": "Write the plan to the plan file first."}
        self.emit([*self.stream.end_text(), PlanProposed(plan)])
        self.agents.read(self.id, _ended(params["toolCallId"]))
        async with self._steering:
            await self.link.notify("session/cancel", sessionId=self.id, _meta={"cancelSubagents": False})
        if self.turn:
            with anyio.move_on_after(LATE_STEER):
                await self.turn.wait()
        return {"outcome": "cancelled"}


def _ended(call_id: str) -> Json:
    return {"sessionUpdate": "tool_call_update", "toolCallId": call_id, "status": "completed"}


def _rules(spec: SessionSpec) -> str:
    """Grok keeps MCP tools out of the model's sight until it searches for them."""
    listed = [
        f"- {mcp.SERVER}__{tool.name}: {tool.description} Input: {json.dumps(tool.schema)}"
        for tool in spec.tools
    ]
    heading = ["The editor gives you these, through use_tool:"] if listed else []
    return "\n".join([spec.instructions, *heading, *listed])
