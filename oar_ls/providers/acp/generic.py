"""An agent that the user names in settings."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import anyio
from acp import RequestError

from oar_ls.providers.acp.failures import failure
from oar_ls.providers.acp.link import connect
from oar_ls.providers.acp.options import Options
from oar_ls.providers.acp.session import AcpSession
from oar_ls.providers.base import Config, Host, Session, SessionSpec, Status
from oar_ls.providers.process import environment
from oar_ls.providers.updates import AgentError


class AgentProvider:
    def __init__(self) -> None:
        self._starting: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)
        """An agent starts one process at a time: two first runs may race to set up its own database."""

    async def status(self, config: Config) -> Status:
        """An agent lists its models, and says whether it is signed in, only by opening a session."""
        name, options = _name(config), Options()
        await anyio.Path(config.data).mkdir(parents=True, exist_ok=True)
        try:
            async with (
                self._starting[config.provider],
                connect(name, *_command(config), config.data, refuse) as link,
            ):
                agent = await link.initialize({})
                opened = await link.request("session/new", cwd=str(config.data), mcpServers=[])
                options.read(opened)
                if "delete" in agent.get("agentCapabilities", {}).get("sessionCapabilities", {}):
                    await link.offer("session/delete", sessionId=opened["sessionId"])
        except RequestError as error:
            raise failure(name, error) from error
        about = agent.get("agentInfo") or {}
        text = f"{about.get('title') or about.get('name') or name} {about.get('version', '')}"
        return Status(text=text.strip(), models=options.models())

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[Session]:
        name = _name(spec.config)
        if not spec.trusted:
            raise AgentError(
                "untrusted",
                f"{name} may load this folder's own hooks and settings, so it runs only in a trusted folder.",
            )
        running = AcpSession(name, spec, host).running(*_command(spec.config))
        async with AsyncExitStack() as stack:
            async with self._starting[spec.config.provider]:
                session = await stack.enter_async_context(running)
            yield session


async def refuse(method: str, params: Any, is_notification: bool) -> None:
    """The handler for an agent that is only being asked about itself."""
    if not is_notification:
        raise RequestError.method_not_found(method)


def _name(config: Config) -> str:
    return config.text("name") or config.provider


def _command(config: Config) -> tuple[list[str], dict[str, str]]:
    if config.program is None:
        raise AgentError("programMissing", f"The command of {_name(config)} was not found.")
    arguments, variables = (json.loads(str(config.values[key])) for key in ("arguments", "env"))
    return [str(config.program), *arguments], environment() | variables
