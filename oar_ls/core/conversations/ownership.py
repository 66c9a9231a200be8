"""Holding one conversation's lock: taking its orders, moving its queue on, and letting go."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

import anyio

from oar_ls.core.conversations import endings, messaging
from oar_ls.core.conversations.orders import ORDERS
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.runner import Runner
from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.spare import IDLE_SECONDS, Spare
from oar_ls.protocol.common import now
from oar_ls.protocol.convert import loads
from oar_ls.protocol.errors import OarError, first_cause
from oar_ls.providers.updates import AgentError
from oar_ls.store.commands import CommandRow
from oar_ls.store.locks import Lock
from oar_ls.store.signals import Topic, owner_topic

log = logging.getLogger(__name__)

Job = Callable[[Runner], Awaitable[Any]]


class LetGoError(Exception):
    """The owner let go before it began on this job."""


class Ownership:
    """It lasts while there is work or an idle agent worth keeping."""

    def __init__(
        self, services: Services, conversation_id: str, spare: Spare, idle: Callable[[], None]
    ) -> None:
        """`idle` is called whenever it is left with an agent and nothing to do."""
        self._services = services
        self._id = conversation_id
        self._spare = spare
        self._on_idle = idle
        self._jobs: deque[tuple[Job, asyncio.Future[Any]]] = deque()
        self._attended = False
        self._scope = anyio.CancelScope()
        self.runner: Runner | None = None
        self.idle_since: float | None = None
        self.failure: BaseException | None = None
        self.ending = False
        self.ended = anyio.Event()

    @property
    def is_idle(self) -> bool:
        """An agent can take up work by itself, and so while `idle_since` is set."""
        return self.idle_since is not None and not self.ending and not (self.runner and self.runner.working)

    def post(self, job: Job) -> asyncio.Future[Any]:
        future = asyncio.get_running_loop().create_future()
        self._jobs.append((job, future))
        self.idle_since = None
        self.wake()
        return future

    def wake(self) -> None:
        self._services.store.signals.send(owner_topic(self._id), [self._services.store.servers.me])

    def let_go(self) -> None:
        self.ending = True
        self._scope.cancel()
        if self.runner:
            self.runner.agent.dismiss()

    async def hold(self, lock: Lock) -> None:
        with lock:
            try:
                with self._scope:
                    self._services.listing.set_owner(self._id, self._services.store.servers.me)
                    record = Record(self._services, self._id, self._break)
                    async with anyio.create_task_group() as group:
                        self.runner = Runner(self._services, record, self._spare, group, self.wake)
                        group.start_soon(record.merge_deltas)
                        await self._serve(self.runner)
                        self.let_go()
            except Exception as error:
                self._break(error)
            finally:
                self.ending = True
                with anyio.CancelScope(shield=True):
                    await self._clear_up()

    async def _serve(self, runner: Runner) -> None:
        with self._services.store.signals.listen(owner_topic(self._id), Topic.TRUST) as bell:
            runner.take_over()
            while self._take_orders(runner):
                if runner.agent.lost_trust():
                    runner.session_failed(
                        AgentError("untrusted", "The folder is no longer trusted, so its agent was stopped.")
                    )
                patience = None if runner.chores else self._advance(runner)
                if patience is not None and patience <= 0:
                    return
                await bell.wait(patience)

    def _take_orders(self, runner: Runner) -> bool:
        """False when the conversation is idle and another server has a turn to run."""
        exchange, servers = self._services.exchange, self._services.store.servers
        rows = [row for row in exchange.waiting(self._id) if servers.is_alive(row.sender)]
        wanted = any(row.method in ORDERS and ORDERS[row.method].starts_turn for row in rows)
        ours = self._jobs or runner.chores or any(row.sender == servers.me for row in rows)
        if wanted and not ours and not runner.working:
            return False
        for row in rows:
            exchange.take(row)
            self._begin(runner, partial(exchange.reply, row, partial(self._perform_row, runner, row)))
        while self._jobs:
            job, future = self._jobs.popleft()
            self._begin(runner, partial(self._perform_job, runner, job, future))
        return True

    def _advance(self, runner: Runner) -> float | None:
        """Starts the next turn if one is due. Returns how long to wait, None for no limit, or 0 to let go."""
        present = self._services.editors.present
        turn = runner.record.turn
        resumes_in = (turn.resumes_at - now()) / 1000 if turn and turn.resumes_at and present else None
        if runner.turn is None and (message := runner.queue.next()):
            if (present and self._attended) or self._services.editors.presence.watchers(self._id):
                runner.start(message)
        elif runner.turn is None and resumes_in is not None and resumes_in <= 0:
            messaging.take_up_again(runner)
        if runner.working:
            self.idle_since = None
            return None
        if resumes_in is not None:
            return min(resumes_in, 60)  # The loop's clock stands still while the machine sleeps.
        if runner.agent.worker is None or not present:
            return 0
        if self.idle_since is None:
            self.idle_since = anyio.current_time()
            self._on_idle()
        return self.idle_since + IDLE_SECONDS - anyio.current_time()

    def _begin(self, runner: Runner, work: Callable[[], Awaitable[None]]) -> None:
        self._attended = True
        self.idle_since = None
        runner.chore(work)

    async def _perform_row(self, runner: Runner, row: CommandRow) -> object:
        if row.method not in ORDERS:
            raise OarError(
                "unsupported", "An older oar-ls is running this conversation. Try again when it is done."
            )
        order = ORDERS[row.method]
        return await order.perform(runner, loads(row.params, order.method.params))

    async def _perform_job(self, runner: Runner, job: Job, future: asyncio.Future[Any]) -> None:
        with suppress(asyncio.InvalidStateError):  # Whoever asked has been cancelled.
            try:
                future.set_result(await job(runner))
            except Exception as error:
                future.set_exception(error)
            finally:
                if not future.done():
                    future.set_exception(OarError("busy", "The conversation was closed meanwhile."))

    def _break(self, error: Exception) -> None:
        if self.failure is None:
            self.failure = first_cause(error)
            log.error("Conversation %s had to be let go", self._id, exc_info=error)
            if self.runner and self.runner.turn:
                self._services.client.warn(f"A turn had to end. {self.failure}")
        self.let_go()

    async def _clear_up(self) -> None:
        if runner := self.runner:
            runner.agent.dismiss()
            if runner.working and not self.failure and not runner.outlives_server:
                with suppress(OarError):
                    endings.mark_interrupted(runner)
            await runner.agent.gone()
        for _, future in self._jobs:
            if not future.done():
                future.set_exception(self.failure or LetGoError())
