"""Completing the `/command` or the `@mention` that is being typed."""

import re
from collections.abc import Sequence

from oar_ls.core.context.files import FolderFiles
from oar_ls.core.context.mentions import CONTEXTS, START, spelled
from oar_ls.core.policy import is_secret
from oar_ls.protocol.common import Capabilities, Choice
from oar_ls.protocol.editor import Completion, CompletionResult

_LIMIT = 50
_MENTION = re.compile(rf'{START}(?:"(?P<quoted>[^"\n]{{0,200}})|(?P<bare>[^\s"`]{{0,200}}))\Z')

_COMPACT = Choice(
    id="compact", label="compact", description="[focus] Summarise, and go on with a fresh context"
)
_PREVIEW = Choice(
    id="preview", label="preview", description="PORT, FOLDER, list or close: show it in a browser"
)


def commands(text: str, capabilities: Capabilities, vendors: Sequence[Choice]) -> CompletionResult | None:
    if not (typed := re.fullmatch(r"\s*/([\w:.-]*)", text)):
        return None
    ours = [_COMPACT, _PREVIEW] if capabilities.agent else [_PREVIEW]
    known = {choice.id.removeprefix("/"): choice for choice in ours}
    for choice in vendors:
        known.setdefault(choice.id.removeprefix("/"), choice)
    word = typed[1].lower()
    names = sorted(
        (name for name in known if word in name.lower()), key=lambda n: not n.lower().startswith(word)
    )
    found = [Completion(kind="command", text=f"/{name}", detail=known[name].description) for name in names]
    return CompletionResult(prefix=f"/{typed[1]}", completions=found)


def mentions(text: str, files: FolderFiles) -> CompletionResult:
    """It blocks."""
    if not (typed := _MENTION.search(text, max(0, len(text) - 210))):
        return CompletionResult(prefix="")
    query = typed["quoted"] or typed["bare"] or ""
    found = [
        Completion(kind="context", text=f"@{name}", detail=detail)
        for name, detail in CONTEXTS.items()
        if typed["quoted"] is None and name.startswith(query.lower())
    ]
    found += [
        Completion(kind="folder" if path.endswith("/") else "file", text=spelled(path))
        for path in files.search(query, _LIMIT)
        if not is_secret(path)
    ]
    return CompletionResult(prefix=typed[0], completions=found)
