"""Answers what Claude Code asks of us: whether a tool may run, the user's answers, and calls to our tools.

The policy sits on the pre-tool hook, which sees every call whatever the user's own rules allow. A call that it
lets through is still sent on to the permission prompt. That comes after every other hook, so a call that one of
them has rewritten is judged again.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import anyio
from attrs import evolve

from oar_ls.providers import mcp, questions
from oar_ls.providers.base import AgentTool, Host, Json
from oar_ls.providers.claude.calls import ASK, NOT_CALLS, PLAN, Calls
from oar_ls.providers.overwrites import LARGEST_SHOWN, overwritten
from oar_ls.providers.requests import Permission, Questions, ToolCall, Verdict
from oar_ls.providers.updates import PlanProposed

log = logging.getLogger(__name__)

_THREE_WEEKS = 21 * 24 * 3600
"""In seconds. Claude Code's timers overflow a few days later."""

_ALWAYS_LOADED = {"anthropic/alwaysLoad": True}
HOOKS = {"PreToolUse": [{"hookCallbackIds": ["policy"], "timeout": _THREE_WEEKS, "onFailure": "block"}]}


class Gate:
    def __init__(self, host: Host, calls: Calls, tools: Sequence[AgentTool]) -> None:
        self._host = host
        self._calls = calls
        self._tools = tools
        self._known: set[str] = set()
        self._allowed: dict[str, tuple[ToolCall, str | None]] = {}
        """By id, a call between the hook and the prompt, and the folder that it was made in."""

    async def answer(self, request: Json) -> Json:
        match request["subtype"]:
            case "hook_callback":
                return await self._before_tool(request["input"])
            case "can_use_tool":
                return await self._prompt(request)
            case "mcp_message" if request["server_name"] == mcp.SERVER:
                response = await mcp.respond(request["message"], self._tools, meta=_ALWAYS_LOADED)
                return {"mcp_response": response}
            case "elicitation":
                return {"action": "decline"}
        raise ValueError(f"oar-ls does not answer {request['subtype']}")

    async def _before_tool(self, hook: Json) -> Json:
        name, given = hook["tool_name"], hook["tool_input"]
        if name == PLAN:
            return self._propose(given.get("plan"))
        if name not in NOT_CALLS:
            parent = self._calls.parents.get(hook.get("agent_id", ""))
            call = self._calls.describe(hook["tool_use_id"], name, given, parent, hook.get("cwd"))
            verdict = await self._judge(call)
            if not verdict.allowed:
                return _ruling("deny", verdict.reason)
            self._allowed[call.id] = (call, hook.get("cwd"))
        return _ruling("ask")

    def _propose(self, plan: str | None) -> Json:
        if not plan:
            return _ruling("deny", "There is no plan yet. Write it to the plan file first.")
        self._host.emit(PlanProposed(plan))
        ruling = _ruling("deny", "The user has the plan, and will answer in their next message.")
        return ruling | {"continue": False}

    async def _prompt(self, request: Json) -> Json:
        name, given = request["tool_name"], request["input"]
        if name == ASK:
            return await self._ask(given)
        if name not in NOT_CALLS:
            call_id = request["tool_use_id"]
            allowed, cwd = self._allowed.pop(call_id, (None, None))
            parent = allowed.parent_id if allowed else self._calls.parents.get(request.get("agent_id", ""))
            call = self._calls.describe(call_id, name, given, parent, cwd)
            if call != allowed and not (verdict := await self._judge(call)).allowed:
                return {"behavior": "deny", "message": verdict.reason}
        return {"behavior": "allow", "updatedInput": given}

    async def _judge(self, call: ToolCall) -> Verdict:
        try:
            if call.name == "Write" and call.edits:
                call = await anyio.to_thread.run_sync(self._as_replacement, call)
            verdict = await self._host.decide(Permission(call))
        except Exception:
            log.exception("The policy failed on a call to %s", call.name)
            return Verdict(False, "The call was refused, as it could not be checked.")
        if verdict.allowed and call.name in ("Read", "Write"):
            self._known.update(call.paths)
        return Verdict(verdict.allowed, verdict.reason or "The call was refused.")

    def _as_replacement(self, call: ToolCall) -> ToolCall:
        """Shows what a write would destroy. A file that the agent has not seen may be secret, and is only named."""
        (edit,) = call.edits
        path = Path(self._calls.folder, edit.path)
        if not path.is_file():
            return call
        if edit.path not in self._known or path.stat().st_size > LARGEST_SHOWN:
            return evolve(call, detail="This replaces a file that exists.")
        return evolve(call, edits=[evolve(edit, before=overwritten(path))])

    async def _ask(self, given: Json) -> Json:
        asked = questions.numbered(given)
        answers = await self._host.decide(Questions(asked))
        if not any(answers.values()):
            return {"behavior": "deny", "message": questions.DECLINED}
        by_text = {question.text: ", ".join(answers.get(question.id, ())) for question in asked}
        return {"behavior": "allow", "updatedInput": given | {"answers": by_text}}


def _ruling(decision: str, reason: str = "") -> Json:
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }
    return {"hookSpecificOutput": output}
