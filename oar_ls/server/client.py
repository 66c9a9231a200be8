"""The core's view of the client at the other end of the pipes."""

import asyncio
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from oar_ls.protocol import convert
from oar_ls.protocol.editor import InitializationOptions
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.methods import Method
from oar_ls.server import frames
from oar_ls.server.dispatch import Dispatcher
from oar_ls.server.documents import Documents
from oar_ls.server.handshake import InitializeParams

P = TypeVar("P")
R = TypeVar("R")


class StdioClient:
    def __init__(self, dispatcher: Dispatcher, params: InitializeParams) -> None:
        self.options = params.initialization_options or InitializationOptions()
        self.folder = params.folder()
        self.documents = Documents(None)
        self._dispatcher = dispatcher
        self._present = True
        self._held: list[bytes] | None = []

    def greet(self) -> None:
        """Sends what had to wait for the answer to `initialize`."""
        held, self._held = self._held or [], None
        for frame in held:
            self._send(frame)

    def leave(self) -> None:
        self._present = False
        self._dispatcher.abandon_requests()

    def notify(self, method: Method[P, Any], params: P) -> None:
        self.notify_json(method, convert.dumps(params))

    def notify_json(self, method: Method[Any, Any], params: str) -> None:
        self._send(frames.frame(f'{{"jsonrpc":"2.0","method":"{method.name}","params":{params}}}'))

    def warn(self, message: str) -> None:
        params = {"type": types.MessageType.Warning, "message": self._dispatcher.log.redact(message)}
        self._send(frames.encode({"jsonrpc": "2.0", "method": types.WINDOW_SHOW_MESSAGE, "params": params}))

    async def drained(self) -> None:
        await self._dispatcher.transport.drained()

    async def request(self, method: Method[P, R], params: P) -> R:
        if not self._present:
            raise OarError("unreachable", "The editor has closed.")
        asked = self._dispatcher.send_request(method.name, convert.unstructure(params))
        try:
            result = await asyncio.wrap_future(asked)
        except JsonRpcException as error:
            raise OarError("unreachable", error.message) from None
        return convert.structure({} if result is None else result, method.result)

    def document(self, path: Path) -> str | None:
        return self.documents.text(path) if self._present else None

    def _send(self, frame: bytes) -> None:
        if self._held is None:
            self._dispatcher.transport.send(frame)
        else:
            self._held.append(frame)
