"""Small types that several resources share. Times are milliseconds since the epoch."""

import time
from typing import Any, Literal

from attrs import frozen

Mode = Literal["plan", "ask", "agent", "autopilot"]
"""What an agent may do without asking, from least to most."""


def now() -> int:
    return time.time_ns() // 1_000_000


@frozen(kw_only=True)
class Empty:
    """No parameters, or no result."""


@frozen(kw_only=True)
class Choice:
    """One entry of a picker or a card."""

    id: str
    label: str
    description: str | None = None


@frozen(kw_only=True)
class Call:
    """A request for the client to send as it stands."""

    method: str
    params: dict[str, Any]


@frozen(kw_only=True)
class Action:
    """A button. Exactly one of the optional fields is set, and says what pressing it does."""

    id: str
    label: str
    request: Call | None = None
    url: str | None = None
    """An address to open in the user's browser."""
    settings: str | None = None
    """The id of the settings page to show. Empty for the list of pages."""
    terminal: list[str] | None = None
    """A program and its arguments, to run in the editor's terminal in the conversation's folder."""
    command: Literal["continueWith", "relink", "trust"] | None = None
    """Something that the client has to ask the user about first."""


@frozen(kw_only=True)
class Capabilities:
    """What a provider can do, on its present engine and model."""

    modes: Literal["enforced", "instruction", "none"] = "none"
    """`instruction`: the agent is told the mode, and nothing holds it to it."""
    local: bool = False
    """Works in the conversation's folder, so it has changes, undo and our agent tools."""
    agent: bool = True
    """Converses, so it can be compacted and seeded from a transcript."""
    steer: bool = False
    questions: bool = False
    tasks: bool = False
    subagents: bool = False
    stop_subagent: bool = False
    context: Literal["exact", "coarse", "total", "none"] = "none"
    compaction: Literal["settable", "shown", "hidden"] = "hidden"
    images: Literal["inline", "always", "path"] = "path"
    """`inline`: up to 5 MB, and larger ones as paths. `always`: whatever their size."""
    files: bool = True
    """Takes attachments other than inline images."""
