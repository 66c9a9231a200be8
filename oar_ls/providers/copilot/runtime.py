"""The SDK engine: a headless runtime that sessions share."""

import asyncio
import importlib
import logging
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
from anyio.abc import ByteReceiveStream, TaskGroup
from attrs import define, field

from oar_ls.providers.base import Config
from oar_ls.providers.copilot.locate import lightest, stamp
from oar_ls.providers.copilot.rows import CLI
from oar_ls.providers.process import environment, spawn
from oar_ls.providers.programs import not_found
from oar_ls.providers.updates import Activity, AgentError, Update

if TYPE_CHECKING:
    from oar_ls.providers.copilot.sdk import Connection

log = logging.getLogger(__name__)

_SDK = "oar_ls.providers.copilot.sdk"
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
            key = stamp(program)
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
            async with anyio.create_task_group() as group:
                group.start_soon(_watch, shared)
                yield shared.connection
                group.cancel_scope.cancel()
        finally:
            shared.users -= 1
            if not shared.users:
                shared.life.deadline = anyio.current_time() + (_KEPT_UNUSED if shared is self._newest else 0)

    @asynccontextmanager
    async def private(
        self, program: Path, config: Config, on_close: Callable[[], None] = lambda: None
    ) -> AsyncIterator["Connection"]:
        """A runtime for the length of the block. A new one has nothing cached about the account."""
        sdk = await anyio.to_thread.run_sync(importlib.import_module, _SDK, abandon_on_cancel=True)
        loop = asyncio.get_running_loop()

        def closed() -> None:
            with suppress(RuntimeError):  # the loop has ended
                loop.call_soon_threadsafe(on_close)

        (their_input, writing), (reading, their_output) = os.pipe(), os.pipe()
        ours = os.fdopen(writing, "wb"), os.fdopen(reading, "rb", 1 << 16)
        theirs = os.fdopen(their_input, "rb", 0), os.fdopen(their_output, "wb", 0)
        said = bytearray()
        try:
            chosen = await lightest(program, config) if config.program else program
            argv = [str(chosen), "--headless", "--no-auto-update", "--stdio", *self._arguments]
            env = environment(*CLI.variables)
            async with spawn(argv, env=env, cwd=Path.home(), stdin=theirs[0], stdout=theirs[1]) as process:
                for pipe in theirs:
                    pipe.close()
                assert process.stderr
                complaints = loop.create_task(_collect(process.stderr, said))
                connection: Connection = sdk.Connection(chosen, *ours, closed)
                relay = loop.create_task(connection.relay_events())
                try:
                    try:
                        await asyncio.wait_for(connection.start(), 60)
                    except Exception as error:
                        await asyncio.wait([complaints], timeout=1)
                        why = said.decode(errors="replace").strip() or error
                        raise AgentError("programMissing", f"{program} did not start: {why}") from error
                    yield connection
                finally:
                    with anyio.move_on_after(1, shield=True), suppress(OSError):
                        # At the end of its input it saves its sessions and exits. A write may be in the way.
                        await anyio.to_thread.run_sync(ours[0].close, abandon_on_cancel=True)
                        await process.wait()
                    complaints.cancel()
                    relay.cancel()
        except OSError as error:
            raise AgentError("programMissing", f"{program} could not be run: {error}") from error
        finally:
            for pipe in theirs:
                pipe.close()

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


async def _watch(shared: _Shared) -> None:
    await shared.ended.wait()
    raise AgentError("crashed", "The Copilot runtime has stopped.")


async def _collect(stderr: ByteReceiveStream, tail: bytearray) -> None:
    with suppress(anyio.ClosedResourceError):
        async for chunk in stderr:
            log.info("Copilot: %s", chunk.decode(errors="replace").rstrip())
            tail[:] = (tail + chunk)[-500:]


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
