"""Parameters and results of the requests that make, find and copy conversations."""

from typing import Literal

from attrs import frozen

from oar_ls.protocol.chat import ConversationRef
from oar_ls.protocol.common import Mode
from oar_ls.protocol.conversation import Conversation, Turn
from oar_ls.protocol.items import Item


@frozen(kw_only=True)
class CreateParams:
    provider: str | None = None
    """By default the one last used, or else the first that is ready."""
    folder: str | None = None
    """A path. By default the editor's first workspace folder."""
    model: str | None = None
    mode: Mode | None = None


@frozen(kw_only=True)
class ConversationResult:
    conversation: Conversation


@frozen(kw_only=True)
class OpenResult:
    draft: str


@frozen(kw_only=True)
class ListParams:
    folder: str | None = None
    """Only this folder's conversations, and those whose folder is missing."""
    archived: bool = False
    cursor: str | None = None
    limit: int = 50


@frozen(kw_only=True)
class ListResult:
    conversations: list[Conversation]
    """The most recently active first."""
    next_cursor: str | None = None


@frozen(kw_only=True)
class ListChange(ConversationRef):
    conversation: Conversation | None = None
    """Absent when it was deleted."""


@frozen(kw_only=True)
class HistoryParams(ConversationRef):
    cursor: str


@frozen(kw_only=True)
class HistoryResult:
    turns: list[Turn]
    items: list[Item]
    older_cursor: str | None = None


@frozen(kw_only=True)
class SearchParams:
    query: str
    """Plain text. A hit holds every word of it, whatever the case and accents."""


@frozen(kw_only=True)
class Hit:
    conversation_id: str
    title: str
    item_id: str
    snippet: str


@frozen(kw_only=True)
class SearchResult:
    hits: list[Hit]


@frozen(kw_only=True)
class ForkParams(ConversationRef):
    turn_id: str | None = None
    """The last turn to carry over. By default all of them."""
    provider: str | None = None
    """By default the same one."""


@frozen(kw_only=True)
class ExportParams(ConversationRef):
    format: Literal["markdown", "json"] = "markdown"


@frozen(kw_only=True)
class ExportResult:
    text: str
    file_name: str
