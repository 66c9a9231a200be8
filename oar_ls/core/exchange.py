"""Requests from one server to another, through rows of the store."""

import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import anyio

from oar_ls.core.background import Background
from oar_ls.protocol.convert import dumps, loads, structure, unstructure
from oar_ls.protocol.errors import ErrorData, OarError
from oar_ls.protocol.methods import Method
from oar_ls.store.commands import CommandRow, Commands
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic

P = TypeVar("P")
R = TypeVar("R")
log = logging.getLogger(__name__)

_LOOK_AGAIN = 0.05
_PATIENCE = 45


class Exchange:
    def __init__(self, store: Store, background: Background) -> None:
        self._store = store
        self._background = background
        self._commands = Commands(store.db)
        self._handlers: dict[str, tuple[Method[Any, Any], Callable[[Any], Awaitable[Any]]]] = {}
        self._taken: set[int] = set()

    def answer(self, method: Method[P, R], handler: Callable[[P], Awaitable[R | None]]) -> None:
        self._handlers[method.name] = method, handler

    async def call(self, server: str, method: Method[P, R], params: P) -> R:
        def nudge() -> None:
            if not self._store.servers.is_alive(server):
                raise OarError("unreachable", "The window that could answer this has closed.")
            self._store.signals.send(Topic.REQUESTS, [server])

        return await self.post(server, method, params, nudge)

    async def post(self, address: str, method: Method[P, R], params: P, nudge: Callable[[], None]) -> R:
        """Leaves a request for whoever serves the address, and calls `nudge` until it is answered."""
        row_id = self._commands.post(address, self._store.servers.me, method.name, dumps(params))
        try:
            with anyio.move_on_after(_PATIENCE), self._store.signals.listen(Topic.RESULTS) as bell:
                while (result := self._commands.result(row_id)) is None:
                    nudge()
                    await bell.wait(_LOOK_AGAIN)
        finally:
            self._commands.remove(row_id)
        if result is None:
            raise OarError(
                "busy", "The window that has to do this does not answer. `oar-ls status` lists it."
            )
        outcome = json.loads(result)
        if "message" in outcome:
            data = structure(outcome["data"], ErrorData)
            raise OarError(data.code, outcome["message"], data.actions)
        return structure(outcome["result"], method.result)

    def waiting(self, address: str) -> list[CommandRow]:
        return [row for row in self._commands.unanswered(address) if row.id not in self._taken]

    def take(self, row: CommandRow) -> None:
        """Keeps a row out of `waiting` until `reply` is done with it."""
        self._taken.add(row.id)

    async def reply(self, row: CommandRow, perform: Callable[[], Awaitable[object]]) -> None:
        try:
            try:
                outcome = {"result": unstructure(await perform()) or {}}
            except OarError as error:
                outcome = {"message": error.message, "data": unstructure(error.data)}
            except Exception:
                log.exception("%s failed", row.method)
                outcome = {
                    "message": "The other window failed. Its log says why.",
                    "data": {"code": "unreachable"},
                }
            self._commands.answer(row.id, json.dumps(outcome))
        finally:
            self._taken.discard(row.id)
        self._store.signals.send(Topic.RESULTS, [row.sender])

    async def run(self) -> None:
        with self._store.signals.listen(Topic.REQUESTS) as bell:
            while True:
                await bell.wait()
                for row in self.waiting(self._store.servers.me):
                    self.take(row)
                    self._background.start(self._serve, row)

    async def _serve(self, row: CommandRow) -> None:
        async def perform() -> object:
            method, handler = self._handlers[row.method]
            return await handler(loads(row.params, method.params))

        await self.reply(row, perform)
