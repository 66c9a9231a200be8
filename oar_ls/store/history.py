"""Reading one conversation's turns, items, tasks and events. Any server may."""

import json
from collections.abc import Iterator, Sequence

from attrs import evolve

from oar_ls.protocol.conversation import Task, Turn
from oar_ls.protocol.convert import dumps, loads
from oar_ls.protocol.history import HistoryResult
from oar_ls.protocol.items import Item
from oar_ls.store.database import Database
from oar_ls.store.listing import not_found, read_conversation

PAGE = 80
_TASKS_SHOWN = 50
_END = 2**62


class History:
    def __init__(self, db: Database, conversation_id: str) -> None:
        self._db = db
        self._id = conversation_id

    def seq(self) -> int:
        seq: int | None = self._db.one("SELECT seq FROM conversations WHERE id = ?", self._id)
        if seq is None:
            raise not_found(self._id)
        return seq

    def agent(self) -> str:
        return self._db.one("SELECT agent FROM conversations WHERE id = ?", self._id) or "{}"

    def events_after(self, seq: int, limit: int) -> list[tuple[int, str]]:
        sql = "SELECT seq, data FROM events WHERE conversation = ? AND seq > ? ORDER BY seq LIMIT ?"
        return self._db.all(sql, self._id, seq, limit)

    def item(self, item_id: str) -> Item | None:
        data = self._db.one("SELECT data FROM items WHERE conversation = ? AND id = ?", self._id, item_id)
        return loads(data, Item) if data else None

    def open_items(self) -> list[Item]:
        """With the text that has streamed into them so far."""
        rows = self._db.all(
            "SELECT seq, data FROM items INDEXED BY open_items WHERE conversation = ? AND open", self._id
        )
        stored = [(seq, loads(data, Item)) for seq, data in rows]
        since = {item.id: seq for seq, item in stored if item.status == "running"}
        streamed: dict[str, list[str]] = {item.id: [item.text] for _, item in stored}
        for seq, data in self.events_after(min(since.values(), default=_END), -1):
            event = json.loads(data)
            if event["type"] == "append" and seq > since.get(event["itemId"], _END):
                streamed[event["itemId"]].append(event["text"])
        items = (evolve(item, text="".join(streamed[item.id])) for _, item in stored)
        return sorted(items, key=lambda item: item.position)

    def newest_first(self) -> Iterator[Item]:
        """The main transcript, without the subagents' records."""
        before = _END
        while rows := self._top_level(before):
            yield from (loads(data, Item) for *_, data in rows)
            before = rows[-1][1]

    def everything(self) -> tuple[list[Turn], list[Item]]:
        with self._db.transaction(write=False):
            rows = self._db.column("SELECT data FROM items WHERE conversation = ? AND NOT open", self._id)
            items = [*(loads(data, Item) for data in rows), *self.open_items()]
            turns = [loads(data, Turn) for data in self._turns_between(0, _END)]
        return turns, sorted(items, key=lambda item: item.position)

    def turn(self, turn_id: str) -> Turn | None:
        data = self._db.one("SELECT data FROM turns WHERE conversation = ? AND id = ?", self._id, turn_id)
        return loads(data, Turn) if data else None

    def last_turn(self) -> Turn | None:
        data = self._db.one(
            "SELECT data FROM turns WHERE conversation = ? ORDER BY number DESC LIMIT 1", self._id
        )
        return loads(data, Turn) if data else None

    def task(self, task_id: str) -> Task | None:
        data = self._db.one("SELECT data FROM tasks WHERE conversation = ? AND id = ?", self._id, task_id)
        return loads(data, Task) if data else None

    def running_tasks(self) -> list[Task]:
        rows = self._db.column("SELECT data FROM tasks WHERE conversation = ? AND running", self._id)
        return [loads(data, Task) for data in rows]

    def page(self, before: int) -> HistoryResult:
        with self._db.transaction(write=False):
            self.seq()
            turns, items, cursor = self._page(before, ())
        return HistoryResult(
            turns=[loads(data, Turn) for data in turns],
            items=[loads(data, Item) for data in items],
            older_cursor=cursor,
        )

    def snapshot(self) -> tuple[int, str]:
        """The last `seq`, and the snapshot event as JSON. It is joined from the stored text, which is quickest."""
        with self._db.transaction(write=False):
            seq = self.seq()
            conversation = read_conversation(
                self._db.one("SELECT data FROM conversations WHERE id = ?", self._id)
            )
            tasks = self._db.column(
                "SELECT data FROM tasks WHERE conversation = ? ORDER BY running DESC, number DESC LIMIT ?",
                self._id,
                _TASKS_SHOWN,
            )
            turns, items, cursor = self._page(_END, self.open_items())
        tasks.sort(key=lambda data: json.loads(data)["startedAt"])
        older = f',"olderCursor":"{cursor}"' if cursor else ""
        return seq, (
            f'{{"type":"snapshot","conversation":{dumps(conversation)},"turns":[{",".join(turns)}],'
            f'"items":[{",".join(items)}],"tasks":[{",".join(tasks)}]{older}}}'
        )

    def _top_level(self, before: int, limit: int = PAGE) -> list[tuple[str, int, str | None, str]]:
        return self._db.all(
            """SELECT id, position, turn, data FROM items WHERE conversation = ? AND parent IS NULL AND position < ?
            ORDER BY position DESC LIMIT ?""",
            self._id,
            before,
            limit,
        )

    def _page(self, before: int, also: Sequence[Item]) -> tuple[list[str], list[str], str | None]:
        rows = self._top_level(before, PAGE + 1)
        cursor = str(rows[PAGE - 1][1]) if len(rows) > PAGE else None
        found = {key: (position, data) for key, position, _, data in rows[:PAGE]}
        found |= {item.id: (item.position, dumps(item)) for item in also}
        parents = list(found)
        while parents:
            children = self._db.all(
                """SELECT id, position, data FROM items
                WHERE conversation = ? AND parent IN (SELECT value FROM json_each(?))""",
                self._id,
                json.dumps(parents),
            )
            parents = [key for key, *_ in children if key not in found]
            found = {key: (position, data) for key, position, data in children} | found
        first, last = self._db.all(
            """SELECT min(number), max(number) FROM turns INDEXED BY turns_by_id
            WHERE conversation = ? AND id IN (SELECT value FROM json_each(?))""",
            self._id,
            json.dumps([turn for _, _, turn, _ in rows[:PAGE]]),
        )[0]
        turns = self._turns_between(first or 0, _END if before == _END else last or 0)
        return turns, [data for _, data in sorted(found.values())], cursor

    def _turns_between(self, first: int, last: int) -> list[str]:
        sql = "SELECT data FROM turns WHERE conversation = ? AND number BETWEEN ? AND ? ORDER BY number"
        return self._db.column(sql, self._id, first, last)
