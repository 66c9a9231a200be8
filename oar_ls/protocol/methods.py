"""The one table of methods."""

from typing import Any, Generic, Literal, TypeVar

from attrs import frozen

from oar_ls.protocol import changes, chat, editor, folder, history, provider, usage
from oar_ls.protocol.common import Empty
from oar_ls.protocol.events import EventParams

P = TypeVar("P")
R = TypeVar("R")
Sender = Literal["client", "server"]


@frozen
class Method(Generic[P, R]):
    name: str
    params: type[P]
    result: type[R]
    doc: str
    sender: Sender
    is_request: bool


METHODS: dict[str, Method[Any, Any]] = {}


def _request(
    name: str, params: type[P], result: type[R], doc: str, sender: Sender = "client"
) -> Method[P, R]:
    method = METHODS[f"oar/{name}"] = Method(f"oar/{name}", params, result, doc, sender, is_request=True)
    return method


def _notification(name: str, params: type[P], doc: str, sender: Sender = "server") -> Method[P, Empty]:
    method = METHODS[f"oar/{name}"] = Method(f"oar/{name}", params, Empty, doc, sender, is_request=False)
    return method


# fmt: off
EVENT = _notification("event", EventParams,
    "A change to a conversation that this client has open.")

CONVERSATION_CREATE = _request("conversation/create", history.CreateParams, history.ConversationResult,
    "Makes a conversation and subscribes to it. A `snapshot` event follows.")
CONVERSATION_OPEN = _request("conversation/open", chat.ConversationRef, history.OpenResult,
    "Subscribes to a conversation. A `snapshot` event follows.")
CONVERSATION_CLOSE = _request("conversation/close", chat.ConversationRef, Empty,
    "Ends the subscription. A running turn goes on.")
CONVERSATION_LIST = _request("conversation/list", history.ListParams, history.ListResult,
    "Lists conversations, a page at a time.")
CONVERSATION_HISTORY = _request("conversation/history", history.HistoryParams, history.HistoryResult,
    "Reads the page before an `olderCursor`.")
CONVERSATION_SEARCH = _request("conversation/search", history.SearchParams, history.SearchResult,
    "Searches every conversation. The newest hits come first.")
CONVERSATION_UPDATE = _request("conversation/update", chat.UpdateParams, Empty,
    "Renames, archives, relinks or marks as read, or sets a picker.")
CONVERSATION_DELETE = _request("conversation/delete", chat.ConversationRef, Empty,
    "Stops a conversation and deletes it, with the files that we keep for it.")
CONVERSATION_EXPORT = _request("conversation/export", history.ExportParams, history.ExportResult,
    "Returns the whole conversation as a document.")
CONVERSATION_FORK = _request("conversation/fork", history.ForkParams, history.ConversationResult,
    "Fork and Continue with…: makes a conversation seeded from this one, and subscribes to it.")
CONVERSATION_COMPACT = _request("conversation/compact", chat.CompactParams, Empty,
    "Starts `/compact`.")
CONVERSATION_CHANGED = _notification("conversation/changed", history.ListChange,
    "Any conversation's title, state or place in the list has changed.")

COMPOSER_DESCRIBE = _request("composer/describe", chat.ConversationRef, chat.ComposerResult,
    "The pickers and banners to draw. Ask again when a picked value or `started` changes, "
    "and on `oar/provider/changed`.")
COMPOSER_SAVE_DRAFT = _request("composer/saveDraft", chat.DraftParams, Empty,
    "Keeps unsent text, which `oar/conversation/open` returns. Sending clears it.")
COMPOSER_COMPLETE = _request("composer/complete", editor.ComposerText, editor.CompletionResult,
    "Completes the `/command` or `@mention` at the end of the text before the cursor.")
COMPOSER_MENTIONS = _request("composer/mentions", editor.ComposerText, editor.MentionsResult,
    "What the mentions in a draft would attach.")

TURN_SEND = _request("turn/send", chat.SendParams, chat.SendResult,
    "Stores a message and answers at once. After an error nothing was stored: keep the draft.")
TURN_STOP = _request("turn/stop", chat.ConversationRef, Empty,
    "Ends the running turn and holds the queue.")
TURN_RETRY = _request("turn/retry", chat.RetryParams, Empty,
    "Takes up the last turn again, after it failed, paused or was interrupted.")
TURN_CHANGES = _request("turn/changes", chat.TurnRef, changes.ChangesResult,
    "The files that a turn changed.")
TURN_VERSIONS = _request("turn/versions", changes.VersionsParams, changes.VersionsResult,
    "One of those files before and after the turn, for a diff view.")
