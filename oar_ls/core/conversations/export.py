"""A conversation as a document."""

import json
import re

from oar_ls.protocol.conversation import Conversation, Turn
from oar_ls.protocol.convert import unstructure
from oar_ls.protocol.history import ExportResult
from oar_ls.protocol.items import Item


def export(conversation: Conversation, turns: list[Turn], items: list[Item], kind: str) -> ExportResult:
    name = re.sub(r"\W+", "-", conversation.title).strip("-").lower()[:60] or "conversation"
    items = [item for item in items if item.status != "cancelled"]
    if kind == "json":
        document = {"conversation": conversation, "turns": turns, "items": items}
        return ExportResult(
            text=json.dumps(unstructure(document), indent=2, ensure_ascii=False), file_name=f"{name}.json"
        )
    heading = f"# {conversation.title}\n\n{conversation.provider_name}, in {_code(conversation.folder)}"
    return ExportResult(
        text=f"{heading}\n\n{as_markdown(conversation, turns, items)}\n", file_name=f"{name}.md"
    )


def as_markdown(conversation: Conversation, turns: list[Turn], items: list[Item]) -> str:
    children: dict[str | None, list[Item]] = {}
    for item in items:
        children.setdefault(item.parent_id, []).append(item)
    failures = {turn.id: turn.failure.message for turn in turns if turn.failure}
    last_of_turn = {item.turn_id: item for item in children.get(None, ())}

    def block(item: Item) -> str:
        return "\n\n".join([_block(item), *(_quoted(block(child)) for child in children.get(item.id, ()))])

    blocks, speaker = [], None
    for item in children.get(None, ()):
        if (name := "You" if item.kind == "user" else conversation.provider_name) != speaker:
            blocks.append(f"## {name}")
            speaker = name
        blocks.append(block(item))
        if item.turn_id in failures and last_of_turn[item.turn_id] is item:
            blocks.append(_quoted(f"**Cut short:** {failures[item.turn_id]}"))
    return "\n\n".join(blocks)


def _block(item: Item) -> str:
    parts = [item.text]
    if item.kind == "user":
        parts += [f"Attached: {_code(each.name or '')}" for each in item.attachments or ()]
        parts += [] if item.status == "delivered" else [f"*({item.status})*"]
    elif item.kind == "thought":
        parts = [_quoted(f"*Thinking:* {item.text}")]
    elif item.tool:
        parts = [f"**{item.tool.name}** {_code(item.tool.title)} ({item.status})"]
        parts += [_fenced(diff.patch, "diff") for diff in item.tool.diffs]
        parts += [
            _fenced(item.text),
            f"*(the start of {item.tool.output_bytes:,} bytes)*" if item.tool.output_bytes else "",
        ]
    elif item.card:
        asked = (
            [_code(item.card.tool.title)] if item.card.tool else [each.text for each in item.card.questions]
        )
        parts = [f"**{item.card.title}**", *asked, item.text, f"*{item.card.outcome or 'Not answered yet'}*"]
    elif item.kind == "image":
        parts = [f"![Generated image](<{media.path}>)" for media in item.media or ()]
    elif item.kind == "notice":
        parts = [_quoted(item.text), item.summary or ""]
    return "\n\n".join(filter(None, parts))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    padding = " " if "`" in text else ""
    return f"{_ticks(text, 1)}{padding}{text}{padding}{_ticks(text, 1)}"


def _fenced(text: str, language: str = "") -> str:
    return f"{_ticks(text, 3)}{language}\n{text.rstrip()}\n{_ticks(text, 3)}" if text.strip() else ""


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())
