"""The conversations that this server owns, and getting an order to whichever server owns one."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

import anyio

from oar_ls.core.conversations.orders import ORDERS
from oar_ls.core.conversations.ownership import LetGoError, Ownership
from oar_ls.core.conversations.runner import Runner
from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.spare import Spare
from oar_ls.protocol.chat import ConversationRef
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.methods import Method
from oar_ls.providers.updates import Notice
from oar_ls.store.locks import Lock
from oar_ls.store.signals import Bell, Topic, owner_topic

P = TypeVar("P", bound=ConversationRef)
R = TypeVar("R")

_REST_AFTER_FAILURE = 5
_LINGER_STEP = 0.1
_STOP_SECONDS = 1
_CLOSE_SECONDS = 3
_RELEASE_DELAY = 0.5
"""Ending an agent takes processor time, which a conversation that has just been opened needs more."""


class Owners:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._owned: dict[str, Ownership] = {}
        self._failed_at = -float("inf")
        self._closing = False
        self._went_idle = Bell()
        self.spare = Spare(services)

    def owns(self, conversation_id: str) -> bool:
        return conversation_id in self._owned

    def runner(self, conversation_id: str) -> Runner | None:
        ownership = self._owned.get(conversation_id)
        return ownership.runner if ownership else None

    async def submit(self, method: Method[P, R], params: P) -> R:
        conversation_id, exchange = params.conversation_id, self._services.exchange
        while ownership := self._claim(conversation_id):
            if ownership.ending:
                await ownership.ended.wait()
                continue
            with suppress(LetGoError):
                result = await ownership.post(lambda runner: ORDERS[method.name].perform(runner, params))
                return cast("R", result)
        return await exchange.post(conversation_id, method, params, partial(self._nudge, conversation_id))

    def look_after(self, conversation_id: str) -> None:
        """Takes over a conversation with unfinished work, if its owner has gone."""
        if anyio.current_time() - self._failed_at > _REST_AFTER_FAILURE:
            self._claim(conversation_id)

    def look_after_all(self) -> None:
        for conversation_id, owner in self._services.listing.busy().items():
            if not self._services.store.servers.is_alive(owner):
                self.look_after(conversation_id)

    def wake_owner(self, conversation_id: str) -> None:
        if owner := self._services.listing.owner(conversation_id):
            self._services.store.signals.send(owner_topic(conversation_id), [owner])

    def run_if_free(self, conversation_id: str, job: Callable[[Runner], Awaitable[None]]) -> None:
        """Does the job unless another server has the conversation, and does not wait for it."""
        if (ownership := self._claim(conversation_id)) and not ownership.ending:
            ownership.post(job).add_done_callback(lambda future: future.cancelled() or future.exception())

    async def enforce_caps(self) -> None:
        with self._services.store.signals.listen(Topic.USAGE, Topic.PROVIDERS) as bell:
            while True:
                await bell.wait()
                for ownership in list(self._owned.values()):
                    if ownership.runner and not ownership.ending:
                        with suppress(OarError):
                            ownership.runner.enforce_cap()

    async def release_idle(self) -> None:
        """Keeps only the agents that were used last. The others resume when they are needed."""
        while True:
            await self._went_idle.wait()
            await anyio.sleep(_RELEASE_DELAY)
            idle = [each for each in self._owned.values() if each.is_idle]
            idle.sort(key=lambda ownership: -(ownership.idle_since or 0))
            for ownership in idle[self._services.accounts.general.idle_workers :]:
                ownership.let_go()

    async def linger(self, seconds: float) -> None:
        self.spare.discard()
        for ownership in self._owned.values():
            ownership.wake()
        left_at, watched_at = anyio.current_time(), dict[str, float]()
        await anyio.lowlevel.checkpoint()
        while working := self._working():
            overdue = {}
            for key, runner in working.items():
                if self._services.editors.presence.watchers(key):
                    watched_at[key] = anyio.current_time()
                elif anyio.current_time() - watched_at.get(key, left_at) >= seconds:
                    overdue[self._owned[key]] = runner
            await self._stop(overdue.values(), "Stopped, as no editor had this conversation open.")
            for ownership in overdue:
                ownership.let_go()
            await anyio.sleep(0 if overdue else _LINGER_STEP)

    async def stop_turns(self, why: str) -> None:
        await self._stop(self._working().values(), why)

    async def _stop(self, runners: Collection[Runner], why: str) -> None:
        with suppress(OarError), anyio.move_on_after(_STOP_SECONDS):
            for runner in runners:
                runner.transcriber.notice(Notice(why))
                runner.stop()
            for runner in runners:
                await runner.turn_closed()

    async def close(self) -> None:
        self._closing = True
        spare = self.spare.discard()
        owned = list(self._owned.values())
        for ownership in owned:
            ownership.let_go()
        with anyio.move_on_after(_CLOSE_SECONDS):
            for ownership in owned:
                await ownership.ended.wait()
            if spare:
                await spare.closed.wait()

    def _working(self) -> dict[str, Runner]:
        return {
            key: runner
            for key, each in self._owned.items()
            if not each.ending and (runner := each.runner) and runner.working and not runner.outlives_server
        }

    def _nudge(self, conversation_id: str) -> None:
        self._claim(conversation_id)
        self.wake_owner(conversation_id)

    def _claim(self, conversation_id: str) -> Ownership | None:
        if conversation_id not in self._owned:
            self._services.history(conversation_id).seq()
            if self._closing:
                raise OarError("busy", "This server is closing.")
            if lock := Lock.attempt(self._services.store.paths.conversation_lock(conversation_id)):
                self._owned[conversation_id] = Ownership(
                    self._services, conversation_id, self.spare, self._went_idle.ring
                )
                self._services.background.start(self._hold, conversation_id, lock)
        return self._owned.get(conversation_id)

    async def _hold(self, conversation_id: str, lock: Lock) -> None:
        ownership = self._owned[conversation_id]
        try:
            await ownership.hold(lock)
        finally:
            del self._owned[conversation_id]
            ownership.ended.set()
            if ownership.failure:
                self._failed_at = anyio.current_time()
                # Our own follower then sees to the turn that was left open.
                self._services.store.signals.send(conversation_id, [self._services.store.servers.me])
