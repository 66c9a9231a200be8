"""The SDK engine's use of `github-copilot-sdk`. Slow to import, and the only module that does.

The SDK is pinned exactly, as this reaches under its surface for two things. It talks, on the event loop, to a
process that we started, so that the runtime and its shells end with us. And it hands events on as they came,
since the SDK's classes cost more than all else on a chunk's path, and reject what a newer CLI adds.
"""

import asyncio
import dataclasses
import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, cast
from uuid import uuid4

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from oar_ls.deferral import deferred
from oar_ls.providers.base import Json, SessionSpec
from oar_ls.providers.copilot.link import UNUSED_EVENTS, Listener, Refusal
from oar_ls.providers.updates import AgentError

with deferred(
    dataclasses,
    "dataclass",
    package="copilot.generated.",
    fields="__dataclass_fields__",
    build=dataclasses.dataclass,
):
    import copilot.client
    from copilot import CopilotClient, CopilotSession, RuntimeConnection, Tool
    from copilot._cli_download import ensure_runtime_wrapper
    from copilot._jsonrpc import JsonRpcClient, JsonRpcError, ProcessExitedError

log = logging.getLogger(__name__)

_HEADER = re.compile(rb"Content-Length: *(\d+)\Z")
_HEADER_LIMIT = 2**26
"""Stray lines before it count too."""


def download() -> Path:
    """Blocks, unless the SDK's own runtime is already in its cache."""
    return Path(ensure_runtime_wrapper())


class _Client(JsonRpcClient):
    """The SDK's JSON-RPC client, without its threads."""

    def start(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop

    async def _send_message(self, message: dict[str, Any], **_: object) -> None:
        body = json.dumps(message).encode()
        try:
            await self.process.stdin.send(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        except (anyio.BrokenResourceError, anyio.ClosedResourceError) as error:
            raise ProcessExitedError("Its input is closed.") from error


copilot.client.JsonRpcClient = _Client  # type: ignore[attr-defined]


async def _receive(frames: BufferedByteReceiveStream) -> Json:
    while not (header := _HEADER.search(head := await frames.receive_until(b"\r\n\r\n", _HEADER_LIMIT))):
        log.warning("Skipped stray output of the Copilot runtime: %.200r", head)
    message: Json = json.loads(await frames.receive_exactly(int(header[1])))
    return message


class Connection(CopilotClient):
    def __init__(self, program: Path, process: Process) -> None:
        super().__init__(connection=RuntimeConnection.for_stdio(path=str(program)))
        self._child = process
        self._listeners: dict[str, Listener] = {}
        self._connected = asyncio.Event()

    async def read(self) -> None:
        """Returns when the runtime has gone."""
        await self._connected.wait()
        assert self._child.stdout
        client, frames = cast("_Client", self._client), BufferedByteReceiveStream(self._child.stdout)
        try:
            while True:
                message = await _receive(frames)
                if message.get("method") == "session.event":
                    listener, event = (
                        self._listeners.get(message["params"]["sessionId"]),
                        message["params"]["event"],
                    )
                    if listener and event.get("type") not in UNUSED_EVENTS:
                        listener.on_event(event)
                elif message.get("method") != "session.lifecycle":
                    client._handle_message(message)
        except (anyio.IncompleteRead, anyio.ClosedResourceError):
            pass
        except Exception:
            log.exception("The Copilot runtime sent what is no message")
        finally:
            client._fail_pending_requests()  # type: ignore[no-untyped-call]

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
        self._process = self._child

    async def _connect_via_stdio(self) -> None:
        await super()._connect_via_stdio()
        self._connected.set()

    async def force_stop(self) -> None:
        """The process is for its owner to end."""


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
