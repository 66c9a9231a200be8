"""What a session waits on for its agent, kept together so that Stop can withdraw it."""

import logging
from collections.abc import Awaitable
from typing import TypeVar

import anyio

from oar_ls.providers.base import AgentTool, Host, Json
from oar_ls.providers.requests import Request

log = logging.getLogger(__name__)

T = TypeVar("T")


class Waits:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._owners: dict[anyio.CancelScope, str | None] = {}

    async def decide(self, request: Request[T], owner: str | None = None) -> T | None:
        return await self._wait(self._host.decide(request), owner)

    async def run_tool(self, tool: AgentTool, arguments: Json) -> str:
        result = await self._wait(tool.run(arguments))
        return "The call was stopped." if result is None else result

    async def _wait(self, work: Awaitable[T], owner: str | None = None) -> T | None:
        """None when it was withdrawn or failed, which never counts as consent."""
        with anyio.CancelScope() as scope:
            self._owners[scope] = owner
            try:
                return await work
            except Exception:
                log.exception("An agent's request failed")
            finally:
                del self._owners[scope]
        return None

    def withdraw(self, owner: str | None = None) -> None:
        """Those of one agent or subagent, or else all."""
        for scope, waiting in self._owners.items():
            if owner in (None, waiting):
                scope.cancel()
