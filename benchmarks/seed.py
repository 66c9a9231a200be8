"""Fills a store with far more history than a person makes, through the store's own writers."""

import random
import uuid
from pathlib import Path

from attrs import evolve

from oar_ls.protocol.common import Capabilities, now
from oar_ls.protocol.conversation import Conversation, Turn
from oar_ls.protocol.items import Item, Tool
from oar_ls.store.database import Database
from oar_ls.store.journal import Journal, copy_transcript
from oar_ls.store.listing import Listing
from oar_ls.store.paths import Paths
from oar_ls.store.shared import open_store

COMMON_WORD, RARE_WORD = "function", "zeppelin"
_WORDS = [COMMON_WORD, *(f"word{number}" for number in range(1, 5000))]
_ITEMS_IN_A_CHAT = 100


def seed(home: Path, folder: Path, *, conversations: int, longest: int) -> str:
    """Conversations of 100 items over 50 folders, and one of `longest` items, whose id it returns."""
    paths = Paths(home / "config", home / "data", home / "cache", home / "logs", portable=True)
    folders = [folder, *(folder.with_name(f"other-{number}") for number in range(49))]
    for each in folders:
        each.mkdir(exist_ok=True)
    with open_store(paths) as store, store.db.transaction():
        template = _add(store.db, folder)
        last_turn = _fill(store.db, template, _ITEMS_IN_A_CHAT)
        for count in range(1, conversations):
            copy_transcript(store.db, template, _add(store.db, folders[count % len(folders)]), last_turn)
        long_chat = _add(store.db, folder)
        _fill(store.db, long_chat, longest, RARE_WORD)
    return long_chat


def _add(db: Database, folder: Path) -> str:
    conversation = Conversation(
        id=uuid.uuid4().hex,
        title="A conversation from long ago",
        provider="claude-api",
        provider_name="Claude API",
        folder=str(folder),
        mode="agent",
        model="",
        capabilities=Capabilities(modes="enforced", local=True),
        started=True,
        created_at=now(),
        updated_at=now(),
    )
    Listing(db).add(conversation)
    return conversation.id


def _fill(db: Database, conversation_id: str, items: int, opening: str = "") -> str:
    """Returns the last turn's id."""
    journal, chance = Journal(db, conversation_id, str), random.Random(1)
    turn = Turn(id="", status="completed", provider="claude-api", mode="agent", started_at=now())
    read = Tool(name="Read", kind="read", title="Read main.py")
    kinds = [
        Item(id="", kind="user", status="delivered"),
        Item(id="", kind="thought", status="completed"),
        Item(id="", kind="tool", status="completed", tool=read),
        Item(id="", kind="reply", status="completed"),
    ]
    for count in range(items):
        if count % len(kinds) == 0:
            journal.put_turn(turn := evolve(turn, id=f"turn-{count}"))
        # A few words are everywhere and most are rare, as in real text.
        text = " ".join(_WORDS[int(len(_WORDS) ** chance.random()) - 1] for _ in range(20))
        item = evolve(
            kinds[count % len(kinds)], id=f"item-{count}", turn_id=turn.id, position=journal.seq + 1
        )
        journal.put_item(evolve(item, text=text if count else f"{opening} {text}"))
    journal.trim()
    return turn.id
