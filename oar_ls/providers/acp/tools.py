"""Our own tools, as an MCP server."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from importlib import import_module

import anyio

from oar_ls import __version__
from oar_ls.providers.acp.translate import Json
from oar_ls.providers.base import AgentTool

SERVER = "oar"


async def respond(
    message: Json, tools: Sequence[AgentTool], run: Callable[[AgentTool, Json], Awaitable[str]]
) -> Json:
    """The response to one MCP request."""
    params = message.get("params") or {}
    tool = next((tool for tool in tools if tool.name == params.get("name")), None)
    result: Json
    match message.get("method"):
        case "initialize":
            result = {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": SERVER, "version": __version__},
            }
        case "ping":
            result = {}
        case "tools/list":
            listed = [{"name": t.name, "description": t.description, "inputSchema": t.schema} for t in tools]
            result = {"tools": listed}
        case "tools/call" if tool:
            result = {"content": [{"type": "text", "text": await run(tool, params.get("arguments") or {})}]}
        case _:
            error = {"code": -32601, "message": "No such method or tool"}
            return {"jsonrpc": "2.0", "id": message.get("id"), "error": error}
    return {"jsonrpc": "2.0", "id": message.get("id"), "result": result}


@asynccontextmanager
async def served(answer: Callable[[Json], Awaitable[Json]]) -> AsyncIterator[Json]:
    """Answers on loopback, to the holder of a token alone. Yields the entry for a session's `mcpServers`."""
    await anyio.to_thread.run_sync(import_module, "aiohttp.web")
    from aiohttp import web

    authorization = f"Bearer {secrets.token_urlsafe()}"

    async def post(request: web.Request) -> web.Response:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(given, authorization.encode()):
            raise web.HTTPForbidden
        message = await request.json()
        return web.json_response(await answer(message)) if "id" in message else web.Response(status=202)

    application = web.Application(client_max_size=2**24)
    application.router.add_post("/mcp", post)
    runner = web.AppRunner(application, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield {
            "type": "http",
            "name": SERVER,
            "url": f"http://127.0.0.1:{runner.addresses[0][1]}/mcp",
            "headers": [{"name": "Authorization", "value": authorization}],
        }
    finally:
        with anyio.CancelScope(shield=True):
            await runner.cleanup()
