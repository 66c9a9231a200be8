"""Tokens and money, in words."""

from oar_ls.store.ledger import Totals


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def count(tokens: int) -> str:
    if tokens < 10_000:
        return f"{tokens:,}"
    return f"{tokens / 1e3:.1f}K" if tokens < 999_950 else f"{tokens / 1e6:,.2f}M"


def tokens(totals: Totals) -> str:
    cached = totals.cache_read + totals.cache_write
    parts = [f"{count(totals.input)} in", f"{count(totals.output)} out"]
    return " · ".join(parts + ([f"{count(cached)} cached"] if cached else []))


def cost(totals: Totals) -> str:
    """Of the money that was spent. An unknown price is never taken for zero."""
    if totals.entries and totals.on_plan == totals.entries:
        return "on your plan"
    if totals.entries and not totals.spent and (totals.unpriced or not totals.priced):
        return "cost unknown"
    return dollars(totals.spent) + (" + unknown" if totals.unpriced else "")


def summary(totals: Totals) -> str:
    return f"{count(totals.tokens)} tokens · {cost(totals)}"
