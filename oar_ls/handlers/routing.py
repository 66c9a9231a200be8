"""Ties a method of the table to the function that answers it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from oar_ls.core.app import App
from oar_ls.protocol.methods import Method

P = TypeVar("P")
R = TypeVar("R")
Handler = Callable[[App, P], Awaitable[R | None]]
"""Returning nothing answers with an empty object."""

HANDLERS: dict[str, Handler[Any, Any]] = {}


def handles(method: Method[P, R]) -> Callable[[Handler[P, R]], Handler[P, R]]:
    def register(handler: Handler[P, R]) -> Handler[P, R]:
        HANDLERS[method.name] = handler
        return handler

    return register


def to_owner(*methods: Method[Any, Any]) -> None:
    """For requests that go, as they are, to the server that owns their conversation."""

    async def forward(method: Method[Any, Any], app: App, params: Any) -> Any:
        return await app.conversations.owners.submit(method, params)

    for method in methods:
        HANDLERS[method.name] = partial(forward, method)
