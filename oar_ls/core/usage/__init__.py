"""One ledger for all windows, the monthly cap, and what the vendors say is left."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import anyio
from attrs import evolve

from oar_ls.core.accounts import Accounts, Listener
from oar_ls.core.background import Background
from oar_ls.core.usage import wording
from oar_ls.core.usage.prices import Prices, price_list
from oar_ls.core.usage.report import Report, VendorReading, month
from oar_ls.protocol import conversation, methods
from oar_ls.protocol.common import Empty, now
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.usage import Meter, UsageResult
from oar_ls.providers.base import Metered
from oar_ls.providers.updates import AgentError, Spend
from oar_ls.store.cache import Cache
from oar_ls.store.ledger import Entry, Ledger
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic

_LIMIT_SECONDS = 45
log = logging.getLogger(__name__)


class Usage:
    def __init__(self, store: Store, accounts: Accounts, client: Listener, background: Background) -> None:
        self._store = store
        self._accounts = accounts
        self._client = client
        self._background = background
        self._ledger = Ledger(store.db)
        self._cache = Cache(store.db)
        self._prices = Prices(self._ledger, accounts.setups)
        self._report = Report(accounts.setups, self._ledger, self._cache)
        self._asking: set[str] = set()
        background.start(self._announce)

    async def book(
        self,
        *,
        conversation_id: str,
        turn_id: str,
        provider: str,
        folder: str | Path,
        entries: Mapping[str, Spend],
        replaces: Collection[str] = (),
    ) -> None:
        """The entries are stored before the first await."""
        try:
            setup = self._accounts.setups.get(provider)
            prices, on_plan = price_list(setup), setup.row.subscription
        except OarError:  # An agent that was taken out of the settings file in mid-turn.
            prices, on_plan = None, False
        rows = [
            Entry(
                conversation=conversation_id,
                turn=turn_id,
                id=entry_id,
                at=now(),
                provider=provider,
                folder=str(folder),
                model=spend.model,
                input=spend.input,
                output=spend.output,
                cache_read=spend.cache_read,
                cache_write=spend.cache_write,
                cost=spend.cost_usd,
                price_list=prices if spend.cost_usd is None else None,
                on_plan=on_plan,
                note=spend.note,
            )
            for entry_id, spend in entries.items()
        ]
        self._ledger.book(conversation_id, turn_id, rows, replaces)
        await self._prices.prepare()
        self._store.signals.broadcast(Topic.USAGE)

    async def total(self, conversation_id: str, turn_id: str) -> conversation.Usage:
        await self._prices.settle()
        totals, note = self._ledger.turn(conversation_id, turn_id)
        known = totals.priced and not totals.unpriced and not totals.on_plan
        return conversation.Usage(
            input_tokens=totals.input,
            output_tokens=totals.output,
            cache_read_tokens=totals.cache_read,
            cache_write_tokens=totals.cache_write,
            cost_usd=totals.spent if known else None,
            line=" · ".join(
                [
                    wording.tokens(totals),
                    *([] if totals.on_plan else [wording.cost(totals)]),
                    *filter(None, [note]),
                ]
            ),
        )

    def cap_left(self, provider: str) -> float | None:
        """Dollars left this month on the provider's key. None without a cap."""
        try:
            setup = self._accounts.setups.get(provider)
        except OarError:
            return None
        if (cap := setup.number("monthly_cap_usd")) is None:
            return None
        self._prices.settle_now()
        return max(0, round(cap - self._ledger.spent(self._report.on_same_key(setup), month()[0]), 9))

    def limits(self, provider: str, meters: Sequence[Meter]) -> None:
        """A turn may reveal only some of the meters, so the others stay."""
        merged = {meter.label: meter for meter in [*self._report.vendor_reading(provider).meters, *meters]}
        self._keep(provider, VendorReading(meters=list(merged.values()), read_at=now()))

    async def read(self, *, refresh: bool) -> UsageResult:
        for provider in self._to_ask() if refresh else ():
            self._background.start(self._ask, provider)
        await self._prices.settle()
        return self._report.build()

    async def read_afresh(self) -> UsageResult:
        """Waits for the vendors."""
        async with anyio.create_task_group() as group:
            for provider in self._to_ask():
                group.start_soon(self._ask, provider)
        return await self.read(refresh=False)

    def _to_ask(self) -> set[str]:
        setups = self._accounts.setups.all()
        able = {each.row.id for each in setups if not (each.row.page or self._accounts.checks.obstacle(each))}
        providers = able - self._asking
        self._asking |= providers
        return providers

    async def _ask(self, provider: str) -> None:
        try:
            with anyio.fail_after(_LIMIT_SECONDS):
                if isinstance(adapter := await self._accounts.adapter(provider), Metered):
                    meters = await adapter.usage(await self._accounts.require(provider))
                    last = self._report.vendor_reading(provider)
                    # With nothing new, what the last turn revealed is still the best there is.
                    reading = VendorReading(
                        meters=meters or last.meters, read_at=now() if meters else last.read_at
                    )
                    self._keep(provider, reading)
        except AgentError as error:
            self._keep_failure(provider, error)
        except TimeoutError:
            self._keep_failure(provider, AgentError("unreachable", "There was no answer in time."))
        except Exception as error:
            log.exception("Reading the usage of %s failed", provider)
            self._keep_failure(provider, AgentError("other", str(error)))
        finally:
            self._asking.discard(provider)

    def _keep_failure(self, provider: str, error: AgentError) -> None:
        text = self._accounts.redact(f"The vendor's figures could not be read. {error.message}")
        self._keep(provider, evolve(self._report.vendor_reading(provider), problem=error.code, text=text))

    def _keep(self, provider: str, reading: VendorReading) -> None:
        self._cache.put(f"meters/{provider}", reading)
        self._store.signals.broadcast(Topic.USAGE)

    async def _announce(self) -> None:
        with self._store.signals.listen(Topic.USAGE) as bell:
            while True:
                await bell.wait()
                self._client.notify(methods.USAGE_CHANGED, Empty())
                await anyio.sleep(0.25)
