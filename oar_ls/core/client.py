"""This server's own client, as the core sees it."""

from pathlib import Path
from typing import Any, Protocol, TypeVar

from oar_ls.protocol.editor import InitializationOptions
from oar_ls.protocol.methods import Method

P = TypeVar("P")
R = TypeVar("R")


class Client(Protocol):
    @property
    def options(self) -> InitializationOptions: ...

    @property
    def folder(self) -> Path:
        """The first workspace folder, or else the one that the server was started in."""

    def notify(self, method: Method[P, Any], params: P) -> None:
        """Never waits, and does nothing once the client has gone."""

    def notify_json(self, method: Method[Any, Any], params: str) -> None:
        """The same, for params that are JSON text already."""

    async def drained(self) -> None:
        """Returns when the client has read nearly all that was sent."""

    async def request(self, method: Method[P, R], params: P) -> R:
        """Raises `OarError` when the client refuses, answers badly or has gone."""

    def warn(self, message: str) -> None: ...

    def document(self, path: Path) -> str | None:
        """The text of a file that is open in the editor."""
