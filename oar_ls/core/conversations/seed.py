"""Telling a fresh agent session what has happened so far.

`/compact`, Fork, Continue with… and a lost session all come down to this.
"""

from oar_ls.protocol.items import Item
from oar_ls.store.history import History

_BUDGET = 80_000
"""Characters of transcript, newest first. A compaction's summary comes on top."""
_LONGEST_ENTRY = 20_000
_LONGEST_OUTPUT = 400


def seed(history: History) -> str:
    entries: list[str] = []
    left = _BUDGET
    for item in history.newest_first():
        if item.summary:
            entries.append(f"Summary of everything before this point:\n{item.summary}")
            break
        if left > 0 and (entry := _entry(item)):
            entries.append(_clipped(entry, _LONGEST_ENTRY))
            left -= len(entries[-1])
            if left <= 0:
                entries.append("[Earlier messages are left out.]")
    if not entries:
        return ""
    return (
        "This conversation began in another session. Here is its record, for background only: "
        "do not redo what it describes.\n\n<earlier-conversation>\n"
        + "\n\n".join(reversed(entries))
        + "\n</earlier-conversation>"
    )


def _entry(item: Item) -> str | None:
    if item.kind == "user" and item.status == "delivered":
        attached = (f"\n[Attached: {each.path or each.name}]" for each in item.attachments or ())
        return f"User: {item.text}{''.join(attached)}"
    if item.kind == "reply":
        return f"Assistant: {item.text}"
    if item.tool:
        output = "" if item.tool.kind == "read" else _clipped(item.text, _LONGEST_OUTPUT)
        return f"[Tool, {item.status}: {item.tool.title}]\n{output}".strip()
    if item.card and item.card.type == "plan":
        return f"Assistant's plan ({item.card.outcome or 'not yet reviewed'}):\n{item.text}"
    if item.card and item.card.type == "question":
        asked = " ".join(question.text for question in item.card.questions)
        return f"Assistant asked: {asked}\nUser's answer: {item.card.outcome}"
    if item.kind == "image" and item.media:
        return f"[Generated image: {item.media[0].path}]"
    return None


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
