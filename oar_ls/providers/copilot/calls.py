"""The agent's tools in the policy's terms."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from oar_ls.providers.base import Json
from oar_ls.providers.requests import FileEdit, ToolCall
from oar_ls.providers.shapes import detail_of

_INTERNAL = {
    "sql": "Update the to-do list",
    "skill": "Load a skill",
    "read_bash": "Read a shell's output",
    "list_bash": "List shells",
    "stop_bash": "Stop a shell",
    "read_powershell": "Read a shell's output",
    "list_powershell": "List shells",
    "stop_powershell": "Stop a shell",
    "read_agent": "Read a subagent's answer",
    "list_agents": "List subagents",
    "write_agent": "Write to a subagent",
    "tool_search_tool": "Search for a tool",
    "fetch_copilot_cli_documentation": "Read Copilot's manual",
}
UNSHOWN = frozenset({"ask_user", "exit_plan_mode", "report_intent"})
"""Tools that touch nothing, and that appear as a card or not at all."""

_PATCH_HEADER = re.compile(r"\s*\*\*\*\s*(Add File|Update File|Delete File|Move to)\s*:(.*)", re.IGNORECASE)


@frozen
class Toolbox:
    """The tools of one session."""

    folder: Path
    ours: Collection[str] = ()
    workspace: Path | None = None

    def describe(self, call_id: str, name: str, arguments: Any, parent_id: str | None = None) -> ToolCall:
        unknown = ToolCall(id=call_id, name=name, kind="other", detail=_show(arguments), parent_id=parent_id)
        if name in self.ours:
            return evolve(unknown, kind="internal")
        try:
            fields = _fields(name, arguments)
        except (KeyError, TypeError, AttributeError):
            return unknown
        if not fields:
            return unknown
        call = ToolCall(id=call_id, name=name, parent_id=parent_id, **fields)
        if call.paths and all(self._is_scratch(path, call.kind == "edit") for path in call.paths):
            title = "Write the plan" if call.kind == "edit" else "Read the session's notes"
            return evolve(call, kind="internal", title=title, paths=())
        return call

    def _is_scratch(self, path: str, writes: bool) -> bool:
        """The rest of the workspace is not the agent's to write: the CLI loads extensions from there."""
        if not self.workspace or self.workspace.name not in path:
            return False
        real, root = Path(os.path.realpath(self.folder / path)), self.workspace.resolve()
        if writes:
            return real == root / "plan.md" or real.is_relative_to(root / "files")
        return real.is_relative_to(root)


def _fields(name: str, arguments: Any) -> dict[str, Any] | None:
    match name:
        case "bash" | "powershell":
            return {"kind": "command", "command": _text(arguments["command"])}
        case "view":
            return {"kind": "read", "paths": [_text(arguments["path"])]}
        case "grep" | "rg":
            title = f"Search for {arguments['pattern']}"
            return {"kind": "read", "title": title, "paths": _searched(arguments, arguments.get("glob"))}
        case "glob":
            title = f"Find {arguments['pattern']}"
            return {"kind": "read", "title": title, "paths": _searched(arguments, arguments["pattern"])}
        case "create":
            return _edits([FileEdit(_text(arguments["path"]), after=_text(arguments["file_text"]))])
        case "edit":
            sides = (_text(arguments.get(side) or "") for side in ("old_str", "new_str"))
            return _edits([FileEdit(_text(arguments["path"]), *sides)])
        case "apply_patch":
            patch = arguments if isinstance(arguments, str) else arguments.get("input") or arguments["patch"]
            return _edits(list(_patch_edits(patch)))
        case "web_fetch":
            return {"kind": "network", "url": _text(arguments["url"]), "title": f"Fetch {arguments['url']}"}
        case "web_search":
            return {"kind": "network", "title": f"Search the web for {arguments['query']}"}
        case "task":
            title = _text(arguments.get("description") or "Subagent")
            return {"kind": "subagent", "title": title, "detail": _text(arguments["prompt"])}
    if name in _INTERNAL:
        return {"kind": "internal", "title": _INTERNAL[name], "detail": _show(arguments)}
    return None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _show(arguments: Any) -> str | None:
    return arguments if arguments and isinstance(arguments, str) else detail_of(arguments)


def _searched(arguments: Json, pattern: str | None) -> list[str]:
    named = [arguments[key] for key in ("paths", "path") if arguments.get(key)]
    roots = [_text(root) for each in named for root in (each if isinstance(each, list) else [each])] or ["."]
    return roots + [str(Path(root, pattern)) for root in roots if pattern]


def _edits(edits: list[FileEdit]) -> dict[str, Any] | None:
    paths = list(dict.fromkeys(edit.path for edit in edits))
    return {"kind": "edit", "paths": paths, "edits": edits} if paths else None


def _patch_edits(patch: str) -> Iterator[FileEdit]:
    """Takes anything that resembles a header for one, so that no file escapes the policy."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        if header := _PATCH_HEADER.match(line):
            files.append((header[2].strip(), []))
        elif files and not line.startswith(("***", "@@")):
            files[-1][1].append(line)
    for path, lines in files:
        before, after = (
            "".join(f"{line[1:]}\n" for line in lines if line[:1] in (" ", sign)) for sign in "-+"
        )
        yield FileEdit(path, before, after)


def edits_made(result: Json) -> list[FileEdit]:
    """The hunks, with their true line numbers, of a finished call that changed existing files."""
    files = result.get("fileEdits") or []
    diffs = ((result.get("result") or {}).get("detailedContent") or "").split("\ndiff --git ")[1:]
    if len(files) != len(diffs) or any(file.get("kind") == "create" for file in files):
        return []
    return [
        FileEdit(file["path"], patch=diff[diff.index("\n@@") + 1 :].rstrip("\n") + "\n")
        for file, diff in zip(files, diffs, strict=True)
        if "\n@@" in diff
    ]
