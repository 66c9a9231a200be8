"""Writing one conversation. Only the holder of its lock does, inside a transaction."""

from collections.abc import Callable

from oar_ls.protocol.conversation import Conversation, Task, Turn
from oar_ls.protocol.convert import dumps, loads
from oar_ls.protocol.events import AppendEvent
from oar_ls.protocol.items import Item
from oar_ls.store import search
from oar_ls.store.database import Database
from oar_ls.store.history import History
from oar_ls.store.listing import Listing

_TAIL = 100
"""How many events outlive their turn, so that a follower which is a little behind needs no snapshot."""


def is_open(item: Item) -> bool:
    return item.status in ("queued", "sending", "running", "pending")


class Journal:
    """Each write updates the record and adds the event that tells of it."""

    def __init__(self, db: Database, conversation_id: str, redact: Callable[[str], str]) -> None:
        self._db = db
        self._id = conversation_id
        self._redact = redact
        self._keep_from = 0
        self.seq = History(db, conversation_id).seq()

    def put_conversation(self, conversation: Conversation, *, relist: bool) -> None:
        Listing(self._db).save(conversation, self._announce("conversation", conversation), relist=relist)

    def put_turn(self, turn: Turn) -> None:
        self._db.run(
            """INSERT INTO turns (conversation, id, data) VALUES (?, ?, ?)
            ON CONFLICT (conversation, id) DO UPDATE SET data = excluded.data""",
            self._id,
            turn.id,
            self._announce("turn", turn),
        )

    def put_task(self, task: Task) -> None:
        self._db.run(
            """INSERT INTO tasks (conversation, id, running, data) VALUES (?, ?, ?, ?)
            ON CONFLICT (conversation, id) DO UPDATE SET running = excluded.running, data = excluded.data""",
            self._id,
            task.id,
            task.status == "running",
            self._announce("task", task),
        )

    def put_item(self, item: Item) -> None:
        data = self._announce("item", item)
        number = self._db.one(
            """INSERT INTO items (conversation, id, position, turn, parent, open, seq, data)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (conversation, id) DO UPDATE SET
            position = excluded.position, turn = excluded.turn, parent = excluded.parent,
            open = excluded.open, seq = excluded.seq, data = excluded.data RETURNING number""",
            self._id,
            item.id,
            item.position,
            item.turn_id,
            item.parent_id,
            is_open(item),
            self.seq,
            data,
        )
        if not is_open(item):
            search.index(self._db, number, loads(data, Item))

    def append(self, item_id: str, text: str) -> None:
        self._add_event(self._redact(dumps(AppendEvent(item_id=item_id, text=text))))

    def put_agent(self, data: str) -> None:
        self._db.run("UPDATE conversations SET agent = ? WHERE id = ?", data, self._id)

    def trim(self) -> None:
        """Drops old events, but none that an open item's text still depends on."""
        self._db.run(
            """DELETE FROM events WHERE conversation = ?1 AND seq <= min(?2, (
                SELECT coalesce(min(seq), ?2) FROM items INDEXED BY open_items
                WHERE conversation = ?1 AND open AND json_extract(data, '$.status') = 'running'))""",
            self._id,
            max(self.seq - _TAIL, self._keep_from - 1),
        )

    def _announce(self, kind: str, value: object) -> str:
        data = self._redact(plain := dumps(value))
        if data != plain:  # The key may have streamed in pieces, which the events before this one hold.
            self._keep_from = self.seq + 1
        self._add_event(f'{{"type":"{kind}","{kind}":{data}}}')
        return data

    def _add_event(self, data: str) -> None:
        self.seq += 1
        self._db.run("INSERT INTO events VALUES (?, ?, ?)", self._id, self.seq, data)
        self._db.run("UPDATE conversations SET seq = ? WHERE id = ?", self.seq, self._id)


def copy_transcript(db: Database, source: str, target: str, last_turn: str) -> None:
    """Fills a new conversation with another's finished items and its plan board, up to a turn."""
    db.run(
        """INSERT INTO turns (conversation, id, data)
        SELECT ?2, id, json_remove(data, '$.changes', '$.failure.actions', '$.resumesAt') FROM turns
        WHERE conversation = ?1 AND number <= (SELECT number FROM turns WHERE conversation = ?1 AND id = ?3)
        ORDER BY number""",
        source,
        target,
        last_turn,
    )
    # The source's id occurs in its items only in Resend buttons and in the paths of its files, which are copied too.
    db.run(
        """INSERT INTO items (conversation, id, position, turn, parent, open, seq, data)
        SELECT ?2, id, position, turn, parent, open, 0, replace(data, ?1, ?2) FROM items
        WHERE conversation = ?1 AND (NOT open OR json_extract(data, '$.card.type') = 'plan')
        AND turn IN (SELECT id FROM turns WHERE conversation = ?2)""",
        source,
        target,
    )
    db.run(
        """INSERT INTO search (rowid, text) SELECT copy.number, search.text FROM items AS copy
        JOIN items AS original ON original.conversation = ?1 AND original.id = copy.id
        JOIN search ON search.rowid = original.number WHERE copy.conversation = ?2""",
        source,
        target,
    )
    db.run(
        "UPDATE conversations SET seq = (SELECT seq FROM conversations WHERE id = ?1) WHERE id = ?2",
        source,
        target,
    )
