"""Parameters and results of the requests that drive one conversation."""

from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.common import Action, Choice, Mode
from oar_ls.protocol.items import Attachment


@frozen(kw_only=True)
class ConversationRef:
    conversation_id: str


@frozen(kw_only=True)
class ItemRef(ConversationRef):
    item_id: str


@frozen(kw_only=True)
class TurnRef(ConversationRef):
    turn_id: str


@frozen(kw_only=True)
class TaskRef(ConversationRef):
    task_id: str


@frozen(kw_only=True)
class UpdateParams(ConversationRef):
    title: str | None = None
    archived: bool | None = None
    read: bool | None = None
    """Send `true` when the user has seen a conversation whose state is `unread`."""
    folder: str | None = None
    """Where the conversation's folder is now."""
    picks: dict[str, str] | None = None
    """New values, by picker id."""
    confirmed: bool = False


@frozen(kw_only=True)
class Picker:
    id: str
    """`provider`, `mode`, `model`, `effort`, or one of the provider's own."""
    label: str
    value: str
    choices: list[Choice] = field(factory=list)
    free_text: bool = False
    """Whether the value may be typed."""


@frozen(kw_only=True)
class Banner:
    """Something to know before sending."""

    text: str
    actions: list[Action] = field(factory=list)


@frozen(kw_only=True)
class ComposerResult:
    pickers: list[Picker]
    banners: list[Banner]


@frozen(kw_only=True)
class DraftParams(ConversationRef):
    text: str


@frozen(kw_only=True)
class SendParams(ConversationRef):
    message_id: str
    """Chosen by the client. Sending the same one again is harmless."""
    text: str
    attachments: list[Attachment] = field(factory=list)
    mode: Mode | None = None
    model: str | None = None
    effort: str | None = None
    delivery: Literal["steer", "queue"] | None = None
    """During a turn. The default is the conversation's `sendAction`."""
    confirmed: bool = False


@frozen(kw_only=True)
class SendResult:
    outcome: Literal["started", "steered", "queued", "command"]


@frozen(kw_only=True)
class RetryParams(TurnRef):
    provider: str | None = None
    """Move to this way of paying for the same agent first."""
    at_reset: bool = False
    """Wait for the usage limit to reset."""
    confirmed: bool = False


@frozen(kw_only=True)
class CompactParams(ConversationRef):
    focus: str | None = None
    confirmed: bool = False


@frozen(kw_only=True)
class EditParams(ItemRef):
    text: str


@frozen(kw_only=True)
class MoveParams(ItemRef):
    index: int
    """Its new place among the waiting messages, from 0."""


@frozen(kw_only=True)
class AnswerParams(ItemRef):
    choices: list[str] | None = None
    """Choice ids. On a card with one question, that question's."""
    text: str | None = None
    """The reason for `deny`, the comments or edited plan for `revise`, or a lone question's free text."""
    answers: dict[str, str | list[str]] | None = None
    """By question id: choice ids or free text. An empty object declines to answer."""


@frozen(kw_only=True)
class ItemOutputParams(ItemRef):
    offset: int = 0


@frozen(kw_only=True)
class TaskOutputParams(TaskRef):
    offset: int = 0


@frozen(kw_only=True)
class OutputPage:
    text: str
    next_offset: int
    """Ask again from here, at once while it is less than `totalBytes`, and later while a task runs."""
    total_bytes: int


@frozen(kw_only=True)
class SaveImageParams(ItemRef):
    path: str | None = None
    """Relative to the conversation's folder. An existing file is never replaced."""


@frozen(kw_only=True)
class FileRef:
    path: str
