"""An agent's process, and the JSON-RPC connection to it."""

import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import anyio
from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection
from anyio.abc import Process, TaskGroup
from anyio.streams.buffered import BufferedByteReceiveStream

from oar_ls import __version__
from oar_ls.providers.base import Json
from oar_ls.providers.lifetime import session_tasks
from oar_ls.providers.process import Tail, spawn
from oar_ls.providers.updates import AgentError

log = logging.getLogger(__name__)

MESSAGE_LIMIT = 64 * 2**20

Handler = Callable[[str, Any, bool], Awaitable[Any]]


class Link:
    def __init__(self, name: str, process: Process, tasks: TaskGroup, handler: Handler) -> None:
        self.tasks = tasks
        self._pipes = _Pipes(name, process)
        self._connection = Connection(handler, self._pipes)
        tasks.start_soon(self._pipes.watch)

    async def initialize(self, capabilities: Json) -> Json:
        client = {"name": "oar-ls", "version": __version__}
        return await self.request(
            "initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities=capabilities, clientInfo=client
        )

    async def request(self, method: str, /, **params: object) -> Json:
        """Raises `RequestError` for a refusal, and `AgentError` when the agent has gone."""
        try:
            return await self._connection.send_request(method, params) or {}
        except ConnectionError:
            await self._pipes.fail()

    async def offer(self, method: str, /, **params: object) -> Json | None:
        """A request that the agent need not support."""
        try:
            return await self.request(method, **params)
        except RequestError as error:
            log.info("%s was refused: %s", method, error)
            return None

    async def notify(self, method: str, /, **params: object) -> None:
        with suppress(ConnectionError):
            await self._connection.send_notification(method, params)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._connection.close()


@asynccontextmanager
async def connect(
    name: str,
    argv: Sequence[str],
    env: Mapping[str, str],
    folder: Path,
    handler: Handler,
    fails_open: Callable[[], bool] | None = None,
) -> AsyncIterator[Link]:
    """Runs an agent for the length of the block, and raises `AgentError` out of it when the agent dies."""
    async with AsyncExitStack() as stack:
        try:
            process = await stack.enter_async_context(spawn(argv, env=env, cwd=folder, fails_open=fails_open))
        except OSError as error:
            raise AgentError("programMissing", f"{name} could not be started: {error}") from error
        link = Link(name, process, await stack.enter_async_context(session_tasks()), handler)
        stack.push_async_callback(link.close)
        yield link


class _Pipes:
    """A message per line. The library's own transport needs a process that it started, and has no size limit."""

    def __init__(self, name: str, process: Process) -> None:
        assert process.stdin
        assert process.stdout
        self._name = name
        self._process = process
        self._stdin = process.stdin
        self._stdout = BufferedByteReceiveStream(process.stdout)
        self._writing = anyio.Lock(fast_acquire=True)
        self._ended = anyio.Event()
        self._stderr = Tail()
        self._problem = "stopped unexpectedly."

    async def send(self, message: dict[str, Any]) -> None:
        try:
            async with self._writing:
                await self._stdin.send(json.dumps(message).encode() + b"\n")
        except (anyio.BrokenResourceError, anyio.ClosedResourceError) as error:
            raise ConnectionError from error

    async def receive(self) -> dict[str, Any] | None:
        while True:
            try:
                line = await self._stdout.receive_until(b"\n", MESSAGE_LIMIT)
            except anyio.DelimiterNotFound:
                self._problem = f"sent a message of more than {MESSAGE_LIMIT >> 20} MB, and was stopped."
                break
            except (anyio.IncompleteRead, anyio.ClosedResourceError):
                break
            with suppress(ValueError):
                if isinstance(message := json.loads(line), dict):
                    return message
            log.info("%s wrote a line that is no message: %r", self._name, line[:200])
        self._ended.set()
        return None

    async def close(self) -> None:
        """Leaves the input open, since an agent may take the loss of its client for consent to a waiting call."""

    async def watch(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._stderr.follow, self._process.stderr)
            tasks.start_soon(self._wait)
            await self._ended.wait()
            await anyio.sleep(0.05)
            tasks.cancel_scope.cancel()
        raise self._error()

    async def fail(self) -> NoReturn:
        await anyio.sleep(0.05)
        raise self._error()

    def _error(self) -> AgentError:
        last_lines = self._stderr.text.splitlines()[-3:]
        return AgentError("crashed", "\n".join([f"{self._name} {self._problem}", *last_lines]))

    async def _wait(self) -> None:
        await self._process.wait()
        self._ended.set()
