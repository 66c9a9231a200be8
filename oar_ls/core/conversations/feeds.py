"""Sending this server's client the events of its open conversations, and changes to the list."""

import anyio

from oar_ls.core.conversations.owners import Owners
from oar_ls.core.conversations.services import Services
from oar_ls.protocol import methods
from oar_ls.protocol.errors import OarError
from oar_ls.store.history import History
from oar_ls.store.signals import Topic

_MOST_EVENTS_BEHIND = 500
_LIST_DELAY = 0.03
"""Merges changes to the list, and keeps them out of the way of a turn that is starting."""
_LOCK_POLL = 0.2
"""A dead owner's lock is freed without a signal, so a follower of running work keeps trying it."""


class Feeds:
    """Events are read back from the store, whichever server wrote them, so an agent never waits for an editor."""

    def __init__(self, services: Services, owners: Owners) -> None:
        self._services = services
        self._owners = owners
        self._open: dict[str, anyio.CancelScope] = {}

    def open(self, conversation_id: str) -> None:
        if old := self._open.get(conversation_id):
            old.cancel()
        self._services.editors.presence.follow(conversation_id)
        scope = self._open[conversation_id] = anyio.CancelScope()
        self._services.background.start(self._feed, conversation_id, scope)

    def close(self, conversation_id: str) -> None:
        if scope := self._open.pop(conversation_id, None):
            scope.cancel()
            self._services.editors.presence.unfollow(conversation_id)

    async def follow_list(self, revision: int) -> None:
        with self._services.store.signals.listen(Topic.LIST) as bell:
            while True:
                revision, changes = self._services.listing.changes_after(revision)
                for change in changes:
                    self._services.client.notify(methods.CONVERSATION_CHANGED, change)
                await bell.wait()
                await anyio.sleep(_LIST_DELAY)
                await self._services.client.drained()

    async def _feed(self, conversation_id: str, scope: anyio.CancelScope) -> None:
        services = self._services
        history = services.history(conversation_id)
        seq = None
        with scope, services.store.signals.listen(conversation_id) as bell:
            try:
                while services.editors.present and not scope.cancel_called:
                    seq = self._send(conversation_id, history, seq)
                    elsewhere = not self._owners.owns(conversation_id) and services.listing.is_busy(
                        conversation_id
                    )
                    if elsewhere:
                        self._owners.look_after(conversation_id)
                    await bell.wait(_LOCK_POLL if elsewhere else None)
                    await services.client.drained()
            except OarError as error:
                if error.data.code != "notFound":
                    services.client.warn(error.message)
                self.close(conversation_id)

    def _send(self, conversation_id: str, history: History, seq: int | None) -> int:
        if seq is not None and seq == history.seq():
            return seq
        events = [] if seq is None else history.events_after(seq, _MOST_EVENTS_BEHIND)
        if seq is None or not 0 < len(events) < _MOST_EVENTS_BEHIND or events[0][0] != seq + 1:
            events = [history.snapshot()]
        for number, event in events:
            params = f'{{"conversationId":"{conversation_id}","seq":{number},"event":{event}}}'
            self._services.client.notify_json(methods.EVENT, params)
        return events[-1][0]
