"""Providers and their settings pages, described as data so that no client knows a vendor."""

from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.common import Action, Capabilities, Choice

JobKind = Literal["install", "update", "nativeInstall", "signIn", "signOut"]


@frozen(kw_only=True)
class ProviderInfo:
    id: str
    name: str
    enabled: bool
    ready: bool
    capabilities: Capabilities
    page: str
    """The id of its settings page."""
    status: str
    """The account in use, or what is missing."""
    actions: list[Action] = field(factory=list)
    """The next step, when it is not ready."""


@frozen(kw_only=True)
class ProvidersResult:
    providers: list[ProviderInfo]


@frozen(kw_only=True)
class ConfigureParams:
    provider: str
    enabled: bool | None = None
    api_key: str | None = None
    """Empty removes it. It never comes back."""
    base_url: str | None = None
    model: str | None = None
    monthly_cap_usd: float | None = None
    values: dict[str, str] | None = None
    """By field id, as typed; `true` or `false` for a switch. Empty restores the default."""


@frozen(kw_only=True)
class ProviderResult:
    provider: ProviderInfo


@frozen(kw_only=True)
class Field:
    id: str
    label: str
    kind: Literal["switch", "secret", "text", "number", "choice"]
    value: str = ""
    """Always empty for a secret."""
    placeholder: str | None = None
    """The default; for a secret, whether one is saved."""
    is_set: bool = False
    description: str | None = None
    choices: list[Choice] = field(factory=list)
    """For `text`, suggestions."""


@frozen(kw_only=True)
class ProgramRow:
    """A vendor's CLI."""

    name: str
    version: str | None = None
    path: str | None = None
    actions: list[Action] = field(factory=list)


@frozen(kw_only=True)
class Job:
    """An install or a sign-in, which any window can watch."""

    id: str
    title: str
    status: Literal["running", "completed", "failed", "stopped"]
    output: str = ""
    url: str | None = None
    """Where to sign in."""
    code: str | None = None
    """What to enter there."""
    input_label: str | None = None
    """Set while the job takes a line through `oar/job/input`."""


@frozen(kw_only=True)
class SettingsPage:
    id: str
    """The `provider` to name in `oar/provider/configure`."""
    title: str
    summary: str
    ready: bool
    status: str
    fields: list[Field]
    actions: list[Action] = field(factory=list)
    program: ProgramRow | None = None
    job: Job | None = None


@frozen(kw_only=True)
class SettingsResult:
    pages: list[SettingsPage]
    path: str
    """The settings file."""
    problem: str | None = None
    """What is wrong with that file."""


@frozen(kw_only=True)
class StartJobParams:
    provider: str
    kind: JobKind
    confirmed: bool = False


@frozen(kw_only=True)
class JobRef:
    job_id: str


@frozen(kw_only=True)
class JobInputParams(JobRef):
    text: str
