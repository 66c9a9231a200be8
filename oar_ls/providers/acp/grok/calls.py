"""Grok's tools in the policy's terms, and the answers to its questions. No I/O."""

from pathlib import PurePath

from oar_ls.providers.base import Json
from oar_ls.providers.mcp import SERVER
from oar_ls.providers.requests import Answers, FileEdit, Questions, ToolCall
from oar_ls.providers.shapes import detail_of

_INTERNAL = {
    "todo_write": "Update the to-do list",
    "ask_user_question": "Ask a question",
    "enter_plan_mode": "Start planning",
    "exit_plan_mode": "Present the plan",
    "search_tool": "Look for a tool",
    "get_command_or_subagent_output": "Read a task's output",
    "kill_command_or_subagent": "Stop a task",
    "scheduler_list": "List scheduled tasks",
}


def describe(id: str, name: str, arguments: object, parent_id: str | None, ours: set[str]) -> ToolCall:
    """`ours` names our own tools. A call that lacks what its tool takes counts as unknown."""
    known = _recognise(name, arguments, ours) or {"kind": "other", "detail": detail_of(arguments)}
    return ToolCall(**{"id": id, "name": name, "parent_id": parent_id, **known})


def _recognise(name: str, arguments: object, ours: set[str]) -> Json | None:
    match name, arguments:
        case ("read_file", {"target_file": str(path)}) | ("list_dir", {"target_directory": str(path)}):
            return {"kind": "read", "paths": [path]}
        case "grep", {"pattern": str(pattern), **rest}:
            root = str(rest.get("path") or ".")
            globbed = [str(PurePath(root, str(rest["glob"])))] if rest.get("glob") else []
            return {"kind": "read", "title": f"Search {root} for {pattern}", "paths": [root, *globbed]}
        case "search_replace", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            return {"kind": "edit", "paths": [path], "edits": [FileEdit(path, old, new)]}
        case "write", {"file_path": str(path), "content": str(content)}:
            return {"kind": "edit", "paths": [path], "edits": [FileEdit(path, "", content)]}
        case "run_terminal_command" | "monitor", {"command": str(command)}:
            return {"kind": "command", "command": command}
        case "web_search", {"query": str(query)}:
            return {"kind": "network", "title": f"Search the web for {query}"}
        case "web_fetch", {"url": str(url)}:
            return {"kind": "network", "title": f"Fetch {url}", "url": url}
        case "spawn_subagent", {"prompt": str(prompt), **rest}:
            # A worktree or another folder would move its relative paths out of the policy's sight.
            elsewhere = rest.get("cwd") or rest.get("isolation") not in (None, "none")
            return {
                "kind": "other" if elsewhere else "subagent",
                "title": str(rest.get("description") or "Subagent"),
                "detail": detail_of(arguments) if elsewhere else prompt,
            }
        case "use_tool", {"tool_name": str(tool), "tool_input": inner, **rest} if not any(rest.values()):
            return _recognise(tool, inner, ours) if "__" in tool else None
        case _ if "__" in name:
            server, _, tool = name.partition("__")
            if server == SERVER and tool in ours:
                return {"name": tool, "kind": "internal", "detail": detail_of(arguments)}
            return {"name": name, "kind": "other", "detail": detail_of(arguments)}
        case _ if name in _INTERNAL:
            return {"kind": "internal", "title": _INTERNAL[name]}
    return None


def reply(asked: Questions, answers: Answers | None) -> Json:
    if not answers:
        return {"outcome": "cancelled"}
    labels, annotations = {}, {}
    for question in asked.questions:
        given, offered = answers.get(question.id, ()), {choice.id for choice in question.choices}
        typed = [answer for answer in given if answer not in offered]
        labels[question.text] = [answer for answer in given if answer in offered] + ["Other"] * bool(typed)
        if typed:
            annotations[question.text] = {"notes": "\n".join(typed)}
    return {"outcome": "accepted", "answers": labels, "annotations": annotations}
