"""The tokens and cost of every model call."""

from collections.abc import Collection, Iterable
from typing import Literal

from attrs import astuple, frozen

from oar_ls.store.database import Database

_SUMS = """
    count(*), total(input), total(output), total(cache_read), total(cache_write),
    total(cost) FILTER (WHERE NOT on_plan), total(cost) FILTER (WHERE on_plan), count(cost), total(on_plan),
    count(*) FILTER (WHERE cost IS NULL AND NOT on_plan AND input + output + cache_read + cache_write > 0)
"""
_GROUPS = {"day": "date(at / 1000, 'unixepoch', 'localtime')", "model": "model", "folder": "folder"}


@frozen(kw_only=True)
class Entry:
    """The fields are the table's columns, in order."""

    conversation: str
    turn: str
    id: str
    at: int
    provider: str
    folder: str
    model: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost: float | None
    price_list: str | None
    on_plan: bool
    note: str | None


@frozen
class Totals:
    entries: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    spent: float
    """Money, so nothing that a plan paid for."""
    covered: float
    """The worth of what a plan paid for."""
    priced: int
    on_plan: int
    unpriced: int
    """Entries that cost money, of an unknown amount."""

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


def _totals(row: list[float]) -> Totals:
    entries, tokens_in, tokens_out, read, written, spent, covered, priced, on_plan, unpriced = row
    counts = (int(entries), int(tokens_in), int(tokens_out), int(read), int(written))
    return Totals(*counts, spent, covered, int(priced), int(on_plan), int(unpriced))


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def book(self, conversation: str, turn: str, entries: Iterable[Entry], replaces: Iterable[str]) -> None:
        where = "conversation = ? AND turn = ? AND id = ?"
        with self._db.transaction():
            for replaced in replaces:
                self._db.run(f"DELETE FROM ledger WHERE {where}", conversation, turn, replaced)
            for entry in entries:
                values = astuple(entry)
                self._db.run(f"INSERT OR REPLACE INTO ledger VALUES ({_marks(values)})", *values)

    def unpriced(self, models: Collection[str]) -> list[Entry]:
        """Those whose price is yet to be looked up, and those of `models` that have none."""
        costless = "SELECT * FROM ledger WHERE cost IS NULL AND"
        rows = self._db.all(f"{costless} price_list > ''")
        if models:
            rows += self._db.all(f"{costless} price_list IS NULL AND model IN ({_marks(models)})", *models)
        return [Entry(**dict(zip(Entry.__annotations__, row, strict=True))) for row in rows]

    def price(self, entry: Entry, cost: float | None) -> None:
        """Leaves alone an entry that has been replaced meanwhile."""
        self._db.run(
            "UPDATE ledger SET cost = ?, price_list = NULL "
            "WHERE conversation = ? AND turn = ? AND id = ? AND at = ? AND cost IS NULL",
            *(cost, entry.conversation, entry.turn, entry.id, entry.at),
        )

    def turn(self, conversation: str, turn: str) -> tuple[Totals, str | None]:
        """Its totals, and its latest note."""
        of_turn = "FROM ledger WHERE conversation = ? AND turn = ?"
        note = self._db.one(f"SELECT note {of_turn} AND note > '' ORDER BY rowid DESC", conversation, turn)
        return _totals(self._db.all(f"SELECT {_SUMS} {of_turn}", conversation, turn)[0]), note

    def spent(self, providers: Collection[str], since: int) -> float:
        sql = f"SELECT total(cost) FROM ledger WHERE at >= ? AND provider IN ({_marks(providers)})"
        return float(self._db.one(sql, since, *providers))

    def totals(self, since: int, providers: Collection[str] = ()) -> Totals:
        """Of every provider, when none is named."""
        only = f"AND provider IN ({_marks(providers)})" if providers else ""
        return _totals(self._db.all(f"SELECT {_SUMS} FROM ledger WHERE at >= ? {only}", since, *providers)[0])

    def by(self, group: Literal["day", "model", "folder"], since: int) -> dict[str, Totals]:
        sql = f"SELECT {_GROUPS[group]}, {_SUMS} FROM ledger WHERE at >= ? GROUP BY 1 ORDER BY 1"
        return {name: _totals(sums) for name, *sums in self._db.all(sql, since)}
