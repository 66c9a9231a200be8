"""What the two engines have in common: the runtime's own requests and events, as they are on the wire."""

from pathlib import Path
from typing import Any, Protocol

from oar_ls.providers.base import Json

UNUSED_EVENTS = frozenset(
    {
        "assistant.streaming_delta",
        "assistant.tool_call_delta",
        "tool.execution_partial_result",
        "model.messages_snapshot",
    }
)
"""The frequent or large ones among those that we ignore, which each engine drops as early as it can."""


class Refusal(Exception):
    """The runtime answered a request with an error."""


class Link(Protocol):
    """One session of a running runtime."""

    session_id: str
    workspace: Path | None
    """The runtime's own folder for the session, where the agent keeps its plan."""

    async def call(self, method: str, /, **params: Any) -> Json:
        """Sends `session.<method>`. Raises `Refusal`, or `AgentError` when the runtime has gone."""


class Listener(Protocol):
    def on_event(self, event: Json) -> None:
        """Call it from a task. It never raises."""

    async def before_tool(self, hook: Json) -> Json:
        """The answer to the pre-tool hook. It never raises, as the runtime would then run the tool."""
