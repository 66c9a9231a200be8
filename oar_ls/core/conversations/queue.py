"""The messages that wait for their turn."""

from oar_ls.core.conversations import buttons, modes
from oar_ls.core.conversations.record import Record
from oar_ls.protocol.common import Mode
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Item


class Queue:
    def __init__(self, record: Record) -> None:
        self._record = record

    def next(self) -> Item | None:
        """The message that may run now. A plan on the board holds the queue too."""
        if self._record.conversation.queue_held or self._record.items("pending"):
            return None
        return next(iter(self._record.items("queued")), None)

    def add(self, *messages: Item) -> None:
        with self._record.change():
            for message in messages:
                self._record.add(message, status="queued", turn_id=None, actions=None)

    def add_first(self, *messages: Item) -> None:
        if messages:
            self.add(*messages, *self._record.items("queued"))

    def hold(self) -> None:
        self._record.update(queue_held=True)

    def resume(self) -> None:
        self._record.update(queue_held=False)

    def edit(self, item_id: str, text: str) -> None:
        self._record.put(self._waiting(item_id), text=text)

    def cancel(self, item_id: str) -> None:
        self._record.put(self._waiting(item_id), status="cancelled")

    def move(self, item_id: str, index: int) -> None:
        moved = self._waiting(item_id)
        messages = [message for message in self._record.items("queued") if message.id != item_id]
        messages.insert(max(index, 0), moved)
        self.add(*messages)

    def lower_to(self, mode: Mode) -> None:
        """No message that waits already may raise the mode above one that the user has just gone down to."""
        for message in self._record.items("queued"):
            if message.mode and modes.is_above(message.mode, mode):
                self._record.put(message, mode=mode)

    def give_back(self, message: Item) -> None:
        """For one that was on its way when the turn was cut off. Only the user sends it again."""
        self._record.put(message, status="undelivered", actions=[buttons.resend(self._record.id, message.id)])

    def _waiting(self, item_id: str) -> Item:
        item = self._record.item(item_id)
        if item is None or item.status != "queued":
            raise OarError("notFound", "That message is no longer waiting.")
        return item
