"""Check Usage, described as data."""

from attrs import field, frozen

from oar_ls.protocol.common import Action


@frozen(kw_only=True)
class Meter:
    label: str
    text: str
    fraction: float | None = None
    """How much is used, from 0 to 1. Without it there is no bar."""
    resets_at: int | None = None


@frozen(kw_only=True)
class UsageTab:
    title: str
    providers: list[str]
    """Open on the tab that lists the conversation's provider."""
    meters: list[Meter]
    note: str | None = None
    read_at: int | None = None
    actions: list[Action] = field(factory=list)


@frozen(kw_only=True)
class UsageBar:
    label: str
    text: str
    fraction: float
    """Its length beside the longest of its chart."""
    tokens: int
    cost_usd: float | None = None
    """The part whose price is known."""


@frozen(kw_only=True)
class UsageParams:
    refresh: bool = True
    """Ask the vendors again behind the answer; `oar/usage/changed` follows."""


@frozen(kw_only=True)
class UsageResult:
    tabs: list[UsageTab]
    total: str
    by_day: list[UsageBar]
    by_model: list[UsageBar]
    by_folder: list[UsageBar]
