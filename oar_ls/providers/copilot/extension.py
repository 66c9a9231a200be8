"""The Extension engine: the full CLI in a terminal of ours, with an extension that relays its session."""

import asyncio
import itertools
import json
import logging
import math
import re
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import anyio
from anyio.abc import ByteStream, TaskGroup
from anyio.streams.buffered import BufferedByteReceiveStream

from oar_ls.providers.base import Json, SessionSpec
from oar_ls.providers.copilot.link import UNUSED_EVENTS, Listener, Refusal
from oar_ls.providers.copilot.locate import copilot_home
from oar_ls.providers.process import Terminal, spawn_in_terminal
from oar_ls.providers.updates import AgentError

log = logging.getLogger(__name__)

_PLUGIN = Path(__file__).with_name("plugin")
_START_LIMIT = 60
_ATTEMPTS = 3
_OURS = "plugin:oar-ls:oar"
_STALL_SECONDS = 2
_LINE_LIMIT = 1 << 28
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]|\x1b\][^\x07\x1b]*")
_DIALOG = re.compile(
    r'(Do you trust the files|Session in use|Extension "([^"]*)" wants).{0,1000}?1\. (?:Yes|Resume)'
)
"""What holds up the start. A "Yes" lasts for this run only, and a session in use is one that we just lost."""


class _WrongDialogError(AgentError):
    """A key goes to whichever dialog is on top when the CLI reads it, which may not be the one that we saw."""


class ExtensionLink:
    def __init__(self, stream: ByteStream, session_id: str) -> None:
        self.session_id = session_id
        self.workspace: Path | None = None
        self._stream = stream
        self._writing = anyio.Lock(fast_acquire=True)
        self._ids = itertools.count()
        self._pending: dict[int, asyncio.Future[Json]] = {}
        self._is_closed = False

    async def call(self, method: str, /, **params: Any) -> Json:
        return await self._request(f"session.{method}", {"sessionId": self.session_id, **params})

    async def join(self, spec: SessionSpec) -> None:
        tools = [
            {"name": tool.name, "description": tool.description, "parameters": dict(tool.schema)}
            | {"skipPermission": True, "defer": "never"}
            for tool in spec.tools
        ]
        config: dict[str, Any] = {"streaming": True, "tools": tools, "ignoredEvents": list(UNUSED_EVENTS)}
        if spec.instructions:
            config["systemMessage"] = {"mode": "append", "content": spec.instructions}
        if workspace := (await self._request("join", config)).get("workspacePath"):
            self.workspace = Path(workspace)

    async def loaded(self, declined: set[str]) -> set[str]:
        """The extensions that run. Waits for them all, as no message is taken while one's dialog is open."""
        running: set[str] = set()
        with suppress(Refusal), anyio.CancelScope() as patience:
            while True:
                listed = (await self.call("extensions.list")).get("extensions", ())
                running = {each["id"] for each in listed if each.get("status") == "running"}
                if not (starting := {each["id"] for each in listed if each.get("status") == "starting"}):
                    break
                # One that carries on after being declined counts as starting for ever.
                soon = min(patience.deadline, anyio.current_time() + _STALL_SECONDS)
                patience.deadline = soon if starting <= declined else math.inf
                await anyio.sleep(0.05)
        return running

    async def read(self, listener: Listener, group: TaskGroup) -> None:
        lines = BufferedByteReceiveStream(self._stream)
        try:
            with suppress(anyio.IncompleteRead, anyio.BrokenResourceError):
                while True:
                    message = json.loads(await lines.receive_until(b"\n", _LINE_LIMIT))
                    if "event" in message:
                        listener.on_event(message["event"])
                    elif "hook" in message:
                        group.start_soon(self._answer, listener, message)
                    elif (future := self._pending.get(message["id"])) and not future.done():
                        future.set_result(message)
        finally:
            self._is_closed = True
        # Without the extension nothing gates the CLI, so it must not go on.
        raise AgentError("crashed", "The Copilot CLI has stopped.")

    async def _answer(self, listener: Listener, message: Json) -> None:
        await self._write({"id": message["id"], "verdict": await listener.before_tool(message["hook"])})

    async def _request(self, method: str, params: Json) -> Json:
        number = next(self._ids)
        future = self._pending[number] = asyncio.get_running_loop().create_future()
        try:
            await self._write({"id": number, "method": method, "params": params})
            answer = await future
        finally:
            del self._pending[number]
        if "error" in answer:
            raise Refusal(answer["error"].rpartition("failed with message: ")[2])
        return answer.get("result") or {}

    async def _write(self, message: Json) -> None:
        if not self._is_closed:
            async with self._writing:
                with suppress(anyio.BrokenResourceError):
                    return await self._stream.send(json.dumps(message).encode() + b"\n")
        raise AgentError("crashed", "The Copilot CLI has stopped.")


