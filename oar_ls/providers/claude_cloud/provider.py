"""The adapter for Claude Cloud."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from oar_ls.protocol.chat import Banner, Picker
from oar_ls.protocol.common import Action, Choice
from oar_ls.providers.base import Config, Extras, Host, SessionSpec, Status
from oar_ls.providers.claude import account
from oar_ls.providers.claude.rows import bundled_program
from oar_ls.providers.claude_cloud import repository
from oar_ls.providers.claude_cloud.session import CloudSession
from oar_ls.providers.lifetime import session_tasks
from oar_ls.providers.process import real_command

if TYPE_CHECKING:
    from oar_ls.providers.claude_cloud.api import Api

_NO_KEY = "Claude Cloud needs the Claude API key. A claude.ai login can start a session there instead."
_APPROVALS = [
    Choice(id="ask", label="Ask before commands", description="The turn waits for you at each command."),
    Choice(
        id="never", label="Never ask", description="It can run and push whatever the GitHub token allows."
    ),
]


class CloudProvider:
    async def status(self, config: Config) -> Status:
        if not config.api_key:
            return Status(problem="notConfigured", text="It needs the Claude API key.")
        return Status(text="Using the Claude API key", models=await account.anthropic_models(config))

    async def extras(self, config: Config, folder: Path, options: Mapping[str, str], started: bool) -> Extras:
        approvals = Picker(
            id="approvals", label="Approvals", value=options.get("approvals", "ask"), choices=_APPROVALS
        )
        if started:
            fixed = repository.pickers(
                options.get("repository", ""), options.get("branch", ""), [], [], fixed=True
            )
            return Extras(pickers=[*fixed, approvals])
        pickers, banners = await repository.survey(folder, options)
        if not config.api_key and (program := config.program or bundled_program()):
            start = Action(
                id="startOnClaudeAi", label="Start on claude.ai", terminal=real_command([program, "--cloud"])
            )
            banners.append(Banner(text=_NO_KEY, actions=[start]))
        return Extras(pickers=[*pickers, approvals], banners=banners)

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[CloudSession]:
        api = await anyio.to_thread.run_sync(_connect, spec.config)
        try:
            async with session_tasks() as tasks:
                session = CloudSession(api, spec, host, tasks)
                await session.start()
                yield session
        finally:
            with anyio.move_on_after(2, shield=True):
                await api.close()


def _connect(config: Config) -> "Api":
    """The SDK takes seconds to import, which a look at the pickers should not pay."""
    from oar_ls.providers.claude_cloud.api import Api

    return Api(config)
