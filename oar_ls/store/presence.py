"""The open windows: what each follows, and which files it has not saved."""

from collections.abc import Iterable

from oar_ls.store.shared import Store


class Presence:
    """What a killed server left behind counts for nothing, and is cleared by the next one to start."""

    def __init__(self, store: Store) -> None:
        self._db = store.db
        self._servers = store.servers
        self._me = store.servers.me

    def arrive(self, *, editor: bool) -> None:
        with self._db.transaction():
            for server in self._db.column("SELECT server FROM windows UNION SELECT sender FROM commands"):
                if not self._servers.is_alive(server):
                    self._db.run("DELETE FROM windows WHERE server = ?", server)
                    self._db.run("DELETE FROM commands WHERE sender = ?", server)
            self._db.run("INSERT INTO windows VALUES (?, ?)", self._me, editor)

    def leave(self) -> None:
        self._db.run("DELETE FROM windows WHERE server = ?", self._me)

    def is_open(self, server: str) -> bool:
        return bool(self._db.one("SELECT 1 FROM windows WHERE server = ?", server))

    def follow(self, conversation_id: str) -> None:
        sql = "INSERT OR IGNORE INTO followers SELECT ?, server FROM windows WHERE server = ?"
        self._db.run(sql, conversation_id, self._me)

    def unfollow(self, conversation_id: str) -> None:
        self._db.run("DELETE FROM followers WHERE conversation = ? AND server = ?", conversation_id, self._me)

    def followers(self, conversation_id: str) -> list[str]:
        """Quick, for signalling: it may name a dead server."""
        return self._db.column("SELECT server FROM followers WHERE conversation = ?", conversation_id)

    def watchers(self, conversation_id: str) -> dict[str, bool]:
        """The live followers, and whether each is an editor."""
        sql = "SELECT server, editor FROM followers JOIN windows USING (server) WHERE conversation = ?"
        rows = self._db.all(sql, conversation_id)
        return {server: bool(editor) for server, editor in rows if self._servers.is_alive(server)}

    def set_unsaved(self, paths: Iterable[str]) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM unsaved WHERE server = ?", self._me)
            for path in set(paths):
                self._db.run(
                    "INSERT INTO unsaved SELECT ?, server FROM windows WHERE server = ?", path, self._me
                )

    def unsaved_in(self, path: str) -> list[str]:
        servers = self._db.column("SELECT server FROM unsaved WHERE path = ?", path)
        return [server for server in servers if self._servers.is_alive(server)]
