"""Which folders may load their own hooks, MCP servers and agent settings."""

import os
from pathlib import Path

from oar_ls.protocol.errors import OarError
from oar_ls.protocol.folder import TrustStatus
from oar_ls.store.folders import Folders
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic


def real_folder(path: str | Path) -> str:
    """The one name by which a folder is stored. It need not exist."""
    if not str(path).strip() or "\0" in str(path):
        raise OarError("invalid", f"{path!r} is not a folder's path.")
    return os.path.realpath(path)


class Trust:
    def __init__(self, store: Store) -> None:
        self._signals = store.signals
        self._folders = Folders(store.db)
        self._in_this_window: dict[str, bool] = {}

    def is_trusted(self, folder: str) -> bool:
        return bool(self._decision(folder))

    def status(self, folder: str) -> TrustStatus:
        folder = real_folder(folder)
        decision = self._decision(folder)
        question = f"Trust {folder}? Its own hooks, MCP servers and agent settings can then run code on this machine."
        return TrustStatus(trusted=bool(decision), question=question if decision is None else None)

    def set(self, folder: str, trusted: bool, *, window_only: bool) -> None:
        folder = real_folder(folder)
        if window_only:
            self._in_this_window[folder] = trusted
        else:
            self._in_this_window.pop(folder, None)
            self._folders.set_trust(folder, trusted)
        self._signals.broadcast(Topic.TRUST)

    def _decision(self, folder: str) -> bool | None:
        return self._in_this_window.get(folder, self._folders.trust(folder))
