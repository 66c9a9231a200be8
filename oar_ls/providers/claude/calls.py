"""Claude Code's tools, in the policy's terms."""

import os
from functools import partial
from pathlib import Path

from oar_ls.providers.base import Json
from oar_ls.providers.mcp import SERVER
from oar_ls.providers.requests import FileEdit, ToolCall
from oar_ls.providers.shapes import detail_of

ASK, PLAN, TODOS = "AskUserQuestion", "ExitPlanMode", "TodoWrite"
NOT_CALLS = frozenset({ASK, PLAN, TODOS})
"""These appear as a card or a checklist, not as a call."""

_BOOKKEEPING = frozenset({"ToolSearch", "TaskOutput", "TaskStop", "ReportFindings"})


class Calls:
    def __init__(self, folder: Path, state: Path, our_tools: frozenset[str]) -> None:
        self.session_id = ""
        self.parents: dict[str, str] = {}
        """By subagent, the call that started it."""
        self.folder = os.path.realpath(folder)
        self._state = Path(os.path.realpath(state))
        self._ours = {f"mcp__{SERVER}__{name}": name for name in our_tools}

    def describe(
        self, call_id: str, name: str, given: Json, parent_id: str | None, cwd: str | None = None
    ) -> ToolCall:
        """`cwd` is where the agent's shell is, which its relative paths start from."""
        cwd = None if cwd == self.folder else cwd
        call = partial(ToolCall, id=call_id, name=name, parent_id=parent_id)

        def text(key: str) -> str:
            return str(given.get(key) or "")

        def place(path: str) -> str:
            path = str(Path(path.strip()).expanduser()) if path.strip().startswith("~/") else path.strip()
            return str(Path(cwd or "", path))

        match name:
            case "Read":
                path = place(text("file_path"))
                return call(kind="internal" if self.is_own(path, reading=True) else "read", paths=[path])
            case "Write" | "Edit" | "NotebookEdit":
                path = place(text("file_path") or text("notebook_path"))
                if self.is_own(path, reading=False):
                    return call(kind="internal", title="Write the plan")
                after = text("content") or text("new_string") or text("new_source")
                return call(kind="edit", paths=[path], edits=[FileEdit(path, text("old_string"), after)])
            case "Glob" | "Grep":
                root = place(text("path"))
                patterns = [text("pattern")] if name == "Glob" else _globs(text("glob"))
                paths = [root, *(str(Path(root, pattern)) for pattern in patterns)]
                return call(kind="read", paths=paths, title=f"{name} {text('pattern')}")
            case "Bash" | "Monitor" if text("command"):
                purpose = text("description") or None
                return call(kind="command", command=text("command"), cwd=cwd, detail=purpose)
            case "WebFetch":
                return call(kind="network", url=text("url"), title=f"Fetch {text('url')}")
            case "WebSearch":
                return call(kind="network", title=f"Search the web for {text('query')}")
            # A subagent that is isolated makes a git worktree, or runs where our policy does not.
            case "Agent" | "Task" if not given.get("isolation"):
                return call(kind="subagent", title=text("description"), detail=text("prompt"))
        detail = detail_of(given)
        if name in self._ours:
            return call(kind="internal", name=self._ours[name], detail=detail)
        return call(kind="internal" if name in _BOOKKEEPING else "other", detail=detail)

    def is_own(self, path: str, *, reading: bool) -> bool:
        """Whether Claude Code keeps this file for itself: a plan, or output that this session has put aside."""
        real = Path(os.path.realpath(Path(self.folder, path)))
        if real.parent == self._state / "plans" and real.suffix == ".md":
            return True
        if not reading or not self.session_id:
            return False
        return real.match(f"claude*/*/{self.session_id}/tasks/*.output") or (
            real.is_relative_to(self._state / "projects") and self.session_id in real.parent.parts
        )


def _globs(text: str) -> list[str]:
    """Grep takes several, apart by spaces or by commas outside braces. One that starts with `!` only excludes."""
    globs = [glob for word in text.split() for glob in ([word] if "{" in word else word.split(","))]
    return [glob for glob in globs if glob and not glob.startswith("!")]


def edits_made(result: object) -> list[FileEdit]:
    """The patch in an edit's result, which has line numbers and context."""
    if not isinstance(result, dict) or not result.get("structuredPatch") or "filePath" not in result:
        return []
    lines = []
    for hunk in result["structuredPatch"]:
        lines += ["@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk), *hunk["lines"]]
    return [FileEdit(result["filePath"], patch="\n".join(lines) + "\n")]
