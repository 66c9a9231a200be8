"""Finding the `@` mentions in a message, and what each of them stands for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from oar_ls.core.context.attachments import label
from oar_ls.core.context.limits import MAX_ATTACHMENTS
from oar_ls.core.policy import is_secret
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.items import Attachment

CONTEXTS = {
    "selection": "The text selected in the editor",
    "diagnostics": "The editor's errors and warnings",
    "diff": "The changes since the last commit",
}

START = r"(?<![^\s(\[{])@"
"""An `@` that follows anything else is part of an address or a version."""

_MAX_CANDIDATES = 2_000
_TOKENS = re.compile(
    r"^ {0,3}(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+).*?(?:^ {0,3}(?P=fence)|\Z)"  # A code block
    r"|(?<!`)(?P<ticks>`{1,3}+)[^\n]{1,500}?(?P=ticks)"  # A code span
    rf"|{START}(?:\"(?P<quoted>[^\"\n]{{1,1024}})\"(?P<lines>[:#][L\d-]{{1,24}})?|(?P<bare>[^\s\"`]{{1,1024}}))",
    re.MULTILINE | re.DOTALL,
)
_LINES = re.compile(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?$")
_DECORATED = re.compile(
    r"[ \t]*\r?\n\s{0,80}(?:@[\w.]+[^\n]{0,200}\n\s{0,80}){0,8}(?:async def|def|class) \w+[(:]"
)
_PUNCTUATION = ".,;:!?)]}'>\u2026\u3002\uff0c\u3001"


@frozen(kw_only=True)
class Found:
    token: str
    label: str
    attachment: Attachment | None = None
    """Without its text, which only the editor or git can give."""
    problem: str | None = None


def spelled(path: str) -> str:
    """The mention of a path."""
    is_plain = re.fullmatch(r"[^\s`]+", path) and path not in CONTEXTS
    return f"@{path}" if is_plain else f'@"{path}"'


def find(text: str, conversation: Conversation) -> list[Found]:
    """Each mention once. A word after `@` that names nothing is ordinary text. It blocks."""
    found: dict[str, Found] = {}
    candidates = (match for match in _TOKENS.finditer(text) if match["quoted"] or match["bare"])
    for match, _ in zip(candidates, range(_MAX_CANDIDATES), strict=False):
        is_decorator = re.fullmatch(r"\w+", match["bare"] or "") and _DECORATED.match(text, match.end())
        if not is_decorator and (mention := _resolve(match, conversation)):
            found.setdefault(mention.token, mention)
        if len(found) > MAX_ATTACHMENTS:
            break
    return list(found.values())


def _readings(match: re.Match[str]) -> Iterator[tuple[str, str, re.Match[str] | None]]:
    """The token, the path and the lines: first as typed, then with less and less of the punctuation after it."""
    if match["quoted"]:
        lines = _LINES.fullmatch(match["lines"] or "")
        yield f'@"{match["quoted"]}"{lines[0] if lines else ""}', match["quoted"], lines
        return
    word = match["bare"]
    for _ in range(6):
        yield f"@{word}", word, None
        if (lines := _LINES.search(word)) and lines.start():
            yield f"@{word}", word[: lines.start()], lines
        shorter = word[:-1] if word[-1] in _PUNCTUATION else word.removesuffix("'s")
        if shorter in (word, ""):
            return
        word = shorter


def _resolve(match: re.Match[str], conversation: Conversation) -> Found | None:
    folder = Path(conversation.folder)
    for token, name, lines in _readings(match):
        match token:
            case "@selection":
                return Found(token=token, label="Selection", attachment=Attachment(kind="selection"))
            case "@diagnostics":
                return Found(token=token, label="Diagnostics", attachment=Attachment(kind="diagnostics"))
            case "@diff":
                return Found(token=token, label="Uncommitted changes", attachment=Attachment(kind="diff"))
        path = folder / os.path.expanduser(name) if "\0" not in name else None  # noqa: PTH111 - it never raises
        # Two slashes name a host on Windows, which even a look would reach out to.
        if not path or re.match(r"[/\\]{2}", name) or not name.strip("./\\~") or not os.path.exists(path):  # noqa: PTH110
            continue
        start, end = (
            sorted(max(1, int(number or lines[1])) for number in lines.groups()) if lines else (None, None)
        )
        shown = label(path, folder, start, end)
        if is_secret(path) or is_secret(path.resolve()):
            return Found(
                token=token, label=shown, problem="It may hold secrets, so a mention does not attach it."
            )
        if not conversation.capabilities.files:
            return Found(
                token=token, label=shown, problem=f"{conversation.provider_name} gets only its name."
            )
        attachment = Attachment(path=str(path), name=shown, start_line=start, end_line=end)
        return Found(token=token, label=shown, attachment=attachment)
    if match["quoted"] or re.fullmatch(r"[\w./-]+/[\w.-]+\.\w+", name):
        return Found(token=token, label=name, problem="There is no such file.")
    return None
