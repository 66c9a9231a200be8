"""MCP over HTTP, for an agent that has no other way to reach our own tools."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import import_module

import anyio

from oar_ls.providers.base import Json
from oar_ls.providers.mcp import SERVER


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
