"""The owner's copy of a conversation, through which every change is stored and announced."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import anyio
from attrs import evolve

from oar_ls.core.conversations import state
from oar_ls.core.conversations.memory import Memory
from oar_ls.core.conversations.services import Services
from oar_ls.protocol.common import now
from oar_ls.protocol.conversation import Conversation, Task, Turn
from oar_ls.protocol.convert import dumps
from oar_ls.protocol.items import Item, ItemStatus
from oar_ls.store.journal import Journal, is_open
from oar_ls.store.signals import Bell, Topic

_MERGE_SECONDS = 1 / 30


def _listed(conversation: Conversation) -> tuple[object, ...]:
    c = conversation
    return c.title, c.state, c.archived, c.updated_at, c.provider, c.folder


class Record:
    """When a change fails, memory and store may disagree: `broken` is called, and this record is not used again."""

    def __init__(self, services: Services, conversation_id: str, broken: Callable[[Exception], None]) -> None:
        self._services = services
        self._broken = broken
        self.id = conversation_id
        self.files = services.store.paths.conversation(conversation_id)
        self.history = services.history(conversation_id)
        self.conversation = self._stored = services.listing.get(conversation_id)
        self.memory = Memory.of(self.history)
        self.turn = self.history.last_turn()
        """The last turn, live or not."""
        self.open = {item.id: item for item in self.history.open_items()}
        """Waiting, running and pending items. A streaming one has its whole text only through `item`."""
        self.tasks = {task.id: task for task in self.history.running_tasks()}
        self.steerable = False
        self._journal = Journal(services.store.db, conversation_id, services.redact)
        self._busy = services.listing.is_busy(conversation_id)
        self._streamed: dict[str, list[str]] = {}
        self._unsent: dict[str, list[str]] = {}
        self._streaming = Bell()
        self._changing = False
        self._failure: Exception | None = None

    @property
    def turn_id(self) -> str | None:
        return self.turn.id if self.turn else None

    @contextmanager
    def change(self) -> Iterator[None]:
        """Makes several changes one. Check input before entering, and never await inside."""
        if self._changing:
            yield
            return
        if self._failure:
            raise self._failure
        self._changing = True
        seq, listed = self._journal.seq, _listed(self._stored)
        try:
            with self._services.store.db.transaction():
                while self._unsent:
                    item_id, pieces = self._unsent.popitem()
                    self._journal.append(item_id, "".join(pieces))
                yield
                self._derive()
            if self._journal.seq != seq:
                self._services.store.signals.send(self.id, self._services.editors.presence.followers(self.id))
            if _listed(self._stored) != listed:
                self._services.store.signals.broadcast(Topic.LIST)
        except Exception as error:
            self._failure = error
            self._broken(error)
            raise
        finally:
            self._changing = False

    def update(self, **fields: Any) -> None:
        with self.change():
            self.conversation = evolve(self.conversation, **fields)

    def remember(self, **fields: Any) -> None:
        memory = evolve(self.memory, **fields)
        if memory != self.memory:
            with self.change():
                self.memory = memory
                self._journal.put_agent(dumps(memory))

    def set_steerable(self, steerable: bool) -> None:
        with self.change():
            self.steerable = steerable

    def add_turn(self, turn: Turn) -> None:
        with self.change():
            self.turn = turn
            self._journal.put_turn(turn)

    def update_turn(self, turn_id: str, **fields: Any) -> None:
        is_last = self.turn is not None and self.turn.id == turn_id
        before = self.turn if is_last else self.history.turn(turn_id)
        if before is None or (turn := evolve(before, **fields)) == before:
            return
        with self.change():
            self._journal.put_turn(turn)
            if is_last:
                self.turn = turn
            if not state.is_live(turn):
                self._journal.trim()

    def put_task(self, task: Task) -> None:
        with self.change():
            self._journal.put_task(task)
            self.tasks[task.id] = task
            if task.status != "running":
                del self.tasks[task.id]

    def item(self, item_id: str) -> Item | None:
        if item := self.open.get(item_id):
            return evolve(item, text=item.text + "".join(self._streamed.get(item_id, ())))
        return self.history.item(item_id)

    def items(self, status: ItemStatus) -> list[Item]:
        """The open items with this status, in order."""
        found = (
            item for key, each in self.open.items() if each.status == status and (item := self.item(key))
        )
        return sorted(found, key=lambda item: item.position)

    def add(self, item: Item, **fields: Any) -> Item:
        """Puts an item, new or not, at the end of the transcript."""
        with self.change():
            return self.put(
                item, position=self._journal.seq + 1, created_at=item.created_at or now(), **fields
            )

    def put(self, item: Item, **fields: Any) -> Item:
        item = evolve(item, **fields)
        self._unsent.pop(item.id, None)
        self._streamed.pop(item.id, None)
        with self.change():
            self._journal.put_item(item)
            self.open[item.id] = item
            if not is_open(item):
                del self.open[item.id]
        return item

    def append(self, item_id: str, text: str) -> None:
        """Adds to a running item's text. It is stored with the next change, or within a moment."""
        self._streamed.setdefault(item_id, []).append(text)
        self._unsent.setdefault(item_id, []).append(text)
        self._streaming.ring()

    async def merge_deltas(self) -> None:
        while True:
            await self._streaming.wait()
            await anyio.sleep(_MERGE_SECONDS)
            if self._unsent:
                with self.change():
                    pass

    def _derive(self) -> None:
        items = self.open.values()
        if self.turn and (turn := state.with_status(self.turn, items)) != self.turn:
            self.turn = turn
            self._journal.put_turn(turn)
        self.conversation = conversation = state.with_state(
            self.conversation, self.turn, items, steerable=self.steerable, unread=self.memory.unread
        )
        if conversation != self._stored:
            self._journal.put_conversation(
                conversation, relist=_listed(conversation) != _listed(self._stored)
            )
            self._stored = conversation
        busy = bool(
            state.is_live(self.turn)
            or self.tasks
            or (self.turn and self.turn.resumes_at)
            or (conversation.send_action == "queue" and conversation.state != "needsYou")
        )
        if busy != self._busy:
            self._busy = busy
            self._services.listing.set_busy(self.id, busy)
