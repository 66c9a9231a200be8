"""One agent kept ready for the next new conversation, on the provider and in the folder last used."""

import uuid

import anyio
from attrs import evolve

from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.worker import Worker, session_spec
from oar_ls.protocol.conversation import Conversation
from oar_ls.providers.base import SessionSpec
from oar_ls.providers.updates import AgentError
from oar_ls.store.signals import Topic

IDLE_SECONDS = 600
"""How long an agent with nothing to do is kept."""

_QUIET_SECONDS = 0.7
"""How long no turn must have ended: starting an agent would slow down turns that follow one another."""


class Spare:
    """It is started for a conversation that does not exist yet, whose id the next one to be made takes."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._worker: Worker | None = None
        self._for: Conversation | None = None
        self._scope = anyio.CancelScope()
        self._due = 0.0

    def prepare(self, like: Conversation) -> None:
        services = self._services
        self._due = anyio.current_time() + _QUIET_SECONDS
        wanted = (
            like.capabilities.local
            and services.client.options.linger
            and services.editors.present
            and services.accounts.general.idle_workers
        )
        if wanted and not self._is_for(like.provider, like.folder):
            self.discard()
            self._for = evolve(like, id=uuid.uuid4().hex)
            services.background.start(self._keep, self._for, self._scope)

    def next_id(self, provider: str, folder: str) -> str:
        if self._for and self._worker and self._is_for(provider, folder):
            reserved, self._for = self._for.id, None
            return reserved
        return uuid.uuid4().hex

    def adopt(self, spec: SessionSpec) -> Worker | None:
        worker = self._worker
        if worker is None or worker.spec.files != spec.files or spec.resume or not worker.fits(spec):
            return None
        self._worker = None
        self.discard()
        return worker

    def discard(self) -> Worker | None:
        worker, self._worker, self._for = self._worker, None, None
        self._scope.cancel()
        self._scope = anyio.CancelScope()
        if worker:
            worker.close()
        return worker

    def _is_for(self, provider: str, folder: str) -> bool:
        return self._for is not None and (self._for.provider, self._for.folder) == (provider, folder)

    async def _keep(self, conversation: Conversation, scope: anyio.CancelScope) -> None:
        async def spec() -> SessionSpec:
            config = await self._services.accounts.require(conversation.provider)
            return session_spec(self._services, conversation, config, None)

        with scope, self._services.store.signals.listen(Topic.PROVIDERS, Topic.TRUST) as changed:
            with anyio.move_on_after(IDLE_SECONDS):
                while anyio.current_time() < self._due:  # noqa: ASYNC110 (the time is put off)
                    await anyio.sleep_until(self._due)
                try:
                    first = await spec()
                    if scope.cancel_called:
                        return
                    worker = self._worker = Worker(self._services, first)
                    while worker.fits(await spec()):
                        await changed.wait()
                except AgentError:
                    pass
            if not scope.cancel_called:
                self.discard()
