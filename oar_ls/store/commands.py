"""Requests between servers, as rows. The sender adds and removes a row; its addressee fills in the result."""

from attrs import frozen

from oar_ls.store.database import Database


@frozen
class CommandRow:
    id: int
    sender: str
    method: str
    params: str


class Commands:
    def __init__(self, db: Database) -> None:
        self._db = db

    def post(self, address: str, sender: str, method: str, params: str) -> int:
        sql = "INSERT INTO commands (address, sender, method, params) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self._db.one(sql, address, sender, method, params))

    def unanswered(self, address: str) -> list[CommandRow]:
        sql = (
            "SELECT id, sender, method, params FROM commands WHERE address = ? AND result IS NULL ORDER BY id"
        )
        return [CommandRow(*row) for row in self._db.all(sql, address)]

    def answer(self, row_id: int, result: str) -> None:
        self._db.run("UPDATE commands SET result = ? WHERE id = ?", result, row_id)

    def result(self, row_id: int) -> str | None:
        result: str | None = self._db.one("SELECT result FROM commands WHERE id = ?", row_id)
        return result

    def remove(self, row_id: int) -> None:
        self._db.run("DELETE FROM commands WHERE id = ?", row_id)