TURN_UNDO = _request("turn/undo", changes.UndoParams, changes.UndoResult,
    "Undoes a turn, some of its files or some of its hunks.")
TURN_REDO = _request("turn/redo", changes.UndoParams, changes.UndoResult,
    "Puts back what was undone.")

QUEUE_EDIT = _request("queue/edit", chat.EditParams, Empty,
    "Changes the text of a waiting message.")
QUEUE_MOVE = _request("queue/move", chat.MoveParams, Empty,
    "Moves a waiting message.")
QUEUE_CANCEL = _request("queue/cancel", chat.ItemRef, Empty,
    "Withdraws a waiting message.")
QUEUE_RESUME = _request("queue/resume", chat.ConversationRef, Empty,
    "Lets a held queue go on.")
QUEUE_RESEND = _request("queue/resend", chat.ItemRef, Empty,
    "Sends an `undelivered` message again.")

CARD_ANSWER = _request("card/answer", chat.AnswerParams, Empty,
    "Answers a pending card. The first answer wins; a later one gets `cardClosed`.")
ITEM_OUTPUT = _request("item/output", chat.ItemOutputParams, chat.OutputPage,
    "Reads a tool's whole output, a page at a time.")
ITEM_SAVE_IMAGE = _request("item/saveImage", chat.SaveImageParams, chat.FileRef,
    "Copies an `image` item into the conversation's folder. To edit one, attach its path to a message.")
TASK_STOP = _request("task/stop", chat.TaskRef, Empty,
    "Stops a background shell or one subagent.")
TASK_OUTPUT = _request("task/output", chat.TaskOutputParams, chat.OutputPage,
    "Reads a shell's console, a page at a time.")

PREVIEW_OPEN = _request("preview/open", editor.PreviewParams, editor.Preview,
    "Probes a port or serves a folder, and has the editor open it.")
PREVIEW_LIST = _request("preview/list", chat.ConversationRef, editor.PreviewsResult,
    "Lists the conversation's previews.")
PREVIEW_CLOSE = _request("preview/close", editor.ClosePreviewParams, Empty,
    "Closes previews.")

FOLDER_STATUS = _request("folder/status", folder.FolderRef, folder.TrustStatus,
    "Whether a folder is trusted, and whether to ask.")
FOLDER_TRUST = _request("folder/trust", folder.TrustParams, Empty,
    "Lets a folder's own hooks, MCP servers and agent settings load, or withdraws that.")
RULE_LIST = _request("rule/list", folder.FolderRef, folder.RulesResult,
    "Lists a folder's approval rules.")
RULE_REMOVE = _request("rule/remove", folder.RuleRef, Empty,
    "Forgets an approval rule.")

PROVIDER_LIST = _request("provider/list", Empty, provider.ProvidersResult,
    "Lists the providers, in settings order.")
PROVIDER_CONFIGURE = _request("provider/configure", provider.ConfigureParams, provider.ProviderResult,
    "Changes a provider's settings.")
PROVIDER_SETTINGS = _request("provider/settings", Empty, provider.SettingsResult,
    "The settings pages.")
PROVIDER_CHANGED = _notification("provider/changed", Empty,
    "A provider's settings, status, models or job have changed, in any window.")
JOB_START = _request("job/start", provider.StartJobParams, provider.JobRef,
    "Starts an install or a sign-in. It shows as the `job` of the provider's settings page.")
JOB_INPUT = _request("job/input", provider.JobInputParams, Empty,
    "Gives a job the line that it is waiting for.")
JOB_STOP = _request("job/stop", provider.JobRef, Empty,
    "Ends a running job, or clears a finished one.")
USAGE_READ = _request("usage/read", usage.UsageParams, usage.UsageResult,
    "The last reading of each provider's usage, and the overview.")
USAGE_CHANGED = _notification("usage/changed", Empty,
    "There is a newer reading. Fetch it with `refresh: false`.")

EDITOR_UNSAVED = _notification("editor/unsaved", editor.UnsavedParams,
    "The set of files with unsaved changes has changed.", sender="client")
EDITOR_DIAGNOSTICS = _request("editor/diagnostics", Empty, editor.DiagnosticsResult,
    "The editor's diagnostics.", sender="server")
EDITOR_SELECTION = _request("editor/selection", Empty, editor.SelectionResult,
    "The last selection in a file.", sender="server")
EDITOR_SAVE = _request("editor/save", chat.FileRef, Empty,
    "Saves a file's unsaved changes, as the user has just agreed to, so that an agent's edit lands on top.",
    sender="server")
EDITOR_OPEN = _request("editor/open", editor.UrlParams, Empty,
    "Opens a preview in the editor's browser.", sender="server")
# fmt: on
