"""One agent session, and the task that opens, holds and closes it."""

import logging
from operator import attrgetter
from pathlib import Path
from typing import Protocol, TypeVar

import anyio

from oar_ls.core.conversations.services import Services
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.errors import first_cause
from oar_ls.providers.base import Config, Host, Session, SessionSpec
from oar_ls.providers.requests import Request
from oar_ls.providers.updates import AgentError, Update

T = TypeVar("T")
log = logging.getLogger(__name__)

_CLOSING_SECONDS = 1
_INSTRUCTIONS = (
    "You are running in a chat panel of the user's editor, which shows your replies as Markdown. "
    "Write places in the code as `path:line`. To show an image, video or audio file, write its absolute path "
    "as a Markdown image: ![what it shows](/absolute/path)."
)


class Employer(Host, Protocol):
    def session_failed(self, error: AgentError) -> None: ...


def session_spec(
    services: Services, conversation: Conversation, config: Config, resume: str | None
) -> SessionSpec:
    local = conversation.capabilities.local
    return SessionSpec(
        config=config,
        folder=Path(conversation.folder),
        trusted=services.trust.is_trusted(conversation.folder),
        files=services.store.paths.conversation(conversation.id),
        model=conversation.model,
        resume=resume,
        instructions=_INSTRUCTIONS if local else "",
        tools=services.agent_tools(conversation.id) if local else (),
    )


def as_agent_error(error: BaseException) -> AgentError:
    """An adapter's own fault fails its turn like any crash."""
    known = error.subgroup(AgentError) if isinstance(error, BaseExceptionGroup) else None
    if isinstance(cause := first_cause(known or error), AgentError):
        return cause
    log.error("An adapter failed", exc_info=error)
    return AgentError(
        "crashed", f"The agent stopped unexpectedly ({type(cause).__name__}). The log has the details."
    )


class Worker:
    """It can start before it has an employer, who then gets what was reported so far."""

    def __init__(self, services: Services, spec: SessionSpec, after: "Worker | None" = None) -> None:
        self.spec = spec
        self.session: Session | None = None
        self._services = services
        self._employer: Employer | None = None
        self._reports: list[Update] = []
        self._error = AgentError("crashed", "The agent was closed before it had started.")
        self._scope = anyio.CancelScope()
        self._started = anyio.Event()
        self._closing = anyio.Event()
        self.closed = anyio.Event()
        services.background.start(self._run, after)

    def fits(self, spec: SessionSpec) -> bool:
        terms = attrgetter("config", "folder", "trusted")
        return not self._closing.is_set() and terms(self.spec) == terms(spec)

    def employ(self, employer: Employer) -> None:
        self._employer = employer
        while self._reports:
            employer.emit(self._reports.pop(0))

    async def ready(self) -> Session:
        if not self._started.is_set():
            await self._started.wait()
        if self.session is None:
            raise self._error
        return self.session

    def close(self) -> None:
        """The employer hears nothing more."""
        if not self._closing.is_set():
            self._employer = None
            self._closing.set()
            self._scope.deadline = anyio.current_time() + (_CLOSING_SECONDS if self.session else 0)

    def emit(self, update: Update) -> None:
        if self._employer:
            self._employer.emit(update)
        elif not self._closing.is_set():
            self._reports.append(update)

    async def decide(self, request: Request[T]) -> T:
        if self._employer is None:
            raise AgentError("crashed", "This session has no conversation.")
        return await self._employer.decide(request)

    async def _run(self, after: "Worker | None") -> None:
        try:
            if after:
                await after.closed.wait()
                del after
            with self._scope:
                adapter = await self._services.accounts.adapter(self.spec.config.provider)
                async with adapter.open(self.spec, self) as self.session:
                    self._started.set()
                    await self._closing.wait()
        except Exception as error:
            self._error = as_agent_error(error)
        finally:
            employer, self.session = self._employer, None
            self.close()
            self._started.set()
            self.closed.set()
        if employer:
            employer.session_failed(self._error)
