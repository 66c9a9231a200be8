"""Our own tools, over the part of MCP that a server with only tools needs. No I/O."""

from collections.abc import Awaitable, Callable, Sequence

from oar_ls import __version__
from oar_ls.providers.base import AgentTool, Json

SERVER = "oar"
"""The name under which they are served."""


async def respond(
    message: Json,
    tools: Sequence[AgentTool],
    run: Callable[[AgentTool, Json], Awaitable[str]] = lambda tool, arguments: tool.run(arguments),
    meta: Json | None = None,
) -> Json:
    """The response to one message. `meta` is what a vendor wants on each tool's listing."""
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
        case "tools/list":
            result = {"tools": [_listing(each, meta) for each in tools]}
        case "tools/call" if tool:
            result = {"content": [{"type": "text", "text": await run(tool, params.get("arguments") or {})}]}
        case method if method == "ping" or "id" not in message:
            result = {}
        case _:
            error = {"code": -32601, "message": "No such method or tool"}
            return {"jsonrpc": "2.0", "id": message["id"], "error": error}
    return {"jsonrpc": "2.0", "id": message.get("id"), "result": result}


def _listing(tool: AgentTool, meta: Json | None) -> Json:
    listing: Json = {"name": tool.name, "description": tool.description, "inputSchema": dict(tool.schema)}
    return listing | {"_meta": meta} if meta else listing
