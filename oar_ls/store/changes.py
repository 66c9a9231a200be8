"""The log of who was writing where, which all servers share. Times are nanoseconds since the epoch."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import frozen

from oar_ls.store.shared import Store

_KEPT_FOR = 2 * 24 * 3600 * 10**9
_FOREVER = 2**63 - 1


@frozen
class Write:
    conversation: str | None
    """None for the user's own."""
    path: Path
    command: str | None
    """Set when anything under the path may be written."""
    started: int
    ended: int


class Writes:
    def __init__(self, store: Store) -> None:
        self._db = store.db
        self._servers = store.servers

    def open(self, conversation: str, paths: Iterable[Path], command: str | None) -> list[int]:
        sql = "INSERT INTO writes (conversation, server, path, command, started) VALUES (?, ?, ?, ?, ?) RETURNING id"
        return [
            self._db.one(sql, conversation, self._servers.me, os.fsencode(path), command, time.time_ns())
            for path in paths
        ]

    def close(self, rows: Iterable[int]) -> None:
        for row in rows:
            self._db.run("UPDATE writes SET ended = ? WHERE id = ? AND ended IS NULL", time.time_ns(), row)

    def by_user(self, files: Mapping[Path, int]) -> None:
        """Files that the user has just written, each with its time of change."""
        sql = "INSERT INTO writes (server, path, started, ended) VALUES (?, ?, ?, ?)"
        with self._db.transaction():
            self._db.run("DELETE FROM writes WHERE ended < ?", time.time_ns() - _KEPT_FOR)
            for path, changed in files.items():
                self._db.run(sql, self._servers.me, os.fsencode(path), changed, changed)

    def since(self, moment: int) -> list[Write]:
        for server in self._db.column("SELECT DISTINCT server FROM writes WHERE ended IS NULL"):
            if not self._servers.is_alive(server):
                self._db.run("UPDATE writes SET ended = started WHERE server = ? AND ended IS NULL", server)
        self._db.run("DELETE FROM writes WHERE ended < ?", time.time_ns() - _KEPT_FOR)
        rows = self._db.all(
            "SELECT conversation, path, command, started, ended FROM writes WHERE ended >= ? OR ended IS NULL",
            moment,
        )
        return [
            Write(conversation, Path(os.fsdecode(path)), command, started, ended or _FOREVER)
            for conversation, path, command, started, ended in rows
        ]

    def forget(self, conversation: str) -> None:
        self._db.run("DELETE FROM writes WHERE conversation = ?", conversation)
