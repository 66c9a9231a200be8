"""The editors behind this server and the others: their unsaved files, and asking them for things."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio

from oar_ls.core.client import Client
from oar_ls.core.exchange import Exchange
from oar_ls.protocol import methods
from oar_ls.protocol.chat import FileRef
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.methods import Method
from oar_ls.store.presence import Presence
from oar_ls.store.shared import Store

P = TypeVar("P")
R = TypeVar("R")

_PATIENCE = 10


class Editors:
    def __init__(self, store: Store, client: Client, exchange: Exchange) -> None:
        self._me = store.servers.me
        self._client = client
        self._exchange = exchange
        self._unsaved: dict[Path, Path] = {}
        self.presence = Presence(store)
        self.presence.arrive(editor=client.options.editor)
        self.present = True
        """Whether our own client is still there."""
        for method in methods.METHODS.values():
            if method.sender == "server" and method.is_request:
                exchange.answer(method, partial(self._ask_own, method))

    def leave(self) -> None:
        self.present = False
        self._unsaved = {}
        self.presence.leave()

    def set_unsaved(self, paths: Iterable[str | Path]) -> None:
        self._unsaved = {Path(path).resolve(): Path(path) for path in paths}
        self.presence.set_unsaved(map(str, self._unsaved))

    def is_unsaved(self, path: Path) -> bool:
        return bool(self.presence.unsaved_in(str(path.resolve()))) or self.text(path) is not None

    def text(self, path: Path) -> str | None:
        """A file's text in this window, if it has unsaved changes there."""
        text = self._client.document(path)
        if text is None or self._client.options.editor:
            return text if path.resolve() in self._unsaved else None
        with suppress(OSError):  # A plain LSP client names no unsaved files, so the disk has to tell.
            return None if path.read_text("utf-8-sig", "replace").splitlines() == text.splitlines() else text
        return text

    async def save(self, path: Path) -> None:
        """Has the file saved. An editor that cannot do so keeps its version in the buffer."""
        for server in self.presence.unsaved_in(str(path.resolve()))[:1]:
            with suppress(OarError):
                await self._ask(server, methods.EDITOR_SAVE, FileRef(path=str(path.resolve())))

    async def ask(self, conversation_id: str, method: Method[P, R], params: P) -> R:
        """Asks this window's editor, or else one that follows the conversation."""
        if self.present and self._client.options.editor:
            return await self._ask_own(method, params)
        for server, is_editor in self.presence.watchers(conversation_id).items():
            if is_editor:
                return await self._ask(server, method, params)
        raise OarError("unreachable", "No editor has this conversation open.")

    async def _ask(self, server: str, method: Method[P, R], params: P) -> R:
        if server == self._me:
            return await self._ask_own(method, params)
        return await self._exchange.call(server, method, params)

    async def _ask_own(self, method: Method[Any, R], params: object) -> R:
        if isinstance(params, FileRef):
            params = FileRef(path=str(self._unsaved.get(Path(params.path), params.path)))
        with anyio.move_on_after(_PATIENCE):
            return await self._client.request(method, params)
        raise OarError("unreachable", "The editor did not answer.")
