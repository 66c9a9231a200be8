"""Booking what a conversation spends: provisionally at each model call, then as the vendor settles it."""

import uuid
from collections.abc import Collection, Mapping

from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services
from oar_ls.protocol.conversation import Usage
from oar_ls.providers import updates
from oar_ls.providers.updates import AgentError, Spend

Booking = tuple[str, Mapping[str, Spend], Collection[str]]
"""A turn's id, entries to book on it, and the entries that they replace."""


def over_cap(services: Services, provider: str) -> AgentError | None:
    left = services.usage.cap_left(provider)
    if left is None or left > 0:
        return None
    return AgentError("capReached", "This month's spending cap for this key has been reached.")


class Spending:
    """Background work between turns is booked on the last one."""

    def __init__(self, services: Services, record: Record) -> None:
        self._services = services
        self._record = record
        self._provisional: dict[str, str] = {}
        self._turns: set[str] = set()

    def bookings(self, update: updates.Spent | updates.Settled) -> list[Booking]:
        if self._record.turn is None:
            return []
        turn_id = self._record.turn.id
        self._turns.add(turn_id)
        if isinstance(update, updates.Spent):
            key = self._record.memory.key(update.id)
            return [(self._provisional.setdefault(key, turn_id), {key: update.spend}, ())]
        provisional, self._provisional = self._provisional, {}
        settled = {uuid.uuid4().hex: spend for spend in update.spends}
        return [
            (
                each,
                settled if each == turn_id else {},
                [key for key, turn in provisional.items() if turn == each],
            )
            for each in {turn_id, *provisional.values()}
        ]

    def session_ended(self) -> None:
        """What a dead session never settled stays booked as it is."""
        self._provisional = {}

    async def total(self, turn_id: str) -> Usage | None:
        return await self._services.usage.total(self._record.id, turn_id) if turn_id in self._turns else None

    async def book(self, booking: Booking) -> None:
        turn_id, entries, replaces = booking
        last = self._record.turn
        turn = last if last and last.id == turn_id else self._record.history.turn(turn_id)
        await self._services.usage.book(
            conversation_id=self._record.id,
            turn_id=turn_id,
            provider=turn.provider if turn else self._record.conversation.provider,
            folder=self._record.conversation.folder,
            entries=entries,
            replaces=replaces,
        )
