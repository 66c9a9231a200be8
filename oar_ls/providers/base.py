"""The interface between the core and an adapter. Adapters translate; they hold no rule of the product."""

from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, Protocol, TypeVar, runtime_checkable

import anyio
from attrs import field, frozen

from oar_ls.protocol.chat import Banner, Picker
from oar_ls.protocol.common import Mode
from oar_ls.protocol.conversation import FailureCode
from oar_ls.protocol.usage import Meter
from oar_ls.providers.requests import Request
from oar_ls.providers.updates import AgentError, Update

T = TypeVar("T")

Value = str | float | bool
Json = dict[str, Any]


@frozen(kw_only=True)
class Config:
    """One provider's settings, with defaults filled in. When it changes, the next turn gets a new session."""

    provider: str
    values: Mapping[str, Value] = field(factory=dict)
    """By `Setting.id`. One with neither a value nor a default is absent."""
    secrets: Mapping[str, str] = field(factory=dict, repr=False)
    program: Path | None = None
    """The row's CLI: the one named in settings, or else the one found."""
    data: Path
    """A folder of ours for this provider alone. It may not exist yet."""

    @property
    def api_key(self) -> str | None:
        return self.secrets.get("api_key")

    @property
    def base_url(self) -> str | None:
        return self.text("base_url")

    def text(self, setting: str) -> str | None:
        return str(self.values[setting]) if setting in self.values else None

    def number(self, setting: str) -> float | None:
        return float(self.values[setting]) if setting in self.values else None


@frozen(kw_only=True)
class Model:
    id: str
    name: str
    description: str | None = None
    efforts: list[str] = field(factory=list)


@frozen(kw_only=True)
class Status:
    """What a look at the program and the account found. It costs no model call."""

    problem: FailureCode | None = None
    text: str = ""
    """The account in use, or the problem."""
    models: list[Model] = field(factory=list)
    """Empty when they could not be listed, which keeps the last list."""


@frozen(kw_only=True)
class AgentTool:
    """One of our own tools. A call to it has the kind `internal`: the tool asks for itself."""

    name: str
    description: str
    schema: Mapping[str, Any]
    run: Callable[[Json], Awaitable[str]]
    """May wait for hours. It reports a failure in the text that it returns."""


@frozen(kw_only=True)
class SessionSpec:
    config: Config
    folder: Path
    trusted: bool
    """Whether the folder's own hooks, MCP servers and agent settings may load."""
    files: Path
    """A folder of ours that is deleted with the conversation. It may not exist yet."""
    model: str
    """The model to start on, or empty. Each prompt names its own."""
    resume: str | None = None
    instructions: str = ""
    """To add to the system prompt."""
    tools: Sequence[AgentTool] = ()


@frozen
class Image:
    path: Path
    mime_type: str

    async def base64(self) -> str:
        try:
            return await anyio.to_thread.run_sync(lambda: b64encode(self.path.read_bytes()).decode())
        except OSError as error:
            raise AgentError("other", f"An attached image could not be read: {error}") from error


@frozen(kw_only=True)
class Prompt:
    id: str
    """A fresh UUID."""
    text: str
    """All that the model is to read: the mode's instruction, mentions and file paths are already in it."""
    images: Sequence[Image] = ()
    """To send inline."""
    verbatim: bool = True
    """The vendor must expand no `@path` or `/command` in it. False only for a vendor's own command."""
    mode: Mode = "agent"
    model: str = ""
    effort: str | None = None
    options: Mapping[str, str] = field(factory=dict)
    budget_usd: float | None = None
    """What is left of the monthly cap."""


class Host(Protocol):
    """The core, as a session sees it. Call it on the event loop only."""

    def emit(self, update: Update) -> None:
        """Returns at once, and is valid between turns too."""

    async def decide(self, request: Request[T]) -> T:
        """May wait for hours. Cancel it when the agent withdraws the request. If it raises, deny.

        After Stop it holds its answer back for a moment, so that `interrupt` reaches the agent first.
        """


class Session(Protocol):
    async def prompt(self, prompt: Prompt) -> None:
        """Starts a turn and returns without waiting for it. `Delivered` and `TurnEnded` follow."""

    async def interrupt(self) -> None:
        """Ends the turn, and withdraws undelivered steers. `TurnEnded` follows, and the session stays usable."""


class Provider(Protocol):
    """One instance per adapter and server. It is imported and built off the event loop."""

    async def status(self, config: Config) -> Status:
        """May raise `AgentError` in place of naming a problem."""

    def open(self, spec: SessionSpec, host: Host) -> AbstractAsyncContextManager[Session]:
        """Starts an agent, with no model call. One task enters and leaves the context.

        While it is open the session reads all the time, in a task group of its own. To fail, at any time, it
        raises `AgentError` out of the context: `crashed` when its program dies, `sessionLost` when
        `spec.resume` is unknown. Leaving, also by cancellation, ends every process that it started.
        """


@runtime_checkable
class Steerable(Protocol):
    async def steer(self, prompt: Prompt) -> None:
        """Offers a message to the running turn, and does nothing if that has ended.

        Either `Delivered` comes before `TurnEnded`, or the model never sees it and the core queues it.
        """


@runtime_checkable
class TaskControl(Protocol):
    async def stop_task(self, task_id: str) -> None: ...

    async def task_output(self, task_id: str) -> str | Path:
        """A shell's output so far, or the file that it goes to."""


@runtime_checkable
class Reattachable(Protocol):
    """A session whose turn goes on without us. Leaving its context does not stop the turn."""

    async def reattach(self, prompt: Prompt | None) -> None:
        """Reports the open turn from its start, with the same ids as before, and follows it to `TurnEnded`.

        `prompt` is the turn's, when it is not known to have been delivered: send it unless the vendor has it.
        """


@runtime_checkable
class Service(Protocol):
    """A provider with something that its sessions share."""

    async def serve(self) -> None:
        """Started once, when the adapter is loaded, and cancelled after its sessions when the server ends."""


@runtime_checkable
class Metered(Protocol):
    async def usage(self, config: Config) -> list[Meter]:
        """Quota, plan windows or balance, from the vendor. Raises `AgentError`."""


@frozen(kw_only=True)
class Extras:
    pickers: Sequence[Picker] = ()
    banners: Sequence[Banner] = ()


@runtime_checkable
class Configurable(Protocol):
    async def extras(self, config: Config, folder: Path, options: Mapping[str, str], started: bool) -> Extras:
        """The provider's own pickers, with defaults for what `options` lacks, and its warnings."""
