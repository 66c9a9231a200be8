"""Check Usage: a tab for each settings page, and the overview."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta

from attrs import field, frozen

from oar_ls.core.accounts import buttons
from oar_ls.core.accounts.setup import Setup
from oar_ls.core.accounts.setups import Setups
from oar_ls.core.usage import wording
from oar_ls.protocol.common import Action, now
from oar_ls.protocol.conversation import FailureCode
from oar_ls.protocol.usage import Meter, UsageBar, UsageResult, UsageTab
from oar_ls.store.cache import Cache
from oar_ls.store.ledger import Ledger, Totals

_OVERVIEW_DAYS = 30
_UNPRICED = "No sum counts calls of unknown price. Set their price under [prices] in the settings file."


@frozen(kw_only=True)
class VendorReading:
    meters: list[Meter] = field(factory=list)
    read_at: int | None = None
    problem: FailureCode | None = None
    text: str | None = None
    """Why the last attempt brought nothing newer."""


def _start_of(day: date) -> int:
    return int(datetime.combine(day, time()).timestamp() * 1000)


def month() -> tuple[int, int]:
    """The start and end of this calendar month, by the local clock."""
    first = date.today().replace(day=1)
    return _start_of(first), _start_of((first + timedelta(days=31)).replace(day=1))


class Report:
    def __init__(self, setups: Setups, ledger: Ledger, cache: Cache) -> None:
        self._setups = setups
        self._ledger = ledger
        self._cache = cache

    def vendor_reading(self, provider: str) -> VendorReading:
        return self._cache.get(f"meters/{provider}", VendorReading) or VendorReading()

    def on_same_key(self, setup: Setup) -> list[str]:
        return [
            row.id for row in self._setups.settings.rows if (row.key_of or row.page or row.id) == setup.payer
        ]

    def build(self) -> UsageResult:
        since = _start_of(date.today() - timedelta(days=_OVERVIEW_DAYS - 1))
        totals = self._ledger.totals(since)
        total = wording.summary(totals) if totals.entries else "nothing used"
        return UsageResult(
            tabs=[self._tab(setup) for setup in self._setups.all() if not setup.row.page],
            total=f"Last {_OVERVIEW_DAYS} days: {total}",
            by_day=_bars(self._ledger.by("day", since)),
            by_model=_largest_first(_bars(self._ledger.by("model", since))),
            by_folder=_largest_first(_bars(self._ledger.by("folder", since))),
        )

    def _tab(self, setup: Setup) -> UsageTab:
        providers = [row.id for row in self._setups.settings.rows if (row.page or row.id) == setup.row.id]
        totals = self._ledger.totals(month()[0], providers)
        reading = self.vendor_reading(setup.row.id) if setup.enabled else VendorReading()
        notes = [reading.text if setup.enabled else "Switched off."]
        if totals.unpriced or (totals.entries > totals.priced and "monthly_budget_usd" in setup.places):
            notes.append(_UNPRICED)
        return UsageTab(
            title=setup.row.name,
            providers=providers,
            meters=[*map(_current, reading.meters), *self._own_meters(setup, totals)],
            note=" ".join(filter(None, notes)) or None,
            read_at=reading.read_at,
            actions=_actions(setup, reading.problem),
        )

    def _own_meters(self, setup: Setup, totals: Totals) -> list[Meter]:
        meters = []
        if not setup.row.subscription:
            # An agent that runs at the vendor's is metered there.
            label = "Reported cost" if setup.row.outlives_server else "Estimated spend"
            meters.append(Meter(label=f"{label} this month", text=wording.cost(totals)))
        elif "monthly_budget_usd" in setup.places:
            estimate = totals.covered if totals.priced or not totals.entries else None
            meters.append(_against("Estimated use this month", estimate, setup.number("monthly_budget_usd")))
        if (cap := setup.number("monthly_cap_usd")) is not None:
            meters.append(
                _against("Monthly cap", self._ledger.spent(self.on_same_key(setup), month()[0]), cap)
            )
        return [*meters, Meter(label="Tokens this month", text=wording.tokens(totals))]


def _against(label: str, used: float | None, limit: float | None) -> Meter:
    text = "unknown" if used is None else wording.dollars(used)
    if limit is None:
        return Meter(label=label, text=text)
    fraction = None if used is None else min(1, used / limit) if limit else 1
    return Meter(
        label=label, text=f"{text} of {wording.dollars(limit)}", fraction=fraction, resets_at=month()[1]
    )


def _current(meter: Meter) -> Meter:
    if meter.resets_at and meter.resets_at < now():
        return Meter(label=meter.label, text="Has reset since the last reading")
    return meter


def _actions(setup: Setup, problem: FailureCode | None) -> list[Action]:
    fixes = buttons.fixes(setup, problem) if problem else []
    return list(
        {each.id: each for each in [*buttons.top_up(setup.row), buttons.settings(setup.row), *fixes]}.values()
    )


def _bars(groups: Mapping[str, Totals]) -> list[UsageBar]:
    most = max([1, *(totals.tokens for totals in groups.values())])
    return [
        UsageBar(
            label=name or "unnamed",
            text=wording.summary(totals),
            fraction=totals.tokens / most,
            tokens=totals.tokens,
            cost_usd=totals.spent or None,
        )
        for name, totals in groups.items()
    ]


def _largest_first(bars: Sequence[UsageBar]) -> list[UsageBar]:
    return sorted(bars, key=lambda bar: -bar.tokens)
