"""The terminal's end of the protocol."""

import itertools
import json
import os
import queue
import subprocess
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from oar_ls.cli.terminal import tell
from oar_ls.protocol import convert, methods
from oar_ls.protocol.errors import REQUEST_FAILED, ErrorData, OarError
from oar_ls.protocol.methods import Method
from oar_ls.server import frames

P = TypeVar("P")
R = TypeVar("R")
_EXIT_SECONDS = 15


class Connection:
    """Its server stops its work and exits when the connection closes."""

    def __init__(self, server: "subprocess.Popen[bytes]", folder: Path) -> None:
        assert server.stdin
        assert server.stdout
        self.events: deque[dict[str, Any]] = deque()
        """The params of each `oar/event` that has come and not been taken."""
        self._server = server
        self._pipe = server.stdin
        self._folder = folder
        self._ids = itertools.count(1)
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._responses: dict[int, dict[str, Any]] = {}
        threading.Thread(target=self._read, args=(server.stdout.fileno(),), daemon=True).start()

    def __enter__(self) -> Self:
        options = {"linger": False}
        params = {"rootUri": self._folder.as_uri(), "capabilities": {}, "initializationOptions": options}
        self._call("initialize", params)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._server.wait(_EXIT_SECONDS)

    def request(self, method: Method[P, R], params: P) -> R:
        return convert.structure(self._call(method.name, convert.unstructure(params)), method.result)

    def receive(self, timeout: float | None = None) -> bool:
        """Takes in one message, and says whether one came in time."""
        try:
            message = self._messages.get(timeout=timeout)
        except queue.Empty:
            return False
        if message is None:
            self._messages.put(None)
            raise OarError("unreachable", "The server has exited. What was sent is kept in the history.")
        match message.get("method"):
            case None:
                self._responses[message["id"]] = message
            case methods.EVENT.name:
                self.events.append(message["params"])
            case "window/showMessage":
                tell(message["params"]["message"])
        return True

    def _call(self, method: str, params: object) -> Any:
        number = next(self._ids)
        with suppress(BrokenPipeError):  # `receive` reports it.
            self._pipe.write(
                frames.encode({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
            )
            self._pipe.flush()
        while number not in self._responses:
            self.receive()
        response = self._responses.pop(number)
        if not (error := response.get("error")):
            return response["result"]
        if error["code"] != REQUEST_FAILED:
            raise OarError("invalid", error["message"])
        data = convert.structure(error["data"], ErrorData)
        raise OarError(data.code, error["message"], data.actions)

    def _read(self, source: int) -> None:
        try:
            for body in frames.FrameReader(lambda: os.read(source, 256 * 1024), limit=2**40):
                if isinstance(body, bytes):
                    self._messages.put(json.loads(body))
        finally:
            self._messages.put(None)
