"""The table of what a conversation's owner can be asked to do, by its own editor or through a row."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from attrs import frozen

from oar_ls.core.conversations.runner import Runner
from oar_ls.protocol.chat import ConversationRef
from oar_ls.protocol.methods import Method

P = TypeVar("P", bound=ConversationRef)
R = TypeVar("R")
Perform = Callable[[Runner, P], Awaitable[R | None]]


@frozen
class Order:
    method: Method[Any, Any]
    perform: Perform[Any, Any]
    starts_turn: bool
    """An idle owner leaves such an order to the server that sent it."""


ORDERS: dict[str, Order] = {}


def order(method: Method[P, R], *, starts_turn: bool = False) -> Callable[[Perform[P, R]], Perform[P, R]]:
    """Orders begin in the order in which they came, so one that never awaits is done before the next."""

    def register(perform: Perform[P, R]) -> Perform[P, R]:
        ORDERS[method.name] = Order(method, perform, starts_turn)
        return perform

    return register


def internal(name: str, params: type[P], result: type[R]) -> Method[P, R]:
    """A method that only servers send."""
    return Method(f"internal/{name}", params, result, "", "server", is_request=True)
