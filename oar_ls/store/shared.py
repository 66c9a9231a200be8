"""The store that all servers of one user share."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from attrs import frozen

from oar_ls.protocol.errors import OarError
from oar_ls.store.database import Database
from oar_ls.store.formats import open_database
from oar_ls.store.paths import Paths
from oar_ls.store.servers import Servers
from oar_ls.store.signals import Signals


@frozen
class Store:
    paths: Paths
    db: Database
    servers: Servers
    signals: Signals
    set_aside: Path | None
    """Where a damaged database was moved on opening."""


@contextmanager
def open_store(paths: Paths) -> Iterator[Store]:
    servers = Servers(paths)
    with ExitStack() as stack:
        try:
            paths.create()
            with servers.gate():
                db, set_aside = open_database(paths.database, servers.others())
                stack.enter_context(closing(db))
                stack.enter_context(servers.joined())
        except OSError as error:
            raise OarError(
                "storage", f"oar-ls cannot keep its files: {error}. OAR_HOME moves them."
            ) from error
        yield Store(paths, db, servers, Signals(paths, servers), set_aside)
