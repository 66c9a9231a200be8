"""The connection to the shared SQLite database. Statements are short, and run on the event loop."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio

from oar_ls.protocol.errors import OarError

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damage_mark(path: Path) -> Path:
    """Exists when a server has met damage, so that the next one to start alone sets the file aside."""
    return path.with_suffix(".suspect")


def _storable(values: tuple[Any, ...]) -> list[Any]:
    """SQLite refuses half a surrogate pair, which is what an agent leaves when it cuts an emoji in two."""
    return [
        each.encode(errors="backslashreplace").decode() if type(each) is str and not each.isascii() else each
        for each in values
    ]


class Database:
    """Every failure is an `OarError("storage")`. Outside `transaction`, each statement commits by itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self.connection = sqlite3.connect(path, timeout=10, isolation_level=None)

    def all(self, sql: str, *values: Any) -> list[Any]:
        with self._explained():
            return self.connection.execute(sql, _storable(values)).fetchall()

    def one(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.all(sql, *values)
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.all(sql, *values)]

    def run(self, sql: str, *values: Any) -> int:
        """Returns how many rows changed."""
        with self._explained():
            return self.connection.execute(sql, _storable(values)).rowcount

    def script(self, sql: str) -> None:
        with self._explained():
            self.connection.executescript(sql)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Joins the open one, if any. Never await inside it."""
        if self.connection.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE" if write else "BEGIN")
            yield
            self.run("COMMIT")
        finally:
            self.connection.rollback()

    async def sync(self) -> None:
        """A commit survives the end of any process. After this, those so far also survive a power cut."""

        def flush() -> None:
            with Path(f"{self.path}-wal").open("r+b") as log:
                os.fsync(log)

        try:
            await anyio.to_thread.run_sync(flush)
        except OSError as error:
            raise OarError("storage", f"The history in {self.path} cannot be written: {error}.") from error

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                raise OarError("storage", f"The history in {self.path} cannot be used: {error}.") from error
            damage_mark(self.path).touch()
            advice = "Close every oar-ls window and start again: the file will be set aside, not deleted."
            raise OarError("storage", f"The history in {self.path} is damaged. {advice}") from error
