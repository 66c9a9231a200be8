"""The agent's own slash commands and skills."""

import re

from oar_ls.protocol.common import Choice
from oar_ls.providers.base import Json
from oar_ls.providers.copilot.link import Link
from oar_ls.providers.shapes import slash_command

_OFFERED = frozenset({"context", "env", "init", "research", "review", "security-review", "skills", "usage"})
"""The other built-in ones change what the core decides (mode, model, folder, permissions), or publish the chat."""


async def listed(link: Link) -> list[Choice]:
    return [
        slash_command(command)
        for command in (await link.call("commands.list"))["commands"]
        if command.get("kind") != "builtin" or command["name"] in _OFFERED
    ]


async def invoke(link: Link, text: str) -> Json:
    """The result has either a `prompt` for the model, or something to `describe`."""
    name, *rest = re.split(r"\s+", text.strip().removeprefix("/"), maxsplit=1)
    return await link.call("commands.invoke", name=name, input="".join(rest))


def describe(result: Json) -> str:
    """As Markdown."""
    if options := result.get("options"):
        return "\n".join(
            f"- `/{result['command']} {each['name']}`: {each['description']}" for each in options
        )
    if text := result.get("text"):
        plain = re.sub(r"\x1b\[[0-9;]*m", "", text)
        return plain if result.get("markdown") else f"````text\n{plain}\n````"
    return str(result.get("message") or (result.get("entry") or {}).get("text") or "Done.")
