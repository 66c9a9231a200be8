"""The entries of a transcript."""

from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.common import Action, Choice, Mode

ItemKind = Literal["user", "reply", "thought", "tool", "subagent", "image", "card", "notice"]

ItemStatus = Literal[
    "queued",
    "sending",
    "delivered",
    "undelivered",
    "cancelled",
    "running",
    "completed",
    "failed",
    "denied",
    "stopped",
    "interrupted",
    "pending",
    "answered",
    "expired",
]
"""The first five are a user message's: draw `queued` ones apart, as the queue, and hide `cancelled` ones.
The last three are a card's."""

ToolKind = Literal["read", "edit", "command", "network", "subagent", "internal", "other"]
"""`internal` touches nothing of the user's. `other` is an MCP tool, or one that we do not know."""


@frozen(kw_only=True)
class Attachment:
    """A file or a piece of editor state that goes with a message."""

    kind: Literal["file", "selection", "diagnostics", "diff"] = "file"
    path: str | None = None
    """Absolute, or relative to the conversation's folder."""
    name: str | None = None
    """What to call it. Always set on a stored message."""
    mime_type: str | None = None
    data: str | None = None
    """Base64 content, for something pasted. The server saves it, and stores the `path` instead."""
    text: str | None = None
    """The selected or unsaved text, in place of what is on disk."""
    start_line: int | None = None
    """Counted from 1."""
    end_line: int | None = None


@frozen(kw_only=True)
class Media:
    """A file that the server has checked and a client may show. No other is ever loaded."""

    source: str
    """The address as it stands in the item's Markdown, once parsed."""
    path: str
    mime_type: str


@frozen(kw_only=True)
class Diff:
    path: str
    patch: str
    """Unified hunks, without file headers."""


@frozen(kw_only=True)
class Tool:
    """What a `tool` or `subagent` item did. The item's `text` is the output."""

    name: str
    kind: ToolKind
    title: str
    paths: list[str] = field(factory=list)
    command: str | None = None
    detail: str | None = None
    """The arguments, when the title does not say it all; a subagent's prompt."""
    diffs: list[Diff] = field(factory=list)
    output_bytes: int | None = None
    """Set when `text` is only the start of the output. `oar/item/output` reads it all."""


@frozen(kw_only=True)
class Question:
    """With no `choices`, a form field of the given `type`."""

    id: str
    text: str
    header: str | None = None
    choices: list[Choice] = field(factory=list)
    multiple: bool = False
    free_text: bool = True
    """Whether an answer may be something other than a choice's id."""
    type: Literal["text", "number", "integer", "boolean"] = "text"
    required: bool = True


@frozen(kw_only=True)
class Card:
    """Something that the user is asked. A plan is the item's `text`."""

    type: Literal["approval", "question", "plan"]
    title: str
    choices: list[Choice] = field(factory=list)
    """Empty on a question card, which has `questions`."""
    questions: list[Question] = field(factory=list)
    tool: Tool | None = None
    """What an approval is for."""
    outcome: str | None = None
    """Once closed: the answer, or why there was none."""


@frozen(kw_only=True)
class Item:
    id: str
    """For a user message, its `messageId`."""
    kind: ItemKind
    status: ItemStatus
    text: str = ""
    """Markdown in a reply, a thought, a plan and a summary. Plain text elsewhere."""
    position: int = 0
    """Items are shown in this order. It changes when a waiting message moves or is delivered."""
    created_at: int = 0
    turn_id: str | None = None
    parent_id: str | None = None
    """The subagent whose record this belongs to. Such items stay out of the main transcript."""
    attachments: list[Attachment] | None = None
    mode: Mode | None = None
    """The mode, model and effort that a user message asked for."""
    model: str | None = None
    effort: str | None = None
    relayed_from: str | None = None
    """The conversation whose agent wrote this user message."""
    tool: Tool | None = None
    card: Card | None = None
    media: list[Media] | None = None
    """The picture of an `image` item; what a reply's Markdown images may show."""
    notice: Literal["info", "warning", "compaction"] | None = None
    summary: str | None = None
    """What a compaction left for the agent."""
    actions: list[Action] | None = None
