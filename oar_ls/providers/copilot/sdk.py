"""The SDK engine's use of `github-copilot-sdk`. Slow to import, and the only module that does.

The SDK is pinned exactly, as `Connection` reaches under its surface for two things. It takes the pipes of a
process that we started, so that the runtime and its shells end with us. And it hands events on as they came,
since the SDK's classes cost more than all else on a chunk's path, and reject what a newer CLI adds.
"""

import asyncio
import json
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, NoReturn
from uuid import uuid4

from copilot import CopilotClient, CopilotSession, RuntimeConnection, Tool
from copilot._cli_download import ensure_runtime_wrapper
from copilot._jsonrpc import JsonRpcError, ProcessExitedError

from oar_ls.providers.base import Json, SessionSpec
from oar_ls.providers.copilot.link import UNUSED_EVENTS, Listener, Refusal
from oar_ls.providers.updates import AgentError

log = logging.getLogger(__name__)

_HEADER = b"Content-Length:"


def download() -> Path:
    """Blocks, unless the SDK's own runtime is already in its cache."""
    return Path(ensure_runtime_wrapper())


class _Frames:
    """The runtime's output without stray lines, at the first of which the SDK would stop reading."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._is_in_header = False
        self.read = stream.read

    def readline(self) -> bytes:
        if self._is_in_header:
            self._is_in_header = False
            return self._stream.readline()
        for line in self._stream:
            if (start := line.find(_HEADER)) >= 0:
                self._is_in_header = True
                return line[start:]
            log.warning("Skipped a stray line from the Copilot runtime: %.200r", line)
        self._stream.close()
        return b""


class Connection(CopilotClient):
    def __init__(
        self, program: Path, stdin: IO[bytes], stdout: IO[bytes], on_close: Callable[[], None]
    ) -> None:
        """`on_close` is called from another thread."""
        super().__init__(connection=RuntimeConnection.for_stdio(path=str(program)))
        self._pipes = SimpleNamespace(stdin=stdin, stdout=_Frames(stdout), stderr=None)
        self._on_close = on_close
        self._listeners: dict[str, Listener] = {}
        self._events: deque[Json] = deque()
        self._arrived = asyncio.Event()
        self._is_woken = False

    async def relay_events(self) -> None:
        while await self._arrived.wait():
            self._arrived.clear()
            self._is_woken = False
            for _ in range(len(self._events)):
                params = self._events.popleft()
                if listener := self._listeners.get(params["sessionId"]):
                    listener.on_event(params["event"])

    async def call(self, method: str, /, **params: Any) -> Json:
        assert self._client
        try:
            return await self._client.request(method, params) or {}
        except JsonRpcError as error:
            raise Refusal(error.message.rpartition("failed with message: ")[2]) from error
        except ProcessExitedError as error:
            raise AgentError("crashed", "The Copilot runtime has stopped.") from error

    async def attach(
        self, spec: SessionSpec, listener: Listener, model: str, provider: Json | None
    ) -> "SdkLink":
        session_id = spec.resume or str(uuid4())
        options: dict[str, Any] = _options(spec, listener)
        options |= {"model": model, "provider": provider}
        self._listeners[session_id] = listener
        try:
            if spec.resume:
                return SdkLink(self, await self.resume_session(session_id, **options))
            return SdkLink(self, await self.create_session(session_id=session_id, **options))
        except BaseException as error:
            del self._listeners[session_id]
            if isinstance(error, JsonRpcError):
                lost = spec.resume and any(sign in error.message.lower() for sign in ("not found", "corrupt"))
                raise AgentError("sessionLost" if lost else "other", error.message) from error
            if isinstance(error, ProcessExitedError):
                raise AgentError("crashed", "The Copilot runtime has stopped.") from error
            raise

    async def detach(self, link: "SdkLink") -> None:
        del self._listeners[link.session_id]
        try:
            await link.session.disconnect()
        except (JsonRpcError, ProcessExitedError, RuntimeError):
            log.debug("Could not detach a session", exc_info=True)

    async def _start_cli_server(self) -> None:
        self._process = self._pipes

    async def _connect_via_stdio(self) -> None:
        await super()._connect_via_stdio()
        assert self._client
        loop, handle = asyncio.get_running_loop(), self._client._handle_message

        def route(message: dict[str, Any]) -> None:
            """In the SDK's reading thread. A burst of events wakes the loop once."""
            if message.get("method") != "session.event":
                handle(message)
            elif (params := message["params"])["event"].get("type") not in UNUSED_EVENTS:
                self._events.append(params)
                if not self._is_woken:
                    self._is_woken = True
                    loop.call_soon_threadsafe(self._arrived.set)

        self._client._handle_message = route  # type: ignore[method-assign]

    def _handle_connection_close(self) -> None:
        super()._handle_connection_close()
        self._on_close()


class SdkLink:
    def __init__(self, connection: Connection, session: CopilotSession) -> None:
        self._connection = connection
        self.session = session
        self.session_id = session.session_id
        self.workspace = Path(session.workspace_path) if session.workspace_path else None

    async def call(self, method: str, /, **params: Any) -> Json:
        return await self._connection.call(f"session.{method}", sessionId=self.session_id, **params)


def _answered_from_events(*_: object) -> NoReturn:
    """Only its presence counts: it makes the runtime offer the tool or raise the event."""
    raise NotImplementedError


def _options(spec: SessionSpec, listener: Listener) -> dict[str, Any]:
    trusted = spec.trusted
    tools = [
        Tool(tool.name, tool.description, parameters=dict(tool.schema), skip_permission=True, defer="never")
        for tool in spec.tools
    ]
    trust: dict[str, Any] = {}
    # The runtime lets only a new session be trusted, which is what loads the folder's MCP servers.
    if trusted and spec.resume:
        trust["mcp_servers"] = _mcp_servers(spec.folder)
    elif trusted:
        trust["trust_working_directory"] = "session"
    return trust | {
        "client_name": "oar-ls",
        "working_directory": str(spec.folder),
        "streaming": True,
        "system_message": {"mode": "append", "content": spec.instructions} if spec.instructions else None,
        "tools": tools,
        "hooks": {"on_pre_tool_use": lambda hook, _: listener.before_tool(hook)},
        "on_permission_request": _answered_from_events,
        "on_elicitation_request": _answered_from_events,
        "on_exit_plan_mode_request": _answered_from_events,
        "ask_user_variant": "elicitation",
        "enable_session_telemetry": False,
        "enable_file_hooks": trusted,
        "enable_config_discovery": trusted,
        "enable_host_git_operations": trusted,
        "skip_custom_instructions": None if trusted else True,
    }


def _mcp_servers(folder: Path) -> dict[str, Json]:
    servers: dict[str, Json] = {}
    for name in (".github/mcp.json", ".mcp.json"):
        with suppress(OSError, ValueError, TypeError, AttributeError):
            listed = json.loads((folder / name).read_bytes())
            servers |= {
                key: {"tools": ["*"], **each} for key, each in listed.get("mcpServers", listed).items()
            }
    return servers
