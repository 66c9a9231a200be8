"""Token counts, costs, the context gauge and plan windows, from Claude Code's figures."""

from datetime import datetime

from oar_ls.protocol.conversation import ContextPart, ContextUse
from oar_ls.protocol.usage import Meter
from oar_ls.providers.base import Json
from oar_ls.providers.updates import Spend

_WINDOWS = {
    "five_hour": "5-hour window",
    "seven_day": "Week",
    "seven_day_opus": "Week, Opus",
    "seven_day_sonnet": "Week, Sonnet",
    "extra_usage": "Extra usage",
}


def settled_spends(by_model: Json, *, priced: bool) -> list[Spend]:
    """Claude Code guesses a Claude price for a model that it does not know. That figure is left out."""
    return [
        Spend(
            model=model.removesuffix("[1m]"),
            input=used["inputTokens"],
            output=used["outputTokens"],
            cache_read=used["cacheReadInputTokens"],
            cache_write=used["cacheCreationInputTokens"],
            cost_usd=used.get("costUSD") if priced and used.get("costBasis") != "unknown" else None,
        )
        for model, used in by_model.items()
    ]


def context_use(used: int, report: Json) -> ContextUse:
    """`used` is the model's own count. `report` sizes what every request carries; the rest is messages."""
    fixed = {
        category["name"]: category["tokens"]
        for category in report.get("categories", ())
        if category.get("kind") == "used" and category["name"] != "Messages"
    }
    scale = min(1, used / max(1, sum(fixed.values())))
    sizes = {label: int(tokens * scale) for label, tokens in fixed.items()}
    if sizes:
        sizes["Messages"] = used - sum(sizes.values())
    return ContextUse(
        used=used,
        limit=report.get("maxTokens"),
        parts=[ContextPart(label=label, tokens=tokens) for label, tokens in sizes.items() if tokens],
        compacts_at=report.get("autoCompactThreshold"),
    )


def streamed_windows(info: Json) -> list[Meter]:
    """From a `rate_limit_event`, which counts in fractions and seconds."""
    return [
        _meter(name, window["utilization"], window.get("resetsAt"))
        for name, window in (info.get("unifiedWindows") or {}).items()
        if window and window.get("utilization") is not None
    ]


def reported_windows(limits: Json) -> list[Meter]:
    """From `get_usage`, which counts in percent and dates."""
    scoped = {f"Week, {window['display_name']}": window for window in limits.get("model_scoped") or ()}
    return [
        _meter(
            name,
            window["utilization"] / 100,
            (at := window.get("resets_at")) and datetime.fromisoformat(at).timestamp(),
        )
        for name, window in ({name: limits.get(name) for name in _WINDOWS} | scoped).items()
        if window and window.get("utilization") is not None
    ]


def _meter(name: str, fraction: float, resets_at: float | None) -> Meter:
    return Meter(
        label=_WINDOWS.get(name, name.replace("_", " ")),
        text=f"{fraction:.0%} used",
        fraction=min(1.0, float(fraction)),
        resets_at=int(resets_at * 1000) if resets_at else None,
    )
