"""Readings that are slow to take, kept for other windows and the next start."""

from typing import TypeVar

from oar_ls.protocol.convert import dumps, loads
from oar_ls.protocol.errors import OarError
from oar_ls.store.database import Database

T = TypeVar("T")


class Cache:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, kind: type[T]) -> T | None:
        data = self._db.one("SELECT data FROM cache WHERE name = ?", name)
        try:
            return None if data is None else loads(data, kind)
        except OarError:  # Another version wrote it.
            return None

    def put(self, name: str, value: object) -> None:
        self._db.run("INSERT OR REPLACE INTO cache VALUES (?, ?)", name, dumps(value))
