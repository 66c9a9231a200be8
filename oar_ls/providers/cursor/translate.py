"""Cursor's tool calls and failures, in our terms. No I/O."""

import re
from pathlib import PurePath

from oar_ls.protocol.conversation import FailureCode, Todo
from oar_ls.providers.base import Json
from oar_ls.providers.requests import FileEdit, ToolCall
from oar_ls.providers.shapes import FAILURE_BY_STATUS, detail_of, todo
from oar_ls.providers.updates import AgentError, ToolEnded

_OUR_SERVER = "custom-user-tools"
_INTERNAL = {"createPlan": "Present the plan", "updateTodos": "Update the to-do list"}
_FAILURES: dict[str, FailureCode] = {
    "unauthenticated": "badKey",
    "resource_exhausted": "rateLimited",
    "unavailable": "unreachable",
    "deadline_exceeded": "unreachable",
}


_STATUSES: dict[int | None, FailureCode] = {**FAILURE_BY_STATUS, 503: "unreachable"}


def announced(id: str, call: Json, parent_id: str | None) -> ToolCall:
    """A call as the agent's stream shows it."""
    name, arguments = call.get("type", "tool"), call.get("args") or {}
    known: Json
    match name, arguments:
        case "shell", {"command": command}:
            known = {"kind": "command", "command": command, "cwd": arguments.get("workingDirectory") or None}
        case "read" | "ls", {"path": path}:
            known = {"kind": "read", "paths": [path]}
        case "edit" | "write" | "delete", {"path": path}:
            known = {"kind": "edit", "paths": [path]}
        case (
            ("grep", {"pattern": pattern})
            | ("glob", {"globPattern": pattern})
            | ("semSearch", {"query": pattern})
        ):
            known = {"kind": "read", "title": f"Search for {pattern}"}
        case "task", _:
            known = _subagent(arguments)
        case "mcp", {"toolName": tool}:
            kind = "internal" if arguments.get("providerIdentifier") == _OUR_SERVER else "other"
            known = {"name": tool, "kind": kind, "detail": detail_of(arguments.get("args"))}
        case _ if name in _INTERNAL:
            known = {"kind": "internal", "title": _INTERNAL[name]}
        case _:
            known = {"kind": "other", "detail": detail_of(arguments)}
    return ToolCall(**{"id": id, "name": name, "parent_id": parent_id, **known})


def hooked(request: Json) -> ToolCall:
    """A call as the hook sees it, which is what will really run."""
    name, arguments = request["tool_name"], request.get("tool_input") or {}
    known: Json
    match name, arguments:
        case "Shell", {"command": str(command)}:
            known = {"kind": "command", "command": command, "cwd": arguments.get("cwd") or None}
        case "Read" | "List" | "ReadLints", {"file_path": str(path)}:
            known = {"kind": "read", "paths": [path or "."]}
        case "Grep", _:
            root = arguments.get("file_path") or "."
            globbed = [str(PurePath(root, arguments["glob"]))] if arguments.get("glob") else []
            title = f"Search {root} for {arguments.get('pattern') or arguments.get('glob')}"
            known = {"kind": "read", "title": title, "paths": [root, *globbed]}
        case "Write", {"file_path": str(path)}:
            known = {
                "kind": "edit",
                "paths": [path],
                "edits": [FileEdit(path, "", arguments.get("content", ""))],
            }
        case "Delete", {"file_path": str(path)}:
            known = {"kind": "edit", "paths": [path], "edits": [FileEdit(path)]}
        case "Fetch" | "WebFetch" | "WebSearch", _:
            known = {"kind": "network", "url": arguments.get("url"), "detail": detail_of(arguments)}
        case "Task", _:
            known = _subagent(arguments)
        case _:
            known = {"kind": "other", "detail": detail_of(arguments)}
    return ToolCall(id=request["tool_use_id"], name=name.removeprefix("MCP:"), **known)


def ended(id: str, call: Json) -> ToolEnded:
    result = call.get("result") or {}
    if result.get("status", "success") != "success":
        return ToolEnded(id, False, _text(result.get("error") or result.get("value")))
    match value := result.get("value") or {}:
        case _ if call.get("type") == "shell":
            return ToolEnded(id, not value.get("exitCode"), value.get("stdout", "") + value.get("stderr", ""))
        case {"diffString": str(diff)} if "@@" in diff:
            return ToolEnded(id, True, edits=[FileEdit(call["args"]["path"], patch=diff[diff.index("@@") :])])
        case {"content": content}:
            return ToolEnded(id, not value.get("isError"), _text(content))
    return ToolEnded(id, True, None if call.get("type") in (*_INTERNAL, "task") else detail_of(value))


def todos(call: Json) -> list[Todo]:
    """The result has the whole list, where the arguments may have only what changed."""
    listed = ((call.get("result") or {}).get("value") or call.get("args") or {}).get("todos", ())
    return [todo(each["content"], each.get("status")) for each in listed if each.get("status") != "cancelled"]


def failure(message: str, code: str | None = None, status: int | None = None) -> AgentError:
    """A run that fails has its code only at the head of its message."""
    if match := re.match(r"\[(\w+)\]\s*", message):
        code, message = match[1], message[match.end() :]
    return AgentError(_FAILURES.get(code or "") or _STATUSES.get(status, "other"), f"Cursor: {message}")


def _subagent(arguments: Json) -> Json:
    return {"kind": "subagent", "title": arguments.get("description", ""), "detail": arguments.get("prompt")}


def _text(value: object) -> str | None:
    match value:
        case str():
            return value
        case list():
            return "\n".join(filter(None, map(_text, value)))
        case {"text": text} | {"message": text} | {"error": text} | {"reason": text}:
            return _text(text)
    return detail_of(value)
