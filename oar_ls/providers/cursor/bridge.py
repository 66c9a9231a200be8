"""Cursor's bridge, which runs the agent's tools. We start it ourselves, as the SDK would give it our environment."""

import json
import logging
import secrets
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import anyio
import cursor_sdk
import httpx
from anyio.abc import Process, TaskGroup
from anyio.streams.buffered import BufferedByteReceiveStream
from attrs import frozen

from oar_ls.providers.base import Json
from oar_ls.providers.lifetime import session_tasks
from oar_ls.providers.process import environment, spawn, without_proxy
from oar_ls.providers.updates import AgentError

log = logging.getLogger(__name__)

_BUNDLE = Path(cursor_sdk.__file__).parent / "_vendor" / "bridge"
_READY = b"cursor-sdk-bridge ready "
_TOKEN = b"cursor-sdk-bridge token "
_LINE_LIMIT = 64 * 2**20
_START_LIMIT = 60
_HOOK_LIMIT = 2_000_000
"""Seconds: about the longest that a timer in Node can be set for. Past it the call is refused."""

Hook = Callable[[Json], Awaitable[Json]]


@frozen
class Bridge:
    client: cursor_sdk.AsyncClient
    tasks: TaskGroup


@asynccontextmanager
async def launch(folder: Path, home: Path, hook: Hook) -> AsyncIterator[Bridge]:
    """`home` holds the bridge's state. Raises `AgentError` out of the block when the bridge dies."""
    mark = f"oar-ls-policy-{secrets.token_hex(16)}"
    await anyio.to_thread.run_sync(_furnish, home, mark)
    node = _BUNDLE / "bin" / ("node.exe" if sys.platform == "win32" else "node")
    script = _BUNDLE / "dist" / "bin" / "cursor-sdk-bridge.js"
    preload = Path(__file__).with_name("hook.cjs")
    argv: list[str | Path] = [node, "--require", preload, script, "--workspace", folder]
    env = environment(
        "CURSOR_BACKEND_URL",
        CURSOR_SDK_CLIENT_LANGUAGE="python",
        OAR_CURSOR_HOOK=json.dumps({"home": str(home), "mark": mark}),
    )
    if env.get("https_proxy") or env.get("HTTPS_PROXY"):
        argv.insert(1, "--use-env-proxy")
        env = without_proxy(env, "127.0.0.1")  # Our own tools are called on loopback.
    async with AsyncExitStack() as stack:
        process = await stack.enter_async_context(spawn(argv, env=env, cwd=folder))
        assert process.stderr
        errors = BufferedByteReceiveStream(process.stderr)
        client = await anyio.to_thread.run_sync(_client, await _ready(errors), stack)
        tasks = await stack.enter_async_context(session_tasks())
        tasks.start_soon(_log, errors)
        tasks.start_soon(_HookChannel(process, mark, hook, tasks).serve)
        yield Bridge(client, tasks)


def _furnish(home: Path, mark: str) -> None:
    hook = {"command": f"exit 2 # {mark}", "timeout": _HOOK_LIMIT, "failClosed": True}
    (home / ".cursor").mkdir(parents=True, exist_ok=True)
    (home / ".cursor" / "hooks.json").write_text(json.dumps({"version": 1, "hooks": {"preToolUse": [hook]}}))


async def _ready(errors: BufferedByteReceiveStream) -> Json:
    line = token = b""
    with anyio.move_on_after(_START_LIMIT), suppress(anyio.IncompleteRead):
        while not line.startswith(_READY):
            line = await errors.receive_until(b"\n", _LINE_LIMIT)
            if line.startswith(_TOKEN):
                line, token = b"", line.removeprefix(_TOKEN)
            log.debug("Cursor: %r", line)
        return {**json.loads(line.removeprefix(_READY)), "authToken": token.decode()}
    raise AgentError("other", f"Cursor's bridge did not start. {line.decode(errors='replace')}")


def _client(discovery: Json, stack: AsyncExitStack) -> cursor_sdk.AsyncClient:
    endpoint = cursor_sdk.BridgeEndpoint.from_discovery(discovery)
    http = httpx.AsyncClient(trust_env=False)
    # Without the last option the SDK refuses to cancel a run. Every call that takes a key is given ours.
    client = cursor_sdk.AsyncClient(
        endpoint, stream_timeout=None, http_client=http, allow_api_key_env_fallback=True
    )
    stack.push_async_callback(_close, client, http)
    return client


async def _close(client: cursor_sdk.AsyncClient, http: httpx.AsyncClient) -> None:
    # The SDK would stop its server for custom tools on the event loop, which takes up to half a second.
    server, client._connect_tool_callback_server = client._connect_tool_callback_server, None
    with anyio.CancelScope(shield=True):
        await http.aclose()
        if server:
            await anyio.to_thread.run_sync(server.close)


async def _log(errors: BufferedByteReceiveStream) -> None:
    async for chunk in errors:
        log.debug("Cursor: %r", chunk)


class _HookChannel:
    """The other end of `hook.cjs`."""

    def __init__(self, process: Process, mark: str, hook: Hook, tasks: TaskGroup) -> None:
        assert process.stdin
        assert process.stdout
        self._stdin = process.stdin
        self._stdout = BufferedByteReceiveStream(process.stdout)
        self._mark = mark.encode()
        self._hook = hook
        self._tasks = tasks
        self._writing = anyio.Lock()
        self._open: dict[int, anyio.CancelScope] = {}

    async def serve(self) -> None:
        while True:
            try:
                line = await self._stdout.receive_until(b"\n", _LINE_LIMIT)
            except anyio.IncompleteRead:
                raise AgentError("crashed", "Cursor stopped unexpectedly.") from None
            except anyio.DelimiterNotFound:
                raise AgentError("crashed", f"Cursor made a call of over {_LINE_LIMIT >> 20} MB.") from None
            if line.startswith(self._mark):
                message = json.loads(line.removeprefix(self._mark))
                if "request" in message:
                    scope = self._open[message["id"]] = anyio.CancelScope()
                    self._tasks.start_soon(self._answer, message["id"], message["request"], scope)
                elif withdrawn := self._open.get(message["id"]):
                    withdrawn.cancel()

    async def _answer(self, id: int, request: str, scope: anyio.CancelScope) -> None:
        response: Json = {"permission": "deny"}
        with scope:
            try:
                response = await self._hook(json.loads(request))
            except Exception:
                log.exception("A call could not be judged")
        del self._open[id]
        with suppress(anyio.BrokenResourceError):
            async with self._writing:
                await self._stdin.send(json.dumps({"id": id, "response": response}).encode() + b"\n")
