"""The Agent SDK's control protocol: lines of JSON on Claude Code's standard streams.

The SDK's Python client is not used for this. It drops the frames that say when a message was taken, cannot
filter the program's environment, and takes a second to import.
"""

import asyncio
import itertools
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from anyio.abc import Process, TaskGroup
from anyio.streams.buffered import BufferedByteReceiveStream

from oar_ls.providers.base import Json
from oar_ls.providers.claude.failures import exit_failure
from oar_ls.providers.process import Tail
from oar_ls.providers.updates import AgentError

log = logging.getLogger(__name__)


LINE_LIMIT = 128 * 2**20


class RefusedError(Exception):
    """Claude Code answered a request with an error."""


class Wire:
    def __init__(self, process: Process, tasks: TaskGroup) -> None:
        self.tasks = tasks
        self._process = process
        self._numbers = itertools.count()
        self._asked: dict[str, asyncio.Future[Json]] = {}
        self._answering: dict[str, anyio.CancelScope] = {}
        self._stderr = Tail()

    def listen(self, take: Callable[[Json], None], answer: Callable[[Json], Awaitable[Json]]) -> None:
        """Passes on frames and requests. When the program ends, the task group fails with `AgentError`."""
        self._take, self._answer = take, answer
        self.tasks.start_soon(self._read)

    async def send(self, frame: Json) -> None:
        assert self._process.stdin
        # The reader reports a program that has gone, with the reason.
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, ConnectionError):
            await self._process.stdin.send(json.dumps(frame).encode() + b"\n")

    async def ask(self, subtype: str, **fields: object) -> Json:
        """Call it only from within `tasks`, so that the program's end cancels it."""
        key = str(next(self._numbers))
        future = self._asked[key] = asyncio.get_running_loop().create_future()
        try:
            await self.send(
                {"type": "control_request", "request_id": key, "request": {"subtype": subtype, **fields}}
            )
            response = await future
        finally:
            del self._asked[key]
        if response.get("subtype") == "error":
            raise RefusedError(response.get("error") or f"Claude Code refused {subtype}")
        return response.get("response") or {}

    async def _read(self) -> None:
        assert self._process.stdout
        async with anyio.create_task_group() as draining:
            draining.start_soon(self._stderr.follow, self._process.stderr)
            lines = BufferedByteReceiveStream(self._process.stdout)
            try:
                with suppress(anyio.IncompleteRead):
                    while True:
                        self._route(await lines.receive_until(b"\n", LINE_LIMIT))
            except anyio.DelimiterNotFound:
                problem = f"Claude Code sent a message of over {LINE_LIMIT >> 20} MB."
                raise AgentError("crashed", problem) from None
            draining.cancel_scope.deadline = anyio.current_time() + 1
            await self._process.wait()
        raise exit_failure(self._process.returncode, self._stderr.text)

    def _route(self, line: bytes) -> None:
        try:
            frame = json.loads(line.decode(errors="replace"))
            match frame["type"]:
                case "control_response":
                    if future := self._asked.get(frame["response"]["request_id"]):
                        future.set_result(frame["response"])
                case "control_request":
                    scope = self._answering[frame["request_id"]] = anyio.CancelScope()
                    self.tasks.start_soon(self._respond, frame["request_id"], frame["request"], scope)
                case "control_cancel_request":
                    if withdrawn := self._answering.get(frame["request_id"]):
                        withdrawn.cancel()
                case _:
                    self._take(frame)
        except (ValueError, LookupError, TypeError, AttributeError, asyncio.InvalidStateError):
            log.warning(
                "Skipped %d bytes from Claude Code that were not understood", len(line), exc_info=True
            )

    async def _respond(self, key: str, request: Json, scope: anyio.CancelScope) -> None:
        with scope:
            try:
                response = {"subtype": "success", "response": await self._answer(request)}
            except Exception as error:
                log.warning("Could not answer Claude Code's %s", request.get("subtype"), exc_info=True)
                response = {"subtype": "error", "error": str(error)}
            await self.send({"type": "control_response", "response": {"request_id": key, **response}})
        del self._answering[key]
