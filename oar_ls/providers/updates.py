"""What a session reports through `Host.emit`. Ids are the adapter's own, and need only be unique within a session."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from attrs import frozen

from oar_ls.protocol.common import Choice
from oar_ls.protocol.conversation import ContextUse, FailureCode, TaskStatus, Todo
from oar_ls.protocol.usage import Meter
from oar_ls.providers.requests import FileEdit, ToolCall


class AgentError(Exception):
    """A failure in words fit for the user. The core chooses the buttons by its code."""

    def __init__(self, code: FailureCode, message: str, *, resets_at: int | None = None) -> None:
        super().__init__(message)
        self.code: FailureCode = code
        self.message = message
        self.resets_at = resets_at


@frozen
class Resumable:
    """Give this back as `SessionSpec.resume` to continue the session. Report it as early as that works."""

    token: str


@frozen
class Delivered:
    """The vendor has taken this prompt or steer, and a resumed session would know it."""

    prompt_id: str


@frozen
class TurnStarted:
    """The agent has begun a turn by itself. Ignored while a turn is open."""


@frozen
class TurnEnded:
    """The open turn is over: its prompt is answered, and every steer is either delivered or withdrawn."""

    error: AgentError | None = None


@frozen
class Text:
    """More of a reply or a thought. With `final`, the whole of it instead, or just its end when `text` is empty."""

    id: str
    text: str
    thought: bool = False
    final: bool = False
    parent_id: str | None = None


@frozen
class ToolStarted:
    """A call was made, or more is known about it. It may come before or after its `Permission`."""

    call: ToolCall


@frozen
class ToolOutput:
    """More of a running call's output."""

    id: str
    text: str


@frozen
class ToolEnded:
    id: str
    ok: bool
    output: str | None = None
    """The whole output, in place of what has streamed."""
    edits: Sequence[FileEdit] = ()
    """The edits as made, where they are known better than at the start."""


@frozen(kw_only=True)
class TaskChanged:
    """A background shell, or any subagent that can be stopped, has started or ended."""

    id: str
    status: TaskStatus
    kind: Literal["shell", "subagent"] = "shell"
    """This and the rest are read from the first report only."""
    title: str = ""
    call_id: str | None = None


@frozen
class PlanProposed:
    """The agent has finished a plan. The adapter then ends the turn; the user's verdict comes as a prompt."""

    text: str


@frozen
class TodosChanged:
    todos: Sequence[Todo]


@frozen
class ContextChanged:
    context: ContextUse


@frozen
class Compacting:
    """The vendor has begun to compact the session."""


@frozen
class Compacted:
    before: int | None = None
    after: int | None = None


@frozen
class Activity:
    """What is going on while there is nothing to show: a retry, a download. The next output clears it."""

    text: str


@frozen
class Notice:
    text: str
    warning: bool = False
    link: tuple[str, str] | None = None
    """A label and an address."""


@frozen
class Picture:
    """An image saved under `SessionSpec.files`. A later one with the same id replaces it."""

    id: str
    path: Path
    final: bool = True


@frozen(kw_only=True)
class Spend:
    """Tokens of one model. `input` does not count those read from the cache or written to it."""

    model: str
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost_usd: float | None = None
    """The vendor's own figure, where it can be believed. Otherwise the core prices the tokens."""
    note: str | None = None
    """For the usage line, such as the quota that this took."""


@frozen
class Spent:
    """One model call, booked at once. A later report with the same id replaces it."""

    id: str
    spend: Spend


@frozen
class Settled:
    """The vendor's own totals. They replace every `Spent` since the last settling."""

    spends: Sequence[Spend]


@frozen
class LimitsChanged:
    """Plan windows or quota, as a turn revealed them."""

    meters: Sequence[Meter]


@frozen
class CommandsListed:
    """The vendor's own commands and skills, with ids that lack the slash."""

    commands: Sequence[Choice]


Update = (
    Resumable
    | Delivered
    | TurnStarted
    | TurnEnded
    | Text
    | ToolStarted
    | ToolOutput
    | ToolEnded
    | TaskChanged
    | PlanProposed
    | TodosChanged
    | ContextChanged
    | Compacting
    | Compacted
    | Activity
    | Notice
    | Picture
    | Spent
    | Settled
    | LimitsChanged
    | CommandsListed
)
