"""Conversations, as the handlers see them. Reading needs no lock; what changes one goes to its owner."""

import shutil
import uuid
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import anyio
from attrs import evolve

from oar_ls.core.conversations import messaging, picks, upkeep
from oar_ls.core.conversations.export import export
from oar_ls.core.conversations.feeds import Feeds
from oar_ls.core.conversations.memory import Memory
from oar_ls.core.conversations.owners import Owners
from oar_ls.core.conversations.runner import Runner
from oar_ls.core.conversations.sending import Sending
from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.state import is_live, with_state
from oar_ls.core.trust import real_folder
from oar_ls.protocol import chat, history, methods
from oar_ls.protocol.common import Choice, now
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.convert import dumps
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Item
from oar_ls.store.database import Database
from oar_ls.store.history import History
from oar_ls.store.journal import copy_transcript
from oar_ls.store.outputs import output_path, read_output
from oar_ls.store.search import search
from oar_ls.store.signals import Topic

_LONGEST_LIST = 500
_WAKE_DELAY = 0.3
"""Lets the page draw first, and starts no agent for a conversation that is only passed through."""


class Conversations:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._listing = services.listing
        self._revision = services.listing.revision()
        self._last_opened = ""
        self.owners = Owners(services)
        self.feeds = Feeds(services, self.owners)
        self.sending = Sending(services, self.owners)

    async def run(self) -> None:
        self.owners.look_after_all()
        self._services.background.start(self.owners.enforce_caps)
        self._services.background.start(self.owners.release_idle)
        await self.feeds.follow_list(self._revision)

    def get(self, conversation_id: str) -> Conversation:
        return self._listing.get(conversation_id)

    def commands(self, conversation_id: str) -> list[Choice]:
        return Memory.of(self._services.history(conversation_id)).commands

    def create(self, params: history.CreateParams) -> Conversation:
        """Makes a conversation that nobody follows yet."""
        services = self._services
        folder = real_folder(services.client.folder if params.folder is None else params.folder)
        provider = params.provider or services.accounts.default_provider()
        conversation = Conversation(
            **picks.on_provider(services.accounts, provider, params.model),
            id=self.owners.spare.next_id(provider, folder),
            title=messaging.NEW_TITLE,
            folder=folder,
            folder_missing=not Path(folder).is_dir(),
            mode=params.mode or "agent",
            created_at=now(),
            updated_at=now(),
        )
        self._listing.add(conversation)
        services.store.signals.broadcast(Topic.LIST)
        return conversation

    def start(self, params: history.CreateParams) -> Conversation:
        conversation = self.create(params)
        self.feeds.open(conversation.id)
        self._warm(conversation)
        return conversation

    def open(self, conversation_id: str) -> history.OpenResult:
        conversation = self.get(conversation_id)
        self.feeds.open(conversation_id)
        self.owners.wake_owner(conversation_id)
        self._last_opened = conversation_id
        self._services.background.start(self._warm_soon, conversation)
        return history.OpenResult(draft=self._listing.draft(conversation_id))

    async def fork(self, params: history.ForkParams) -> Conversation:
        services, source = self._services, self.get(params.conversation_id)
        past = self._services.history(source.id)
        turn = past.turn(params.turn_id) if params.turn_id else past.last_turn()
        if turn is None:
            raise OarError("notFound", "There is no such turn to carry on from.")
        if is_live(turn):
            raise OarError("busy", "Wait for that turn to end, or stop it.")
        moved = params.provider not in (None, source.provider)
        copy = Conversation(
            **picks.on_provider(
                services.accounts, params.provider or source.provider, None if moved else source.model
            ),
            id=uuid.uuid4().hex,
            title=source.title if moved else f"{source.title} (fork)",
            folder=source.folder,
            mode=source.mode,
            started=True,
            created_at=now(),
            updated_at=now(),
        )
        if not moved:
            copy = evolve(copy, effort=source.effort, options=source.options)
        files = services.store.paths.conversation
        if files(source.id).is_dir():
            await anyio.to_thread.run_sync(_copy_files, files(source.id), files(copy.id))
        with services.store.db.transaction():
            self._listing.add(copy)
            copy_transcript(services.store.db, source.id, copy.id, turn.id)
            board = services.history(copy.id).open_items()
            copy = with_state(copy, turn, board, steerable=False, unread=False)
            self._listing.save(copy, dumps(copy), relist=False)
        services.store.signals.broadcast(Topic.LIST)
        self.feeds.open(copy.id)
        self._warm(copy)
        return copy

    def list_page(self, params: history.ListParams) -> history.ListResult:
        self.owners.look_after_all()
        limit = min(max(params.limit, 1), _LONGEST_LIST)
        folders = None
        if params.folder is not None:
            missing = [folder for folder in self._listing.folders() if not Path(folder).is_dir()]
            folders = [real_folder(params.folder), *missing]
        before = None
        if params.cursor is not None:
            time, _, last = params.cursor.partition("-")
            before = (_position(time), last)
        found = self._listing.page(folders, archived=params.archived, before=before, limit=limit + 1)
        cursor = f"{found[limit - 1].updated_at}-{found[limit - 1].id}" if len(found) > limit else None
        return history.ListResult(conversations=found[:limit], next_cursor=cursor)

    def older(self, params: history.HistoryParams) -> history.HistoryResult:
        return self._services.history(params.conversation_id).page(_position(params.cursor))

    def search(self, query: str) -> list[history.Hit]:
        return search(self._services.store.db, query)

    async def export(self, params: history.ExportParams) -> history.ExportResult:
        conversation = self.get(params.conversation_id)

        def write() -> history.ExportResult:
            with closing(Database(self._services.store.db.path)) as db:
                return export(conversation, *History(db, conversation.id).everything(), params.format)

        return await anyio.to_thread.run_sync(write)

    async def describe(self, conversation_id: str) -> chat.ComposerResult:
        return await picks.describe(self._services.accounts, self.get(conversation_id))

    def save_draft(self, params: chat.DraftParams) -> None:
        self._listing.save_draft(params.conversation_id, self._services.redact(params.text))

    async def update(self, params: chat.UpdateParams) -> None:
        await self.owners.submit(methods.CONVERSATION_UPDATE, params)
        if params.picks and "provider" in params.picks:
            self._warm(self.get(params.conversation_id))

    async def delete(self, params: chat.ConversationRef) -> None:
        self.get(params.conversation_id)
        try:
            await self.owners.submit(methods.CONVERSATION_DELETE, params)
        except OarError as error:
            if error.data.code != "notFound":  # Another server has deleted it, and is still clearing up.
                raise

    async def compact(self, params: chat.CompactParams) -> None:
        compaction = messaging.Compaction(
            conversation_id=params.conversation_id, focus=params.focus, confirmed=params.confirmed
        )
        await self.owners.submit(messaging.COMPACT, compaction)

    async def vacate(self, provider: str) -> None:
        for conversation_id in self._listing.unstarted(provider):
            with suppress(OarError):
                await self.owners.submit(
                    upkeep.VACATE, upkeep.Vacate(conversation_id=conversation_id, provider=provider)
                )

    def output(self, params: chat.ItemOutputParams) -> chat.OutputPage:
        item = self._item(params)
        kept = output_path(self._services.store.paths.conversation(params.conversation_id), item.id)
        is_kept = item.tool and item.tool.output_bytes and kept.is_file()
        return read_output(kept if is_kept else item.text, params.offset)

    def save_image(self, params: chat.SaveImageParams) -> Path:
        item, folder = self._item(params), Path(self.get(params.conversation_id).folder)
        if item.kind != "image" or not item.media:
            raise OarError("invalid", "That item is not an image.")
        if "\0" in (params.path or ""):
            raise OarError("invalid", f"{params.path!r} is not a file's path.")
        source = Path(item.media[0].path)
        wanted = (folder / (params.path or f"image{source.suffix}")).resolve()
        if not wanted.parent.is_relative_to(folder):
            raise OarError("outsideFolder", f"{wanted} is outside {folder}.")
        free = (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2))
        target = next(path for path in free if not path.exists()) if wanted.exists() else wanted
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        except OSError as error:
            raise OarError("storage", f"The image could not be saved: {error}") from error
        return target

    def _item(self, params: chat.ItemRef) -> Item:
        if item := self._services.history(params.conversation_id).item(params.item_id):
            return item
        raise OarError("notFound", "There is no such item in this conversation.")

    def _warm(self, conversation: Conversation) -> None:
        accounts = self._services.accounts
        usable = (
            conversation.capabilities.local and not conversation.folder_missing and not conversation.archived
        )
        with suppress(OarError):
            if usable and accounts.general.idle_workers and accounts.info(conversation.provider).ready:
                self.owners.run_if_free(conversation.id, Runner.warm)

    async def _warm_soon(self, conversation: Conversation) -> None:
        await anyio.sleep(_WAKE_DELAY)
        if self._last_opened == conversation.id and self._services.editors.present:
            self._warm(conversation)


def _copy_files(source: Path, target: Path) -> None:
    try:
        shutil.copytree(source, target, symlinks=True)
    except OSError as error:
        shutil.rmtree(target, ignore_errors=True)
        raise OarError("storage", f"The conversation's files could not be copied: {error}") from error


def _position(cursor: str) -> int:
    if cursor.isascii() and cursor.isdigit() and len(cursor) < 18:
        return int(cursor)
    raise OarError("invalid", "cursor: expected one that the server gave")
