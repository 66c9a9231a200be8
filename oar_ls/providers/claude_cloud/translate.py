"""Turns a cloud session's events into updates. Ids are the events' own, so a replay changes nothing."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import quote

from attrs import evolve

from oar_ls.protocol.conversation import ContextUse, FailureCode
from oar_ls.providers import updates
from oar_ls.providers.base import Json
from oar_ls.providers.requests import FileEdit, ToolCall
from oar_ls.providers.shapes import call_spend, detail_of
from oar_ls.providers.updates import AgentError, Spend

_PUSHED = re.compile(r"^\s*[*+]?\s*(?:\[new branch\]|[0-9a-f]+\.\.\.?[0-9a-f]+)\s+\S+ -> (\S+)", re.M)
_CODES: Mapping[str, FailureCode] = {
    "billing_error": "noBalance",
    "model_overloaded_error": "overloaded",
    "model_rate_limited_error": "rateLimited",
    "repository_authentication_error": "notConfigured",
    "repository_forbidden_error": "notConfigured",
}


class Translator:
    def __init__(self, emit: Callable[[updates.Update], None], model: str) -> None:
        self.requests: dict[str, Json] = {}
        """The turn's tool calls, by id."""
        self.spend = Spend(model=model)
        """The tokens of the turn so far."""
        self._emit = emit
        self._pushed: list[str] = []
        self._finished: set[str] = set()
        self._error: AgentError | None = None

    def take(self, event: Json) -> None:
        match event["type"]:
            case "event_delta" if event["event_id"] not in self._finished:
                self._emit(updates.Text(event["event_id"], event["delta"]["content"].get("text", "")))
            case "agent.message":
                self._finished.add(event["id"])
                self._error = None
                self._emit(updates.Text(event["id"], text_of(event), final=True))
            case "agent.tool_use" | "agent.mcp_tool_use":
                self.requests[event["id"]] = event
                self._emit(updates.ToolStarted(tool_call(event)))
            case "agent.custom_tool_use":
                self.requests[event["id"]] = event
            case "agent.tool_result" | "agent.mcp_tool_result":
                self._result(event)
            case "agent.thread_context_compacted":
                self._emit(updates.Compacted())
            case "span.model_request_end":
                self._book(event["id"], call_spend(self.spend.model, event["model_usage"]))
            case "session.error":
                error = event["error"]
                if error["retry_status"]["type"] == "retrying":
                    self._emit(updates.Activity(f"{error['message'].rstrip('.')}. Retrying"))
                else:
                    self._error = AgentError(_CODES.get(error["type"], "other"), error["message"])

    def conclude(self, reason: str, repository: str, base: str) -> AgentError | None:
        """Reports the branches that the turn pushed, and returns its failure."""
        for branch in dict.fromkeys(self._pushed):
            if branch == base:
                label, page = "Commits", f"commits/{branch}"
            else:
                label, page = "Compare", f"compare/{base}...{branch}" if base else f"compare/{branch}"
            link = (label, f"https://github.com/{repository}/{quote(page)}")
            self._emit(updates.Notice(f"Pushed the branch {branch}.", link=link))
        match reason:
            case "budget_reached":
                return AgentError("capReached", "The session has spent what was left of the monthly cap.")
            case "refusal":
                return AgentError("other", "The model declined to go on.")
            case "retries_exhausted" | "terminated":
                return self._error or AgentError("other", "The cloud session stopped, and gave no reason.")
        return self._error

    def _result(self, event: Json) -> None:
        call_id, output = event.get("tool_use_id") or event["mcp_tool_use_id"], text_of(event)
        self._emit(updates.ToolEnded(call_id, not event.get("is_error"), output))
        # A fetch lists refs in the same way, under "From" in place of "To".
        if "push" in str(self.requests.get(call_id, {}).get("input", {}).get("command", "")):
            for report in re.findall(r"^To \S+\n((?:[ *+].*\n?)+)", output, re.M):
                self._pushed += _PUSHED.findall(report)

    def _book(self, event_id: str, call: Spend) -> None:
        self._emit(updates.Spent(event_id, call))
        counts = ("input", "output", "cache_read", "cache_write")
        self.spend = evolve(
            self.spend, **{name: getattr(self.spend, name) + getattr(call, name) for name in counts}
        )
        if used := sum(getattr(call, name) for name in counts):
            self._emit(updates.ContextChanged(ContextUse(used=used)))


def text_of(event: Json) -> str:
    return "".join(block.get("text", "") for block in event.get("content") or ())


def tool_call(event: Json) -> ToolCall:
    name, given = event["name"], event.get("input") or {}
    call = partial(ToolCall, id=event["id"], name=name)

    def text(key: str) -> str:
        return str(given.get(key) or "")

    path = text("file_path") or text("path")
    match name if event["type"] == "agent.tool_use" else None:
        case "bash":
            return call(kind="command", command=text("command"))
        case "read" | "glob" | "grep":
            return call(kind="read", title=f"{name.title()} {text('pattern') or path}")
        case "write" | "edit":
            edit = FileEdit(path, text("old_string"), text("new_string") or text("content"))
            return call(kind="edit", title=f"{name.title()} {path}", edits=[edit])
        case "web_fetch":
            return call(kind="network", url=text("url"), title=f"Fetch {text('url')}")
        case "web_search":
            return call(kind="network", title=f"Search the web for {text('query')}")
    return call(kind="other", detail=detail_of(given))
