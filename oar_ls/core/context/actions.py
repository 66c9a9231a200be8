"""The code actions that take a selection or a diagnostic to the chat."""

from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from oar_ls.core.context.attachments import label
from oar_ls.core.context.limits import MAX_TEXT
from oar_ls.core.context.sources import listed
from oar_ls.core.policy import is_secret
from oar_ls.protocol.editor import ChatIntent, Diagnostic
from oar_ls.protocol.items import Attachment

_AROUND = 5
"""Lines that go with a diagnostic on either side, when nothing is selected."""


@frozen
class CodeAction:
    title: str
    is_fix: bool
    intent: ChatIntent


def code_actions(
    path: Path, text: str, selected: tuple[int, int] | None, diagnostics: Sequence[Diagnostic]
) -> list[CodeAction]:
    """`selected` is the first and last line, counted from 1."""
    if not (selected or diagnostics) or is_secret(path):
        return []
    lines = text.removesuffix("\n").split("\n")
    numbers = [each.line for each in diagnostics]
    start, end = selected or (max(1, min(numbers) - _AROUND), max(numbers) + _AROUND)
    end = min(end, len(lines))
    excerpt = "\n".join(lines[start - 1 : end])
    if start > end or len(excerpt) > MAX_TEXT:
        return []
    name = label(path, path.parent, start, end)
    attachments = [
        Attachment(kind="selection", path=str(path), name=name, text=excerpt, start_line=start, end_line=end)
    ]
    if diagnostics:
        attachments.append(
            Attachment(kind="diagnostics", name="Diagnostics", text=listed(diagnostics, path.parent))
        )
    subject = "this problem" if len(diagnostics) == 1 else "these problems" if diagnostics else "this code"
    return [
        CodeAction("Oar: Add to chat", False, ChatIntent(attachments=attachments)),
        CodeAction("Oar: Explain", False, ChatIntent(attachments=attachments, text=f"Explain {subject}.")),
        CodeAction(
            "Oar: Fix", bool(diagnostics), ChatIntent(attachments=attachments, text=f"Fix {subject}.")
        ),
    ]