class _Screen:
    """Drains the terminal, and answers the dialogs that come before all extensions have loaded."""

    def __init__(self) -> None:
        self.is_starting = True
        self.text = ""
        self.strangers: set[str] = set()
        """The other extensions that have asked for elevated permissions."""
        self._raw = b""

    async def watch(self, terminal: Terminal) -> None:
        with suppress(anyio.EndOfStream):
            while True:
                with anyio.move_on_after(_STALL_SECONDS if self.is_starting else None) as stalled:
                    self._show(await terminal.receive())
                if stalled.cancelled_caught and self.is_starting:
                    # A dialog that is drawn over another comes as the few cells in which they differ.
                    self._raw = b""
                    terminal.redraw()
                elif self.is_starting and _DIALOG.search(self.text):
                    await self._answer(terminal)
        last_words = f" It said: {self.text[-300:]}" if self.is_starting and self.text else ""
        raise AgentError("crashed", f"The Copilot CLI has stopped.{last_words}")

    def _show(self, data: bytes) -> None:
        if self.is_starting:
            self._raw = (self._raw + data)[-64_000:]
            self.text = " ".join(_ESCAPES.sub(b" ", self._raw).decode(errors="ignore").split())

    async def _answer(self, terminal: Terminal) -> None:
        """Waits first: a dialog is drawn a little before it listens, and another may be drawn over it."""
        dialogs = _DIALOG.findall(self.text)
        with anyio.move_on_after(0.3):
            while True:
                self._show(await terminal.receive())
        askers = [extension for _, extension in dialogs + _DIALOG.findall(self.text)]
        self.strangers |= set(askers) - {"", _OURS}
        self._raw = b""
        await terminal.send(b"\x1b" if askers[-1] in self.strangers else b"\r")


@asynccontextmanager
async def connect(
    spec: SessionSpec, env: Mapping[str, str], listener: Listener
) -> AsyncIterator[ExtensionLink]:
    async with AsyncExitStack() as stack:
        for attempt in itertools.count(1):
            try:
                link = await stack.enter_async_context(_start(spec, env, listener))
                break
            except* _WrongDialogError:
                if attempt == _ATTEMPTS:
                    raise
        yield link


@asynccontextmanager
async def _start(
    spec: SessionSpec, env: Mapping[str, str], listener: Listener
) -> AsyncIterator[ExtensionLink]:
    program = _require(spec)
    session_id = spec.resume or str(uuid4())
    argv = [str(program), "--no-auto-update", "--disable-client-telemetry", "--no-remote-export"]
    argv += ["--plugin-dir", str(_PLUGIN), "--session-id", session_id]
    screen = _Screen()
    async with AsyncExitStack() as session:
        # The socket is in a folder that only the user can enter. It admits one connection, and is gone before
        # the agent can run anything. A socket's path must be short, which TMPDIR may not be.
        with TemporaryDirectory(prefix="oar-", dir="/tmp") as folder:
            path = f"{folder}/socket"
            # `--experimental` would do as well as this flag, but the CLI saves that in the user's settings.
            env = {**env, "OAR_COPILOT_SOCKET": path, "COPILOT_CLI_ENABLED_FEATURE_FLAGS": "EXTENSIONS"}
            door = await session.enter_async_context(await anyio.create_unix_listener(path))
            try:
                terminal = await session.enter_async_context(
                    spawn_in_terminal(argv, env=env, cwd=spec.folder)
                )
            except OSError as error:
                raise AgentError("programMissing", f"{program} could not be run: {error}") from error
            streams = await session.enter_async_context(AsyncExitStack())  # closed after their readers
            group = await session.enter_async_context(anyio.create_task_group())
            session.callback(group.cancel_scope.cancel)
            group.start_soon(screen.watch, terminal)
            with anyio.move_on_after(_START_LIMIT) as limit:
                stream = await door.accept()
                streams.push_async_callback(anyio.aclose_forcefully, stream)
                link = ExtensionLink(stream, session_id)
                group.start_soon(link.read, listener, group)
                try:
                    await link.join(spec)
                except Refusal as refusal:
                    problem = f"The Copilot CLI refused our extension: {refusal}"
                    raise _WrongDialogError("other", problem) from refusal
                if let_in := await link.loaded(screen.strangers) & screen.strangers:
                    raise _WrongDialogError(
                        "other", f"The Copilot CLI gave elevated permissions to {min(let_in)}."
                    )
            if limit.cancelled_caught:
                log.warning("The Copilot CLI's screen: %s", screen.text[-2000:])
                raise AgentError("other", "The Copilot CLI did not load our extension. Try the SDK engine.")
        screen.is_starting = False
        yield link


def _require(spec: SessionSpec) -> Path:
    if sys.platform == "win32":
        raise AgentError("notConfigured", "The Extension engine does not run on Windows. Use the SDK engine.")
    if not spec.trusted:
        raise AgentError(
            "untrusted",
            "The Extension engine loads the folder's own hooks and settings, so it needs a trusted folder.",
        )
    if not spec.config.program:
        raise AgentError("programMissing", "The Extension engine needs the GitHub Copilot CLI.")
    # Given an id that it does not know, the CLI starts afresh without a word.
    if spec.resume and not (copilot_home() / "session-state" / spec.resume / "events.jsonl").exists():
        raise AgentError("sessionLost", "The Copilot CLI no longer has this session.")
    return spec.config.program
