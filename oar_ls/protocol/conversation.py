"""Conversations, their turns and their background tasks."""

from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.common import Action, Capabilities, Mode

FailureCode = Literal[
    "programMissing",
    "signedOut",
    "notConfigured",
    "badKey",
    "noBalance",
    "capReached",
    "usageLimit",
    "rateLimited",
    "overloaded",
    "unreachable",
    "badModel",
    "folderMissing",
    "untrusted",
    "sessionLost",
    "crashed",
    "other",
]

TurnStatus = Literal["running", "waiting", "paused", "completed", "stopped", "interrupted", "failed"]
"""`waiting` is for a card. `paused` is for a usage limit, and has a `failure`. `interrupted` lost its server."""


@frozen(kw_only=True)
class ContextPart:
    label: str
    tokens: int


@frozen(kw_only=True)
class ContextUse:
    """How full the model's window is."""

    used: int
    limit: int | None = None
    parts: list[ContextPart] = field(factory=list)
    compacts_at: int | None = None


@frozen(kw_only=True)
class Todo:
    text: str
    status: Literal["pending", "running", "completed"]


@frozen(kw_only=True)
class Conversation:
    id: str
    title: str
    provider: str
    provider_name: str
    folder: str
    mode: Mode
    model: str
    """Empty when the provider is left to choose."""
    capabilities: Capabilities
    state: Literal["idle", "running", "needsYou", "paused", "failed", "unread"] = "idle"
    send_action: Literal["send", "steer", "queue"] = "send"
    """What the send button says."""
    effort: str | None = None
    options: dict[str, str] = field(factory=dict)
    """The values of the provider's own pickers."""
    context: ContextUse | None = None
    todos: list[Todo] = field(factory=list)
    started: bool = False
    """Has had a message, which fixes its provider."""
    queue_held: bool = False
    """Waiting messages stay put until `oar/queue/resume`."""
    archived: bool = False
    folder_missing: bool = False
    created_at: int = 0
    updated_at: int = 0


@frozen(kw_only=True)
class Usage:
    input_tokens: int = 0
    """Not counting what was read from the cache or written to it."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = None
    """Absent when the price is unknown."""
    line: str = ""
    """All of it in words, to show under the reply."""


@frozen(kw_only=True)
class Failure:
    code: FailureCode
    message: str
    actions: list[Action] = field(factory=list)
    resets_at: int | None = None


@frozen(kw_only=True)
class ChangeSummary:
    """What a turn did to the folder. `oar/turn/changes` has the details."""

    files: int
    added: int
    removed: int
    undone: int = 0
    """How many of the files are wholly undone."""


@frozen(kw_only=True)
class Turn:
    id: str
    status: TurnStatus
    origin: Literal["user", "followUp", "compact"] = "user"
    provider: str
    """Who paid."""
    mode: Mode
    started_at: int
    ended_at: int | None = None
    activity: str | None = None
    """What a running turn is busy with when there is nothing else to see, such as a retry."""
    quiet_since: int | None = None
    """Set while a running agent has been silent for a long time."""
    resumes_at: int | None = None
    """When a paused turn will go on by itself."""
    usage: Usage | None = None
    failure: Failure | None = None
    changes: ChangeSummary | None = None


TaskStatus = Literal["running", "completed", "failed", "stopped"]


@frozen(kw_only=True)
class Task:
    """Work that can outlive the reply that started it."""

    id: str
    kind: Literal["shell", "subagent"]
    title: str
    status: TaskStatus
    started_at: int
    item_id: str | None = None
    """The item that started it. A subagent's record is the items with this `parentId`."""
