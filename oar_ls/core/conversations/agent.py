"""Which worker serves a conversation: the one it has, the spare, a resumed session or a fresh one."""

import secrets

from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.spare import Spare
from oar_ls.core.conversations.worker import Employer, Worker, session_spec
from oar_ls.providers.base import Config, SessionSpec


class Agent:
    def __init__(self, services: Services, record: Record, spare: Spare) -> None:
        self._services = services
        self._record = record
        self._spare = spare
        self.worker: Worker | None = None
        self._last: Worker | None = None

    def serves(self, config: Config) -> bool:
        """Whether the present worker will do. Background tasks keep it through all but a change of key or trust."""
        if self.worker is None:
            return False
        wanted, mine = self._spec(config, None), self.worker.spec
        return self.worker.fits(wanted) or bool(self._record.tasks and _terms(mine) == _terms(wanted))

    def hire(self, config: Config, employer: Employer, *, reattach: bool = False) -> Worker:
        memory = self._record.memory
        spec = self._spec(config, memory.resume if memory.primed or reattach else None)
        self._record.remember(
            resume=spec.resume,
            primed=memory.primed and spec.resume is not None,
            prefix=memory.prefix if reattach else secrets.token_hex(4),
        )
        worker = self._spare.adopt(spec) or Worker(self._services, spec, after=self._last)
        self.worker = self._last = worker
        worker.employ(employer)
        return worker

    def dismiss(self) -> None:
        if self.worker:
            self.worker.close()
            self.worker = None

    def forget_session(self) -> None:
        """The next worker starts afresh, and is seeded from the transcript."""
        self._record.remember(resume=None, primed=False)

    def lost_trust(self) -> bool:
        trusted = self.worker is not None and self.worker.spec.trusted
        return trusted and not self._services.trust.is_trusted(self._record.conversation.folder)

    async def gone(self) -> None:
        if self._last:
            await self._last.closed.wait()

    def _spec(self, config: Config, resume: str | None) -> SessionSpec:
        return session_spec(self._services, self._record.conversation, config, resume)


def _terms(spec: SessionSpec) -> tuple[object, ...]:
    return spec.config.provider, spec.config.secrets, spec.config.base_url, spec.folder, spec.trusted
