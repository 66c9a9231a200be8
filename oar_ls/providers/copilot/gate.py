"""Everything that the agent waits on us for: leave to run a tool, a form, and our own tools."""

import logging
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import anyio

from oar_ls.providers import forms
from oar_ls.providers.base import AgentTool, Host, Json
from oar_ls.providers.copilot.events import Translator
from oar_ls.providers.copilot.link import Link, Refusal
from oar_ls.providers.requests import Permission, Verdict
from oar_ls.providers.updates import ToolEnded

log = logging.getLogger(__name__)

WITHDRAWN = Verdict(False, "The call was stopped before it was approved.")
UNCHECKED = Verdict(False, "The call could not be checked against the user's policy, so it did not run.")


def hook_output(verdict: Verdict) -> Json:
    """An `allow` also spares the call the runtime's own permission request."""
    if verdict.allowed:
        return {"permissionDecision": "allow"}
    return {"permissionDecision": "deny", "permissionDecisionReason": verdict.reason or "The user denied it."}


class Gate:
    def __init__(self, link: Link, host: Host, translator: Translator, tools: Sequence[AgentTool]) -> None:
        self._link = link
        self._host = host
        self._translator = translator
        self._tools = {tool.name: tool for tool in tools}
        self._waits: dict[anyio.CancelScope, tuple[str, str | None]] = {}
        """The id of each request being waited on, and the subagent that made it."""
        self._allowed: set[str] = set()
        self.requests: dict[str, Callable[[Json, str | None], Coroutine[Any, Any, None]]] = {
            "permission.requested": self._permission,
            "elicitation.requested": self._form,
            "external_tool.requested": self._our_tool,
        }

    def withdraw(self, request_id: str) -> None:
        self._allowed.discard(request_id)
        self._cancel(lambda key, _: key == request_id)

    def withdraw_agent(self, agent: str | None) -> None:
        self._cancel(lambda _, owner: owner == agent)

    def close(self) -> None:
        self._cancel(lambda *_: True)

    async def until_withdrawn(self) -> None:
        """Holds up the main agent until its turn is over."""
        with self._waiting("", None):
            await anyio.sleep_forever()

    async def check(self, hook: Json) -> Verdict:
        agent, name, arguments = hook.get("agentId"), hook["toolName"], hook.get("toolArgs")
        call_id = self._translator.claim(agent, name, arguments)
        parent = self._translator.parents.get(agent)
        call = self._translator.toolbox.describe(call_id or uuid4().hex, name, arguments, parent)
        verdict = WITHDRAWN
        with self._waiting(call.id, agent):
            verdict = await self._host.decide(Permission(call))
        if call_id is None:  # no event will ever end it
            self._host.emit(ToolEnded(call.id, verdict.allowed))
        elif verdict.allowed:
            self._allowed.add(call_id)
        return verdict

    async def _permission(self, data: Json, agent: str | None) -> None:
        """Comes when something overrules our hook, such as the user's own, or goes around it, as compaction does."""
        request = data["permissionRequest"]
        if data.get("resolvedByHook"):
            return
        with self._waiting(data["requestId"], agent):
            if call_id := request.get("toolCallId"):
                verdict = Verdict(True) if call_id in self._allowed else UNCHECKED
            else:
                verdict = await self._unhooked(data["requestId"], request, agent)
            denial = {"kind": "reject", "feedback": verdict.reason or "The user denied it."}
            result = {"kind": "approve-once"} if verdict.allowed else denial
            await self._answer("permissions.handlePendingPermissionRequest", data, result)

    async def _unhooked(self, request_id: str, request: Json, agent: str | None) -> Verdict:
        name = f"permission: {request.get('kind')}"
        parent = self._translator.parents.get(agent)
        call = self._translator.toolbox.describe(request_id, name, request, parent)
        try:
            verdict = await self._host.decide(Permission(call))
        except Exception:
            log.exception("Could not decide on %s", name)
            verdict = UNCHECKED
        self._host.emit(ToolEnded(call.id, verdict.allowed))
        return verdict

    async def _form(self, data: Json, agent: str | None) -> None:
        with self._waiting(data["requestId"], agent):
            try:
                # An MCP server holds the answer to its schema. The model takes any words.
                asked = forms.questions(data, strict=bool(data.get("elicitationSource")))
                result = forms.response(data, await self._host.decide(asked))
            except Exception:
                log.exception("Could not put a form to the user")
                result = {"action": "cancel"}
            await self._answer("ui.handlePendingElicitation", data, result)

    async def _our_tool(self, data: Json, agent: str | None) -> None:
        if tool := self._tools.get(data["toolName"]):
            with self._waiting(data["requestId"], agent):
                try:
                    result = await tool.run(data.get("arguments") or {})
                except Exception as error:
                    log.exception("%s failed", tool.name)
                    result = f"The tool failed: {error}"
                await self._answer("tools.handlePendingToolCall", data, result)

    async def _answer(self, method: str, data: Json, result: object) -> None:
        with suppress(Refusal):  # it was withdrawn meanwhile
            await self._link.call(method, requestId=data["requestId"], result=result)

    @contextmanager
    def _waiting(self, request_id: str, agent: str | None) -> Iterator[None]:
        with anyio.CancelScope() as scope:
            self._waits[scope] = (request_id, agent)
            try:
                yield
            finally:
                del self._waits[scope]

    def _cancel(self, chosen: Callable[[str, str | None], bool]) -> None:
        for scope, (request_id, agent) in self._waits.items():
            if chosen(request_id, agent):
                scope.cancel()
