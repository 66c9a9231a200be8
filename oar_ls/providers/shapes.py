"""Shapes that several vendors have in common, in our terms. No I/O."""

import json
from collections.abc import Mapping

from oar_ls.protocol.common import Choice
from oar_ls.protocol.conversation import FailureCode, Todo
from oar_ls.providers.base import Json
from oar_ls.providers.updates import Spend

FAILURE_BY_STATUS: Mapping[int | None, FailureCode] = {
    401: "badKey",
    402: "noBalance",
    429: "rateLimited",
    503: "overloaded",
    529: "overloaded",
}


def detail_of(arguments: object) -> str | None:
    """A call's arguments, for a person to read."""
    return json.dumps(arguments, indent=2, ensure_ascii=False) if arguments else None


def todo(text: str, state: str | None) -> Todo:
    if state in ("in_progress", "inProgress"):
        return Todo(text=text, status="running")
    return Todo(text=text, status="completed" if state in ("completed", "done") else "pending")


def slash_command(listed: Json) -> Choice:
    return Choice(id=listed["name"], label=f"/{listed['name']}", description=listed.get("description"))


def call_spend(model: str, usage: Json) -> Spend:
    """From a `usage` in the form of the Messages API."""
    return Spend(
        model=model,
        input=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        cache_read=usage.get("cache_read_input_tokens") or 0,
        cache_write=usage.get("cache_creation_input_tokens") or 0,
    )


def with_instructions(instructions: str, text: str) -> str:
    """A session's first message, for an agent that takes no system prompt."""
    return f"<instructions>\n{instructions}\n</instructions>\n\n{text}" if instructions else text
