"""Cursor's catalog row."""

from oar_ls.protocol.common import Capabilities
from oar_ls.providers.row import Row, Setting

SDK_VERSION = "1.1.0"
"""The one release on which the hook is known to see every call."""

_CAPABILITIES = Capabilities(modes="enforced", local=True, questions=True, subagents=True, images="inline")

CURSOR = Row(
    id="cursor",
    name="Cursor",
    summary="Cursor's agent, through its Agent SDK, on an API key from your Cursor dashboard.",
    adapter="oar_ls.providers.cursor.provider:CursorProvider",
    capabilities=lambda config, model: _CAPABILITIES,
    settings=(
        Setting(id="api_key", label="API key", kind="secret", required=True, variable="CURSOR_API_KEY"),
        Setting(
            id="monthly_budget_usd",
            label="Monthly allowance (USD)",
            kind="number",
            description="What your plan includes. Check Usage shows the month's estimate against it.",
        ),
    ),
    vacated_by=frozenset({"key"}),
    prices="cursor",
    ungated_in_autopilot="web search and fetch",
    subscription=True,
    reply_is_plan=lambda config: frozenset({"plan"}),
)
