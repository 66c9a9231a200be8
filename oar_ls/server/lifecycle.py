"""A server's life: the handshake, serving, and what is left to do when the client has gone."""

import gc
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import cast

import anyio
import cattrs
from anyio.abc import TaskStatus
from lsprotocol import types
from pygls.lsp.server import LanguageServer

import oar_ls
from oar_ls.core.app import App, open_app
from oar_ls.protocol import convert
from oar_ls.protocol.errors import OarError
from oar_ls.server import features, handshake
from oar_ls.server.client import StdioClient
from oar_ls.server.dispatch import Dispatcher
from oar_ls.server.logs import Log
from oar_ls.server.transport import Transport
from oar_ls.store.paths import Paths

_LAST_REQUESTS_SECONDS = 5
"""How long requests that were under way when the client left may still take."""


async def serve(source: int, sink: int, paths: Paths, log: Log) -> int:
    return await Server(Transport(source, sink), paths, log).run()


class Server:
    def __init__(self, transport: Transport, paths: Paths, log: Log) -> None:
        self._transport = transport
        self._paths = paths
        self._log = log
        self._signalled = anyio.Event()
        self._lsp = LanguageServer(
            "oar-ls", oar_ls.__version__, protocol_cls=Dispatcher, converter_factory=cattrs.BaseConverter
        )
        self._dispatcher = cast(Dispatcher, self._lsp.protocol)
        self._dispatcher.transport = transport
        self._dispatcher.log = log

    async def run(self) -> int:
        async with anyio.create_task_group() as root:
            if sys.platform != "win32":
                await root.start(self._watch_signals)
            async with AsyncExitStack() as stack:
                if opened := await self._initialize(stack):
                    await self._serve(*opened)
            await self._transport.close()
            root.cancel_scope.cancel()
        return self._dispatcher.exit_code

    async def _watch_signals(self, task_status: TaskStatus[None]) -> None:
        # SIGHUP is caught rather than ignored, as children would inherit the ignoring.
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            task_status.started()
            async for number in signals:
                if number != signal.SIGHUP:
                    self._signalled.set()
                    self._transport.stop_receiving()

    async def _initialize(self, stack: AsyncExitStack) -> tuple[App, StdioClient] | None:
        dispatcher = self._dispatcher
        async for frame in self._transport:
            if not (call := dispatcher.accept(frame)) or call.id is None:
                continue
            if call.method != types.INITIALIZE:
                dispatcher.refuse(call.id, types.ErrorCodes.ServerNotInitialized, "Send `initialize` first.")
                continue
            try:
                params = convert.structure(call.params, handshake.InitializeParams)
            except OarError as error:
                dispatcher.refuse(call.id, types.ErrorCodes.InvalidParams, error.message)
                continue
            try:
                client = StdioClient(dispatcher, params)
                app = await stack.enter_async_context(open_app(self._paths, client))
            except Exception as error:
                dispatcher.fail(call.id, error)
                continue
            self._log.redact = app.accounts.redact
            features.register(self._lsp, app)
            dispatcher.initialize(call.id, handshake.result(self._paths), client.documents)
            client.greet()
            return app, client
        return None

    async def _serve(self, app: App, client: StdioClient) -> None:
        gc.freeze()
        gc.enable()
        async with anyio.create_task_group() as self._dispatcher.handlers:
            async for frame in self._transport:
                if call := self._dispatcher.accept(frame):
                    self._dispatcher.dispatch(call)
            client.leave()
            self._dispatcher.handlers.cancel_scope.deadline = anyio.current_time() + _LAST_REQUESTS_SECONDS
        await self._transport.close()
        await self._until_signalled(app.linger)
        if self._signalled.is_set():
            await app.stop_work()

    async def _until_signalled(self, work: Callable[[], Awaitable[None]]) -> None:
        if self._signalled.is_set():
            return
        async with anyio.create_task_group() as group:

            async def watch() -> None:
                await self._signalled.wait()
                group.cancel_scope.cancel()

            group.start_soon(watch)
            await work()
            group.cancel_scope.cancel()
