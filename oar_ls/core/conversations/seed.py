"""Telling an agent what it has missed: all that has happened so far, or the moments before a crash.

`/compact`, Fork, Continue with… and a lost session all come down to a seed.
"""

from collections.abc import Iterable, Iterator

from oar_ls.protocol.items import Item
from oar_ls.store.history import History

_BUDGET = 80_000
"""Characters of transcript, newest first. A compaction's summary comes on top."""
_LONGEST_ENTRY = 20_000
_LONGEST_OUTPUT = 400
_UNSAVED_MS = 10_000
"""How far an agent's own record may lag behind what it has told us."""


def seed(history: History) -> str:
    text = _record(history.newest_first())
    return text and (
        "This conversation began in another session. Here is its record, for background only: "
        f"do not redo what it describes.\n\n<earlier-conversation>\n{text}\n</earlier-conversation>"
    )


def recap(history: History, cut_off_at: int) -> str:
    """For a session that was cut off. Agents save theirs a little late, and resume without a word of the loss."""
    text = _record(_last_moments(history, cut_off_at))
    return text and (
        "This session was cut off, and may have lost its last moments. Here they are, for background only: "
        f"do not redo what they describe.\n\n<last-moments>\n{text}\n</last-moments>"
    )


def _last_moments(history: History, cut_off_at: int) -> Iterator[Item]:
    last = None
    for item in filter(_entry, history.newest_first()):
        yield item
        if item.created_at <= cut_off_at:
            last = last or item.created_at
            if last - item.created_at > _UNSAVED_MS:
                return


def _record(newest_first: Iterable[Item]) -> str:
    entries: list[str] = []
    left = _BUDGET
    for item in newest_first:
        if item.summary:
            entries.append(f"Summary of everything before this point:\n{item.summary}")
            break
        if left > 0 and (entry := _entry(item)):
            entries.append(_clipped(entry, _LONGEST_ENTRY))
            left -= len(entries[-1])
            if left <= 0:
                entries.append("[Earlier messages are left out.]")
    return "\n\n".join(reversed(entries))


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
