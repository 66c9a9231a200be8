"""The core, assembled."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import anyio

from oar_ls.core.background import Background
from oar_ls.core.client import Client
from oar_ls.core.conversations.relay import Relay
from oar_ls.core.conversations.service import Conversations
from oar_ls.core.conversations.services import Services
from oar_ls.protocol.errors import OarError
from oar_ls.providers.base import AgentTool
from oar_ls.store.paths import Paths
from oar_ls.store.shared import Store, open_store


class App(Services):
    def __init__(self, store: Store, client: Client, background: Background) -> None:
        super().__init__(store, client, background, self._agent_tools, self._vacate)
        self.conversations = Conversations(self)
        self._relay = Relay(self, self.conversations)

    async def linger(self) -> None:
        """The client has gone. Returns when no work is left, or when it has gone unwatched for too long."""
        with suppress(OarError):
            self.editors.leave()
        minutes = self.accounts.general.linger_minutes if self.client.options.linger else 0
        await self.conversations.owners.linger(minutes * 60)
        with anyio.move_on_after(minutes * 60):
            await self.accounts.finish_install()

    async def stop_work(self) -> None:
        await self.conversations.owners.stop_turns("Stopped, as its server was told to end.")

    async def _vacate(self, provider: str) -> None:
        await self.conversations.vacate(provider)

    def _agent_tools(self, conversation_id: str) -> list[AgentTool]:
        conversation = partial(self.conversations.get, conversation_id)
        return [
            self.previews.tool(conversation),
            self._relay.tool(conversation_id),
            self.composer.diagnostics_tool(conversation),
        ]


@asynccontextmanager
async def open_app(paths: Paths, client: Client) -> AsyncIterator[App]:
    with open_store(paths) as store:
        async with anyio.create_task_group() as group:
            background = Background(group)
            app = App(store, client, background)
            if store.set_aside:
                client.warn(
                    f"The history was damaged. It is kept as {store.set_aside}, and a new one has begun."
                )
            for service in (store.signals, app.exchange, app.accounts, app.conversations):
                background.start(service.run)
            try:
                yield app
            finally:
                with anyio.CancelScope(shield=True):
                    await app.conversations.owners.close()
                group.cancel_scope.cancel()
