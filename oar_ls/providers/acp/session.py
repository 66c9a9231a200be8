"""A session on any agent, by the standard protocol alone. A vendor's layer overrides parts of it."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, ClassVar, Self

import anyio
from acp import RequestError

from oar_ls.providers import forms, mcp
from oar_ls.providers.acp import failures, loopback
from oar_ls.providers.acp.link import Link, connect
from oar_ls.providers.acp.options import Options
from oar_ls.providers.acp.translate import Stream, standard_call, text_of
from oar_ls.providers.acp.verbatim import defuse
from oar_ls.providers.base import Host, Json, Prompt, SessionSpec
from oar_ls.providers.requests import Permission, Verdict
from oar_ls.providers.shapes import with_instructions
from oar_ls.providers.updates import (
    AgentError,
    Delivered,
    Notice,
    PlanProposed,
    Resumable,
    Settled,
    Spend,
    TurnEnded,
    Update,
)
from oar_ls.providers.waits import Waits

log = logging.getLogger(__name__)

START_LIMIT = 120
STOP_LIMIT = 10
"""Seconds that an agent has to answer a cancellation, before it is ended."""


class AcpSession:
    link: Link
    capabilities: ClassVar[Json] = {"elicitation": {"form": {}}}
    """No files and no terminals: the agent works on the disk, and runs its own commands."""

    def __init__(self, name: str, spec: SessionSpec, host: Host) -> None:
        self.name = name
        self.spec = spec
        self.host = host
        self.id = ""
        self.options = Options()
        self.stream = Stream()
        self.waits = Waits(host)
        self.turn: anyio.Event | None = None
        """Set when the open turn ends."""
        self.planning = False
        self.stopping = False
        self.prompting = False
        self.undelivered: str | None = None
        self.instructions = "" if spec.resume else spec.instructions
        self.handlers: dict[str, Callable[[Json], Awaitable[Json | None]]] = {
            "session/update": self.on_update,
            "session/request_permission": self.on_permission,
            "elicitation/create": self.on_form,
        }
        self._cost: float | None = None
        self._booked_cost: float | None = None if spec.resume else 0

    @asynccontextmanager
    async def running(
        self, argv: Sequence[str], env: Mapping[str, str], fails_open: Callable[[], bool] | None = None
    ) -> AsyncIterator[Self]:
        async with (
            connect(self.name, argv, env, self.spec.folder, self._handle, fails_open) as self.link,
            AsyncExitStack() as stack,
        ):
            try:
                with anyio.fail_after(START_LIMIT):
                    agent = await self.link.initialize(self.capabilities)
                    await self._open(agent, await self.session_params(agent, stack))
            except TimeoutError:
                raise AgentError("other", f"{self.name} did not start in {START_LIMIT} seconds.") from None
            except RequestError as error:
                raise self.failure(error) from error
            yield self

    async def session_params(self, agent: Json, stack: AsyncExitStack) -> Json:
        """What opening a session takes, beyond its folder."""
        http = agent.get("agentCapabilities", {}).get("mcpCapabilities", {}).get("http")
        if not (http and self.spec.tools):
            return {"mcpServers": []}
        return {"mcpServers": [await stack.enter_async_context(loopback.served(self.on_mcp))]}

    async def _open(self, agent: Json, params: Json) -> None:
        params = {"cwd": str(self.spec.folder), **params}
        if not self.spec.resume:
            opened = await self.link.request("session/new", **params)
        else:
            able = agent.get("agentCapabilities", {})
            method = "session/resume" if "resume" in able.get("sessionCapabilities", {}) else "session/load"
            try:
                opened = await self.link.request(method, sessionId=self.spec.resume, **params)
            except RequestError as error:
                if self.failure(error).code != "other":
                    raise
                raise AgentError("sessionLost", f"{self.name} no longer has this session.") from error
        self.id = self.spec.resume or opened["sessionId"]
        self.options.read(opened)

    async def prompt(self, prompt: Prompt) -> None:
        self.turn = self.turn or anyio.Event()
        self.prompting, self.stopping, self.planning = True, False, prompt.mode == "plan"
        self.link.tasks.start_soon(self._run, prompt)

    async def interrupt(self) -> None:
        if self.turn and not self.stopping:
            self.stopping = True
            self.link.tasks.start_soon(self._expect_end, self.turn)
            await self.cancel()

    async def cancel(self) -> None:
        await self.link.notify("session/cancel", sessionId=self.id)
        self.waits.withdraw()

    async def _expect_end(self, turn: anyio.Event) -> None:
        with anyio.move_on_after(STOP_LIMIT):
            await turn.wait()
            return
        self.end_turn(None)
        raise AgentError("crashed", f"{self.name} did not stop, so it was ended.")

    async def _run(self, prompt: Prompt) -> None:
        error = None
        try:
            await self.configure(prompt)
            params = await self.prompt_params(prompt)
            if not self.stopping:
                self.undelivered = prompt.id
                result = await self.link.request("session/prompt", sessionId=self.id, **params)
                self.deliver()
                self.account(result)
                if warning := failures.STOP_REASONS.get(result.get("stopReason", "")):
                    self.emit([Notice(warning, warning=True)])
        except RequestError as refusal:
            if failures.is_lost(refusal):
                raise AgentError("crashed", f"{self.name} dropped the session.") from refusal
            error = self.failure(refusal)
        except AgentError as problem:
            if problem.code == "crashed":
                raise
            error = problem
        self.prompting, self.undelivered = False, None
        await self.finish(error)

    async def configure(self, prompt: Prompt) -> None:
        if prompt.model and prompt.model not in (self.options.offered("model") or [prompt.model]):
            raise AgentError("badModel", f"{self.name} does not offer the model {prompt.model}.")
        await self._select("model", prompt.model)
        if prompt.effort is None or prompt.effort in self.options.offered("thought_level"):
            await self._select("thought_level", prompt.effort)
        await self._select("mode", self.options.mode_for(self.planning))

    async def _select(self, category: str, value: str | None) -> None:
        if change := self.options.change(category, value):
            method, params = change
            send = self.link.request if value else self.link.offer
            if (result := await send(method, sessionId=self.id, **params)) is not None:
                self.options.chosen(category, list(params.values())[-1])
                self.options.read(result)

    async def prompt_params(self, prompt: Prompt) -> Json:
        text = prompt.text
        if prompt.verbatim:
            text, self.instructions = with_instructions(self.instructions, text), ""
            text = await anyio.to_thread.run_sync(defuse, text, self.spec.folder)
        return {"prompt": [{"type": "text", "text": text}]}

    def deliver(self) -> None:
        if self.undelivered:
            prompt_id, self.undelivered = self.undelivered, None
            self.emit([Resumable(self.id), Delivered(prompt_id)])

    def account(self, result: Json) -> None:
        """The agent reports tokens by turn, and cost as the session's running total."""
        cost = None
        if self._cost is not None:
            cost = None if self._booked_cost is None else self._cost - self._booked_cost
            self._booked_cost = self._cost
        if usage := result.get("usage"):
            spend = Spend(
                model=self.options.current("model"),
                input=usage.get("inputTokens") or 0,
                output=usage.get("outputTokens") or 0,
                cache_read=usage.get("cachedReadTokens") or 0,
                cache_write=usage.get("cachedWriteTokens") or 0,
                cost_usd=cost if cost and cost > 0 else None,
            )
            self.emit([Settled([spend])])

    def failure(self, error: RequestError) -> AgentError:
        return failures.failure(self.name, error)

    async def finish(self, error: AgentError | None) -> None:
        """The prompt has been answered."""
        self.end_turn(error)

    def end_turn(self, error: AgentError | None) -> None:
        if self.turn:
            self.turn.set()
            self.turn = None
            self.waits.withdraw(self.id)
            self.emit([*self.stream.end_text(), TurnEnded(None if self.stopping else error)])
            self.stopping = False

    def emit(self, updates: Iterable[Update]) -> None:
        for update in updates:
            self.host.emit(update)

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if handler := self.handlers.get(method):
            return await handler(params)
        if is_notification:
            log.debug("Skipped the notification %s", method)
            return None
        raise RequestError.method_not_found(method)

    async def on_update(self, params: Json) -> None:
        update = params["update"]
        kind = update.get("sessionUpdate")
        if params["sessionId"] != self.id and kind != "available_commands_update":
            return  # Until the session has opened, it is replaying its history.
        if kind in ("config_option_update", "current_mode_update"):
            self.options.read(update)
            return
        if kind in ("agent_message_chunk", "agent_thought_chunk", "tool_call"):
            self.deliver()
        if (update.get("cost") or {}).get("currency") == "USD":
            self._cost = update["cost"]["amount"]
        self.emit(self.stream.read(update))

    async def on_permission(self, params: Json) -> Json:
        self.deliver()
        call = self.stream.merged(params["toolCall"])
        if self.planning and call.get("kind") == "switch_mode" and (plan := text_of(call)):
            self.emit([PlanProposed(plan)])
            await self.interrupt()
        verdict = None if self.stopping else await self.waits.decide(Permission(standard_call(call)), self.id)
        return outcome(params, verdict)

    async def on_form(self, params: Json) -> Json:
        if "requestedSchema" not in params:
            return {"action": "decline"}
        return forms.response(params, await self.waits.decide(forms.questions(params, strict=True), self.id))

    async def on_mcp(self, message: Json) -> Json:
        return await mcp.respond(message, self.spec.tools, self.waits.run_tool)


def outcome(request: Json, verdict: Verdict | None) -> Json:
    """Never an option that the agent would remember: the rules are ours."""
    kind = verdict and ("allow_once" if verdict.allowed else "reject_once")
    chosen = next((option["optionId"] for option in request["options"] if option["kind"] == kind), None)
    return {"outcome": {"outcome": "selected", "optionId": chosen} if chosen else {"outcome": "cancelled"}}
