"""What the user has decided about folders, by real path."""

from oar_ls.protocol.folder import Rule
from oar_ls.store.database import Database


class Folders:
    def __init__(self, db: Database) -> None:
        self._db = db

    def trust(self, folder: str) -> bool | None:
        """None when the user was never asked."""
        trusted = self._db.one("SELECT trusted FROM trust WHERE folder = ?", folder)
        return None if trusted is None else bool(trusted)

    def set_trust(self, folder: str, trusted: bool) -> None:
        self._db.run("INSERT OR REPLACE INTO trust VALUES (?, ?)", folder, trusted)

    def accepts_ungated(self, folder: str, provider: str) -> bool:
        return bool(self._db.one("SELECT 1 FROM ungated WHERE folder = ? AND provider = ?", folder, provider))

    def accept_ungated(self, folder: str, provider: str) -> None:
        self._db.run("INSERT OR IGNORE INTO ungated VALUES (?, ?)", folder, provider)

    def rules(self, folder: str) -> list[Rule]:
        rows = self._db.all("SELECT id, label FROM rules WHERE folder = ? ORDER BY id", folder)
        return [Rule(id=number, label=label) for number, label in rows]

    def patterns(self, folder: str) -> list[str]:
        return self._db.column("SELECT pattern FROM rules WHERE folder = ?", folder)

    def add_rule(self, folder: str, pattern: str, label: str) -> None:
        self._db.run(
            "INSERT OR IGNORE INTO rules (folder, pattern, label) VALUES (?, ?, ?)", folder, pattern, label
        )

    def remove_rule(self, rule_id: int) -> None:
        self._db.run("DELETE FROM rules WHERE id = ?", rule_id)
