"""Which servers are using the store. Each holds a lock for as long as it lives, so none can be listed falsely."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from oar_ls.store.locks import Lock
from oar_ls.store.paths import Paths


def process_id(server: str) -> int:
    return int(server.partition("-")[0])


class Servers:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self.me = f"{os.getpid()}-{secrets.token_hex(4)}"

    def gate(self) -> Lock:
        """No server joins while this is held."""
        return Lock(self._paths.locks / "gate")

    @contextmanager
    def joined(self) -> Iterator[None]:
        """Enter this under the gate."""
        try:
            with Lock(self._paths.locks / f"server-{self.me}"):
                (self._paths.servers / self.me).mkdir()
                yield
        finally:
            self._forget(self.me)

    def listed(self) -> list[str]:
        """Those that are alive, and those killed since the last sweep."""
        return [folder.name for folder in self._paths.servers.iterdir() if folder.is_dir()]

    def is_alive(self, server: str) -> bool:
        if server == self.me:
            return True
        if not (self._paths.servers / server).is_dir():
            return False
        if lock := Lock.attempt(self._paths.locks / f"server-{server}"):
            lock.release()
            self._forget(server)
        return lock is None

    def others(self) -> list[str]:
        return [server for server in self.listed() if server != self.me and self.is_alive(server)]

    def _forget(self, server: str) -> None:
        shutil.rmtree(self._paths.servers / server, ignore_errors=True)
        (self._paths.locks / f"server-{server}").unlink(missing_ok=True)
