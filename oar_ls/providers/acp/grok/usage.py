"""Grok's figures for tokens, context, retries and the plan. No I/O."""

import uuid
from collections.abc import Iterator
from datetime import datetime

from oar_ls.protocol.conversation import ContextPart, ContextUse
from oar_ls.protocol.usage import Meter
from oar_ls.providers.base import Json
from oar_ls.providers.shapes import call_spend
from oar_ls.providers.updates import Activity, Settled, Spend, Spent

_TICKS_PER_DOLLAR = 10**10
_PARTS = {
    "systemPromptTokens": "System prompt",
    "toolDefinitionsTokens": "Tools",
    "messageTokens": "Messages",
}


class Tally:
    def __init__(self) -> None:
        self.calls = 0
        """Model calls of this turn that are not settled."""

    def spent(self, model: str, usage: Json) -> Spent:
        self.calls += 1
        return Spent(uuid.uuid4().hex, call_spend(model, usage))

    def settle(self, usage: Json) -> Iterator[Settled]:
        """Totals that leave out a background subagent's calls would wipe those from the ledger."""
        if usage.get("modelUsage") and usage.get("modelCalls") == self.calls:
            self.calls = 0
            yield Settled([_total(model, used) for model, used in usage["modelUsage"].items()])


def _total(model: str, used: Json) -> Spend:
    read, written = used.get("cachedReadTokens") or 0, used.get("cacheCreationTokens") or 0
    return Spend(
        model=model,
        input=max(0, used.get("inputTokens", 0) - read - written),
        output=used.get("outputTokens", 0),
        cache_read=read,
        cache_write=written,
        cost_usd=used["costUsdTicks"] / _TICKS_PER_DOLLAR if used.get("costUsdTicks") else None,
    )


def context(figures: Json) -> ContextUse:
    """The parts are Grok's estimates, so they are scaled to the model's own count."""
    used, limit, percent = figures["used"], figures.get("total"), figures.get("autoCompactThresholdPercent")
    estimates = {label: figures[key] for key, label in _PARTS.items() if figures.get(key)}
    whole = sum(estimates.values())
    return ContextUse(
        used=used,
        limit=limit,
        parts=[
            ContextPart(label=label, tokens=used * tokens // whole) for label, tokens in estimates.items()
        ],
        compacts_at=limit * percent // 100 if limit and percent else None,
    )


def retry(state: Json) -> Activity:
    reason = state.get("reason", "").partition("\n")[0]
    return Activity(f"Retrying ({state.get('attempt')} of {state.get('max_retries')}): {reason}")


def meters(billing: Json) -> list[Meter]:
    plan = billing.get("config") or billing
    period = plan.get("currentPeriod") or {}
    if not period and "creditUsagePercent" not in plan:
        return []
    percent, end = plan.get("creditUsagePercent") or 0, period.get("end")
    meter = Meter(
        label="Weekly plan use" if "WEEKLY" in str(period.get("type")) else "Plan use",
        text=f"{percent:.0f}% used",
        fraction=min(1, percent / 100),
        resets_at=int(datetime.fromisoformat(end).timestamp() * 1000) if end else None,
    )
    return [meter]
