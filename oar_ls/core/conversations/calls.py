"""A tool call as the transcript and the approval card show it."""

import difflib
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from oar_ls.core.policy import is_secret
from oar_ls.protocol.items import Diff, Tool
from oar_ls.providers.requests import FileEdit, ToolCall

_CONTEXT = 3
_LONGEST_TITLE = 200
_LONGEST_DETAIL = 20_000
_LONGEST_PATCH = 200_000
_MOST_LINES_COMPARED = 4000


def describe(call: ToolCall, folder: str) -> Tool:
    paths = [_shorten(path, folder) for path in call.paths]
    title = call.title or call.command or " ".join([call.name, *([call.url] if call.url else paths)])
    elsewhere = call.command and call.cwd and Path(folder, call.cwd) != Path(folder)
    detail = "\n".join(filter(None, [f"In {call.cwd}" if elsewhere else None, call.detail]))
    return Tool(
        name=call.name,
        kind=call.kind,
        title=_cut(" ".join(title.split()), _LONGEST_TITLE),
        paths=paths,
        command=call.command,
        detail=_cut(detail, _LONGEST_DETAIL) or None,
        diffs=diffs(call.edits, folder),
    )


def diffs(edits: Sequence[FileEdit], folder: str) -> list[Diff]:
    return [Diff(path=_shorten(edit.path, folder), patch=_shown(edit, folder)) for edit in edits]


def _shown(edit: FileEdit, folder: str) -> str:
    """Of a secret file, only what the agent itself wrote: a diff is stored, even when the edit is denied."""
    patch = edit.patch or _patch(edit)
    path = Path(folder, edit.path.replace("\0", ""))
    if is_secret(path) or is_secret(Path(os.path.realpath(path))):
        patch = "\n".join(
            line if line.startswith("+") else "-(hidden)"
            for line in patch.splitlines()
            if line.startswith(("+", "-"))
        )
    return _cut(patch, _LONGEST_PATCH)


def _shorten(path: str, folder: str) -> str:
    return str(Path(path).relative_to(folder)) if Path(path).is_relative_to(folder) else path


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def _patch(edit: FileEdit) -> str:
    """difflib takes quadratic time, so it gets only the part between the first and the last changed line."""
    before, after = edit.before.splitlines(), edit.after.splitlines()
    start = max(_shared(before, after) - _CONTEXT, 0)
    before, after = before[start:], after[start:]
    tail = max(_shared(before[_CONTEXT:][::-1], after[_CONTEXT:][::-1]) - _CONTEXT, 0)
    before, after = before[: len(before) - tail], after[: len(after) - tail]
    if min(len(before), len(after)) > _MOST_LINES_COMPARED:
        header = f"@@ -1,{len(before)} +1,{len(after)} @@"
        lines = [header, *(f"-{line}" for line in before), *(f"+{line}" for line in after)]
    else:
        lines = list(difflib.unified_diff(before, after, n=_CONTEXT, lineterm=""))[2:]
    return "\n".join(_moved(line, start) if line.startswith("@@") else line for line in lines)


def _shared(first: list[str], second: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))


def _moved(header: str, by: int) -> str:
    return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + by), header)
