"""What the core knows of a provider without loading its adapter. Modules that hold rows import no SDK."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.common import Capabilities, Choice, Mode
from oar_ls.protocol.provider import JobKind
from oar_ls.providers.base import Config, Model, Value

FULL_AGENT = Capabilities(
    modes="enforced",
    local=True,
    steer=True,
    questions=True,
    tasks=True,
    subagents=True,
    stop_subagent=True,
    context="coarse",
    compaction="shown",
)
"""What a vendor's CLI can do when every part of the interface has a counterpart in it."""

DEVICE_CODE = r"\b([A-Z0-9]{4}-[A-Z0-9]{4})\b"


def install_script(address: str) -> tuple[str, ...]:
    """The command that runs a vendor's installer. `address` lacks the script's extension."""
    if sys.platform == "win32":
        return ("powershell", "-NoProfile", "-Command", f"irm {address}.ps1 | iex")
    return ("bash", "-o", "pipefail", "-c", f"curl -fsSL {address}.sh | bash")


@frozen(kw_only=True)
class Setting:
    """A field of a settings page, and a key of the provider's table in the settings file.

    The core adds `enabled`, `model` and, for a row with a program, `program`. It acts on `api_key`, `base_url`,
    `monthly_cap_usd` and `monthly_budget_usd` where a row has them, and only passes the others on.
    """

    id: str
    label: str
    kind: Literal["switch", "secret", "text", "number", "choice"] = "text"
    description: str | None = None
    default: Value | None = None
    choices: Sequence[Choice] = ()
    minimum: float = 0
    required: bool = False
    variable: str | None = None
    """The environment variable that a secret is usually in."""


@frozen(kw_only=True)
class Command:
    """A fixed command line. A first word equal to `Program.executable` stands for the program that was found."""

    argv: Sequence[str]
    writes: str = ""
    """The folder that an install changes."""
    terminal: bool = False
    """Needs a pseudo-terminal."""
    keystrokes: Sequence[tuple[str, str]] = ()
    """Pairs of a pattern and what to type, once, when the output matches it."""
    code_pattern: str | None = None
    """Finds the device code in the output, as group 1."""
    input_label: str | None = None
    """Set when it reads a line from the user."""
    offered_if: tuple[Sequence[str], str] | None = None
    """Arguments for the program, and a pattern that its output must match for this to be offered."""


@frozen(kw_only=True)
class Program:
    """A vendor's CLI."""

    name: str
    executable: str
    places: Sequence[str] = ()
    """Where its own installers put it, beyond the usual folders. `~` is the home folder."""
    commands: Mapping[JobKind, Command] = field(factory=dict)
    variables: Sequence[str] = ()
    """Patterns, such as `NAME_*`, for what it inherits of the environment beyond the common variables."""
    fallback: Callable[[], str | None] | None = None
    """Finds a copy that came with the SDK, for signing in when none is installed."""


@frozen(kw_only=True)
class Row:
    id: str
    name: str
    summary: str
    adapter: str
    """`module:Class` of its `Provider`, built with no arguments and shared by the rows that name it."""
    capabilities: Callable[[Config, str], Capabilities]
    """By settings and model."""
    settings: Sequence[Setting] = ()
    fixed: Mapping[str, Value] = field(factory=dict)
    """Values that its `Config` always has, and that no page shows."""
    program: Program | None = None
    shows_program: bool = True
    """Whether its page has the CLI row and the sign-in buttons."""
    page: str | None = None
    """The row whose page, switch and settings this one uses in place of its own."""
    key_of: str | None = None
    """The row whose key, base URL and monthly cap this one shares."""
    always_on: bool = False
    keyless: bool = False
    """Needs no key at a base URL other than its default."""
    vacated_by: frozenset[Literal["switch", "key"]] = frozenset()
    """What, once off or removed, moves its conversations that have no message to the default provider."""
    sibling: tuple[str, str] | None = None
    """The other way to pay for the same agent, and the label of the button that moves a conversation there."""
    default_model: str = ""
    models: Sequence[Model] = ()
    """Offered until some are discovered."""
    prices: str | None = None
    """Its provider id in `genai-prices`."""
    subscription: bool = False
    """A plan pays, so a turn's cost is not money spent."""
    top_up: tuple[str, str] | None = None
    """The label and address of the button for an empty balance."""
    reply_is_plan: Callable[[Config], frozenset[Mode]] = lambda _: frozenset()
    """The modes in which a turn's last reply goes on the plan board, if no plan was proposed and nothing approved."""
    reset_warning: str | None = None
    """What is lost when its session is replaced by a fresh one."""
    ungated_in_autopilot: str | None = None
    """What a turn that began in autopilot can use unseen by the policy. Leaving that mode stops the turn."""
    outlives_server: bool = False
    """Its sessions are `Reattachable`."""
