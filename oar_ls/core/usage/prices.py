"""What tokens cost: by the user's own prices, else by the table that comes with `genai-prices`."""

import functools
import importlib
from collections.abc import Mapping
from datetime import UTC, datetime

import anyio.to_thread

from oar_ls.core.accounts.setup import Setup
from oar_ls.core.accounts.setups import Setups
from oar_ls.store.ledger import Entry, Ledger


def price_list(setup: Setup) -> str | None:
    """A provider id of the table, or the address of an endpoint that is not the vendor's."""
    if setup.row.subscription and "monthly_budget_usd" not in setup.places:
        return None  # Nothing would show the price.
    if setup.row.keyless and not setup.at_default_address:
        return str(setup.values["base_url"])
    return setup.row.prices


@functools.cache
def _load_table() -> None:
    importlib.import_module("genai_prices.data_snapshot").get_snapshot()


def _listed(entry: Entry, prices: str) -> float | None:
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=entry.input + entry.cache_read + entry.cache_write,
        output_tokens=entry.output,
        cache_read_tokens=entry.cache_read,
        cache_write_tokens=entry.cache_write,
    )
    at = datetime.fromtimestamp(entry.at / 1000, UTC)
    try:
        if "://" in prices:
            found = genai_prices.calc_price(
                usage, entry.model, provider_api_url=prices, genai_request_timestamp=at
            )
        else:
            found = genai_prices.calc_price(
                usage, entry.model, provider_id=prices, genai_request_timestamp=at
            )
    except (LookupError, ValueError):
        return None
    return (
        float(found.total_price) or None
    )  # The table has models with no price, and calls come with no counts.


def _own(entry: Entry, price: Mapping[str, float]) -> float:
    return float(sum(getattr(entry, kind) * dollars for kind, dollars in price.items()) / 1_000_000)


class Prices:
    """Entries are booked first and priced afterwards, by whichever server next needs the sum."""

    def __init__(self, ledger: Ledger, setups: Setups) -> None:
        self._ledger = ledger
        self._setups = setups

    async def prepare(self) -> None:
        """Loads the table off the event loop, if it is needed."""
        own = self._setups.settings.prices
        if not _load_table.cache_info().currsize and any(
            e.model not in own for e in self._ledger.unpriced(())
        ):
            await anyio.to_thread.run_sync(_load_table)

    async def settle(self) -> None:
        await self.prepare()
        self.settle_now()

    def settle_now(self) -> None:
        self._setups.refresh()
        own = self._setups.settings.prices
        for entry in self._ledger.unpriced(own):
            if entry.model in own:
                self._ledger.price(entry, _own(entry, own[entry.model]))
            elif entry.price_list:
                self._ledger.price(entry, _listed(entry, entry.price_list))
