"""What the editor knows and does for the chat: buffers, diagnostics, completion and previews."""

from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.chat import ConversationRef
from oar_ls.protocol.items import Attachment


@frozen(kw_only=True)
class InitializationOptions:
    editor: bool = False
    """The client answers the `oar/editor/*` requests."""
    linger: bool = True
    """Running turns may go on after the client has left."""


@frozen(kw_only=True)
class UnsavedParams:
    paths: list[str]
    """Every file with unsaved changes. Their text comes by LSP document sync."""


@frozen(kw_only=True)
class Diagnostic:
    path: str
    line: int
    """Counted from 1."""
    severity: Literal["error", "warning", "information", "hint"]
    message: str
    source: str | None = None


@frozen(kw_only=True)
class DiagnosticsResult:
    diagnostics: list[Diagnostic]


@frozen(kw_only=True)
class SelectionResult:
    selection: Attachment | None = None
    """With the kind `selection`, a path, the text and its lines."""


@frozen(kw_only=True)
class UrlParams:
    url: str


@frozen(kw_only=True)
class ChatIntent:
    """The one argument of the command `oar.chat`, which our code actions name and the client runs."""

    attachments: list[Attachment]
    text: str | None = None
    """Send this with the attachments. Without it, only add them to the composer."""


@frozen(kw_only=True)
class ComposerText(ConversationRef):
    text: str


@frozen(kw_only=True)
class Completion:
    kind: Literal["command", "file", "folder", "context"]
    text: str
    """What replaces the prefix, with its `/` or `@`."""
    detail: str | None = None


@frozen(kw_only=True)
class CompletionResult:
    prefix: str
    """The end of the given text, which a completion replaces."""
    completions: list[Completion] = field(factory=list)


@frozen(kw_only=True)
class Mention:
    token: str
    """As typed. Deleting it from the text removes the mention."""
    label: str
    problem: str | None = None
    """Why it will not be attached."""


@frozen(kw_only=True)
class MentionsResult:
    mentions: list[Mention]


@frozen(kw_only=True)
class PreviewParams(ConversationRef):
    target: str
    """A port, or a folder inside the conversation's."""
    label: str | None = None


@frozen(kw_only=True)
class Preview:
    id: str
    label: str
    url: str


@frozen(kw_only=True)
class PreviewsResult:
    previews: list[Preview]


@frozen(kw_only=True)
class ClosePreviewParams(ConversationRef):
    preview: str | None = None
    """An id or a label. By default all of the conversation's."""
