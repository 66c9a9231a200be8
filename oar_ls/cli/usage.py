"""`oar-ls usage`: the overview, and the meters of the providers that are on."""

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime

import anyio

from oar_ls.core.usage.standalone import open_accounts
from oar_ls.protocol.usage import UsageBar, UsageResult, UsageTab
from oar_ls.store.paths import Paths

_BAR_WIDTH = 20


def run() -> int:
    result, enabled, problem = anyio.run(_read)
    print(result.total)
    for title, bars in (
        ("By day", result.by_day),
        ("By model", result.by_model),
        ("By folder", result.by_folder),
    ):
        if bars:
            print("", title, *_chart(bars), sep="\n")
    for tab in result.tabs:
        if enabled.intersection(tab.providers):
            print("", tab.title, *_meters(tab), sep="\n")
    if problem:
        print(problem, file=sys.stderr)
    return 1 if problem else 0


async def _read() -> tuple[UsageResult, set[str], str | None]:
    async with open_accounts(Paths.find()) as (accounts, usage):
        enabled = {setup.row.id for setup in accounts.setups.all() if setup.enabled}
        result = await usage.read_afresh()
    return result, enabled, accounts.setups.problem


def _chart(bars: Sequence[UsageBar]) -> Iterator[str]:
    width = max(len(bar.label) for bar in bars)
    for bar in bars:
        yield f"  {bar.label:{width}}  {'#' * round(bar.fraction * _BAR_WIDTH):.<{_BAR_WIDTH}}  {bar.text}"


def _meters(tab: UsageTab) -> Iterator[str]:
    for meter in tab.meters:
        resets = meter.resets_at and datetime.fromtimestamp(meter.resets_at / 1000)
        yield f"  {meter.label}: {meter.text}" + (f" (resets {resets:%Y-%m-%d %H:%M})" if resets else "")
    if tab.note:
        yield f"  {tab.note}"
