"""Ties a method of the table to the function that answers it."""

from collections.abc import Awaitable, Callable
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
