"""Cards: stored items that wait for the user. Silence never answers one."""

import asyncio
import uuid
from typing import Literal

from attrs import evolve

from oar_ls.core.conversations.answers import Answer, read_answer
from oar_ls.core.conversations.record import Record
from oar_ls.protocol.chat import AnswerParams
from oar_ls.protocol.common import Choice
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Card, Item, ItemStatus

PLAN_BOARD = Card(
    type="plan",
    title="Plan ready for review",
    choices=[
        Choice(id="autopilot", label="Implement in autopilot"),
        Choice(id="agent", label="Stop here and prompt myself"),
        Choice(id="stop", label="Stop here"),
        Choice(id="revise", label="Revise"),
    ],
)


class Cards:
    """An agent waits for its approvals and questions. Nothing waits for a plan, so it outlives turn and server."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._waiters: dict[str, asyncio.Future[Answer | None]] = {}

    @property
    def awaited(self) -> bool:
        return bool(self._waiters)

    async def ask(self, card: Card, text: str = "") -> Answer | None:
        """None when the card expired."""
        item = self._show(card, text)
        waiter = self._waiters[item.id] = asyncio.Future[Answer | None]()
        try:
            return await waiter
        finally:
            if self._waiters.pop(item.id, None):
                self._close(item, "expired", "Expired: the agent no longer waits for this")

    def show_plan(self, text: str) -> None:
        with self._record.change():
            self.expire_plan()
            self._show(PLAN_BOARD, text)

    def read(self, params: AnswerParams) -> tuple[Item, Answer]:
        """Checks an answer, and changes nothing."""
        item = self._record.item(params.item_id)
        if item is None or item.card is None:
            raise OarError("notFound", "There is no such card in this conversation.")
        if item.status == "answered":
            raise OarError("cardClosed", f"This card was already answered: {item.card.outcome}.")
        if item.status != "pending":
            raise OarError("cardClosed", f"This card takes no answer. {item.card.outcome}.")
        return item, read_answer(item.card, params)

    def answer(self, item: Item, answer: Answer) -> None:
        self._close(item, "answered", answer.outcome)
        self._wake(item, answer)

    def expire(self, why: str, only: Literal["approval"] | None = None) -> None:
        """Closes the approvals and questions."""
        for item in self._record.items("pending"):
            if item.card and item.card.type != "plan" and only in (None, item.card.type):
                self._close(item, "expired", f"Expired: {why}")
                self._wake(item, None)

    def expire_plan(self) -> None:
        for item in self._record.items("pending"):
            if item.card and item.card.type == "plan":
                self._close(item, "expired", "Set aside: the conversation went on")

    def _show(self, card: Card, text: str) -> Item:
        item = Item(
            id=uuid.uuid4().hex,
            kind="card",
            status="pending",
            text=text,
            card=card,
            turn_id=self._record.turn_id,
        )
        return self._record.add(item)

    def _close(self, item: Item, status: ItemStatus, outcome: str) -> None:
        self._record.put(item, status=status, card=item.card and evolve(item.card, outcome=outcome))

    def _wake(self, item: Item, answer: Answer | None) -> None:
        if (waiter := self._waiters.pop(item.id, None)) and not waiter.done():
            waiter.set_result(answer)
