"""Full-text search. Text is folded before SQLite sees it, so case and accents do not count and CJK needs no spaces."""

import re
import unicodedata

from oar_ls.protocol.convert import loads
from oar_ls.protocol.history import Hit
from oar_ls.protocol.items import Item
from oar_ls.store.database import Database

_HITS = 50
_MOST_WORDS = 32
_SHORTEST_PREFIX = 3
_SNIPPET = 160
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED = re.compile("([\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff])")


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _tokens(text: str) -> str:
    return _UNSPACED.sub(r" \1 ", _fold(text)).replace("\0", " ")


def _searchable(item: Item) -> str:
    return "\n".join(filter(None, [item.tool.title if item.tool else None, item.text, item.summary]))


def index(db: Database, number: int, item: Item) -> None:
    text = "" if item.status == "cancelled" else _tokens(_searchable(item))
    db.run("INSERT OR REPLACE INTO search (rowid, text) VALUES (?, ?)", number, text)


def search(db: Database, query: str) -> list[Hit]:
    words = [word for word in query.split()[:_MOST_WORDS] if any(map(str.isalnum, word))]
    if not words:
        return []
    phrases = " ".join('"{}"'.format(_tokens(word).replace('"', '""')) for word in words)
    rows = _matches(db, phrases)
    # Whole words are found by reading only the newest entries, while a prefix reads all of its own.
    if len(rows) < _HITS and len(words[-1]) >= _SHORTEST_PREFIX:
        rows = _matches(db, f"{phrases}*")
    found = ((conversation_id, title, loads(data, Item)) for conversation_id, title, data in rows)
    return [
        Hit(conversation_id=conversation_id, title=title, item_id=item.id, snippet=_snippet(item, words[0]))
        for conversation_id, title, item in found
    ]


def _matches(db: Database, expression: str) -> list[tuple[str, str, str]]:
    return db.all(
        """SELECT conversations.id, json_extract(conversations.data, '$.title'), items.data
        FROM (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?) AS found
        JOIN items ON number = found.rowid JOIN conversations ON conversations.id = conversation
        ORDER BY number DESC""",
        expression,
        _HITS,
    )


def _snippet(item: Item, word: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", _searchable(item)).split())
    start = max(0, _fold(text).find(_fold(word)) - _SNIPPET // 3)
    end = start + _SNIPPET
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
