"""The SDK engine: a headless runtime that sessions share."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from anyio.abc import Process, TaskGroup
from attrs import define, field

from oar_ls.providers.base import Config
from oar_ls.providers.copilot.locate import cli_environment, lightest, stamp
from oar_ls.providers.copilot.rows import CLI
from oar_ls.providers.lifetime import session_tasks
from oar_ls.providers.process import Tail, spawn
from oar_ls.providers.programs import not_found
from oar_ls.providers.updates import Activity, AgentError, Update

if TYPE_CHECKING:
    from oar_ls.providers.copilot.sdk import Connection

log = logging.getLogger(__name__)

_SDK = "oar_ls.providers.copilot.sdk"
_START_LIMIT = 60
_KEPT_UNUSED = 15
"""Seconds."""


@define
class _Shared:
    stamp: str
    connection: "Connection | None" = None
    error: AgentError | None = None
    users: int = 0
    started: anyio.Event = field(factory=anyio.Event)
    ended: anyio.Event = field(factory=anyio.Event)
    life: anyio.CancelScope = field(factory=anyio.CancelScope)


class Runtimes:
    """New sessions share the newest runtime. An older one goes on until its last session has closed."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = arguments
        self._newest: _Shared | None = None
        self._group: TaskGroup | None = None
        self._serving = asyncio.Event()

    async def serve(self) -> None:
        async with anyio.create_task_group() as self._group:
            self._serving.set()
            await anyio.sleep_forever()

    def retire(self) -> None:
        """New sessions get a new runtime."""
        if self._newest and not self._newest.users:
            self._newest.life.cancel()
        self._newest = None

    @asynccontextmanager
    async def shared(self, config: Config, emit: Callable[[Update], None]) -> AsyncIterator["Connection"]:
        """Raises `AgentError` out of the block if the runtime dies."""
        program = config.program or await _download(emit)
        try:
            key = f"{stamp(program)} {config.base_url}"
        except OSError as error:
            raise AgentError("programMissing", f"The Copilot CLI is not at {program}.") from error
        await self._serving.wait()
        assert self._group
        shared = self._newest
        if not shared or shared.stamp != key or shared.life.cancel_called or shared.ended.is_set():
            self.retire()
            shared = self._newest = _Shared(key)
            self._group.start_soon(self._keep, shared, program, config)
        shared.users += 1
        shared.life.deadline = float("inf")
        try:
            await shared.started.wait()
            if not shared.connection:
                raise shared.error or AgentError("crashed", "The Copilot runtime did not start.")
            async with session_tasks() as tasks:
                tasks.start_soon(_watch, shared)
                yield shared.connection
        finally:
            shared.users -= 1
            if not shared.users:
                shared.life.deadline = anyio.current_time() + (_KEPT_UNUSED if shared is self._newest else 0)

    @asynccontextmanager
    async def private(
        self, program: Path, config: Config, on_close: Callable[[], None] = lambda: None
    ) -> AsyncIterator["Connection"]:
        """A runtime for the length of the block. A new one has nothing cached about the account."""
        loop, said = asyncio.get_running_loop(), Tail()
        async with AsyncExitStack() as stack:
            try:
                chosen = await lightest(program, config) if config.program else program
                argv = [str(chosen), "--headless", "--no-auto-update", "--stdio", *self._arguments]
                child = spawn(argv, env=cli_environment(config), cwd=Path.home())
                process = await stack.enter_async_context(child)
            except OSError as error:
                raise AgentError("programMissing", f"{program} could not be run: {error}") from error
            sdk = await anyio.to_thread.run_sync(importlib.import_module, _SDK, abandon_on_cancel=True)
            connection: Connection = sdk.Connection(chosen, process)
            complaints = loop.create_task(said.follow(process.stderr))
            reading = loop.create_task(connection.read())
            reading.add_done_callback(lambda _: on_close())
            stack.callback(complaints.cancel)
            stack.callback(reading.cancel)
            stack.push_async_callback(_let_save, process)
            try:
                await asyncio.wait_for(connection.start(), _START_LIMIT)
            except Exception as error:
                await asyncio.wait([complaints], timeout=1)
                raise AgentError(
                    "programMissing", f"{program} did not start: {said.text or error}"
                ) from error
            try:
                yield connection
            finally:
                if said.text:
                    log.info("Copilot: %s", said.text)

    async def _keep(self, shared: _Shared, program: Path, config: Config) -> None:
        try:
            with shared.life:
                async with self.private(program, config, shared.ended.set) as shared.connection:
                    shared.started.set()
                    await shared.ended.wait()
        except AgentError as error:
            shared.error = error
        except Exception:
            log.exception("The Copilot runtime failed")
        finally:
            shared.started.set()
            shared.ended.set()


async def _let_save(process: Process) -> None:
    """At the end of its input the runtime saves its sessions and exits."""
    assert process.stdin
    with anyio.move_on_after(1, shield=True):
        await process.stdin.aclose()
        await process.wait()


async def _watch(shared: _Shared) -> None:
    await shared.ended.wait()
    raise AgentError("crashed", "The Copilot runtime has stopped.")


async def _download(emit: Callable[[Update], None]) -> Path:
    def fetch() -> Path:
        return Path(importlib.import_module(_SDK).download())

    emit(Activity("Fetching the Copilot runtime, as the Copilot CLI is not installed"))
    try:
        return await anyio.to_thread.run_sync(fetch, abandon_on_cancel=True)
    except (RuntimeError, OSError) as error:
        log.warning("Could not download the Copilot runtime: %s", error)
        message = f"{not_found(CLI)} The SDK's own runtime could not be downloaded either."
        raise AgentError("programMissing", message) from error
