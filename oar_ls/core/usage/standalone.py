"""Accounts and usage with no conversations and no client, for commands that only look."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from oar_ls.core.accounts import Accounts
from oar_ls.core.background import Background
from oar_ls.core.exchange import Exchange
from oar_ls.core.usage import Usage
from oar_ls.store.paths import Paths
from oar_ls.store.shared import open_store


class _Nobody:
    def notify(self, method: object, params: object) -> None:
        """There is no window to tell."""

    def warn(self, message: str) -> None:
        """The commands print `Setups.problem` themselves."""

    async def vacate(self, provider: str) -> None:
        """Running servers see to that."""


@asynccontextmanager
async def open_accounts(paths: Paths) -> AsyncIterator[tuple[Accounts, Usage]]:
    nobody = _Nobody()
    with open_store(paths) as store:
        async with anyio.create_task_group() as group:
            background = Background(group)
            accounts = Accounts(store, nobody, background, Exchange(store, background), nobody.vacate)
            yield accounts, Usage(store, accounts, nobody, background)
            group.cancel_scope.cancel()
