"""The list of conversations."""

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.convert import dumps, loads
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.history import ListChange
from oar_ls.store.database import Database

_REVISION = """max((SELECT coalesce(max(revision), 0) FROM conversations),
    (SELECT coalesce(max(revision), 0) FROM deletions))"""
_DELETIONS_KEPT = 1000


def read_conversation(data: str) -> Conversation:
    conversation = loads(data, Conversation)
    return evolve(conversation, folder_missing=not Path(conversation.folder).is_dir())


def not_found(conversation_id: str) -> OarError:
    return OarError("notFound", f"There is no conversation {conversation_id!r}. It may have been deleted.")


class Listing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, conversation_id: str) -> Conversation:
        if data := self._db.one("SELECT data FROM conversations WHERE id = ?", conversation_id):
            return read_conversation(data)
        raise not_found(conversation_id)

    def add(self, conversation: Conversation) -> None:
        self._db.run(
            f"""INSERT INTO conversations (id, folder, archived, updated_at, data, revision)
            VALUES (?, ?, ?, ?, ?, {_REVISION} + 1)""",
            conversation.id,
            conversation.folder,
            conversation.archived,
            conversation.updated_at,
            dumps(conversation),
        )

    def save(self, conversation: Conversation, data: str, *, relist: bool) -> None:
        self._db.run(
            f"""UPDATE conversations SET folder = ?, archived = ?, updated_at = ?, data = ?,
            revision = iif(?, {_REVISION} + 1, revision) WHERE id = ?""",
            conversation.folder,
            conversation.archived,
            conversation.updated_at,
            data,
            relist,
            conversation.id,
        )

    def delete(self, conversation_id: str) -> None:
        with self._db.transaction():
            self._db.run(f"INSERT INTO deletions VALUES ({_REVISION} + 1, ?)", conversation_id)
            self._db.run(f"DELETE FROM deletions WHERE revision < {_REVISION} - ?", _DELETIONS_KEPT)
            self._db.run("DELETE FROM conversations WHERE id = ?", conversation_id)

    def folders(self) -> list[str]:
        return self._db.column("SELECT DISTINCT folder FROM conversations")

    def page(
        self, folders: Sequence[str] | None, *, archived: bool, before: tuple[int, str] | None, limit: int
    ) -> list[Conversation]:
        """The most recently active first. `before` is the time and id of the last one of the page before."""
        among = "" if folders is None else f"AND folder IN ({', '.join('?' * len(folders))})"
        rows = self._db.column(
            f"""SELECT data FROM conversations WHERE archived = ? AND (updated_at, id) < (?, ?) {among}
            ORDER BY updated_at DESC, id DESC LIMIT ?""",
            archived,
            *(before or (2**62, "")),
            *(folders or ()),
            limit,
        )
        return [read_conversation(data) for data in rows]

    def unstarted(self, provider: str) -> list[str]:
        return self._db.column(
            """SELECT id FROM conversations
            WHERE json_extract(data, '$.provider') = ? AND NOT json_extract(data, '$.started')""",
            provider,
        )

    def revision(self) -> int:
        return int(self._db.one(f"SELECT {_REVISION}"))

    def changes_after(self, revision: int) -> tuple[int, list[ListChange]]:
        with self._db.transaction(write=False):
            rows = self._db.all(
                """SELECT id, data, revision FROM conversations WHERE revision > ?1
                UNION ALL SELECT conversation, NULL, revision FROM deletions WHERE revision > ?1 ORDER BY 3""",
                revision,
            )
        changes = [
            ListChange(conversation_id=key, conversation=read_conversation(data) if data else None)
            for key, data, _ in rows
        ]
        return rows[-1][2] if rows else revision, changes

    def draft(self, conversation_id: str) -> str:
        return self._db.one("SELECT draft FROM conversations WHERE id = ?", conversation_id) or ""

    def save_draft(self, conversation_id: str, text: str) -> None:
        if not self._db.run("UPDATE conversations SET draft = ? WHERE id = ?", text, conversation_id):
            raise not_found(conversation_id)

    def owner(self, conversation_id: str) -> str | None:
        owner: str | None = self._db.one("SELECT owner FROM conversations WHERE id = ?", conversation_id)
        return owner

    def set_owner(self, conversation_id: str, server: str) -> None:
        self._db.run("UPDATE conversations SET owner = ? WHERE id = ?", server, conversation_id)

    def busy(self) -> dict[str, str]:
        """The conversations with unfinished work, and the last owner of each."""
        return dict(self._db.all("SELECT id, owner FROM conversations WHERE busy"))

    def is_busy(self, conversation_id: str) -> bool:
        return bool(self._db.one("SELECT busy FROM conversations WHERE id = ?", conversation_id))

    def set_busy(self, conversation_id: str, busy: bool) -> None:
        self._db.run("UPDATE conversations SET busy = ? WHERE id = ?", busy, conversation_id)
