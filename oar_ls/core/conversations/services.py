"""The rest of the core, as conversations need it."""

from collections.abc import Callable

from attrs import frozen

from oar_ls.core.accounts import Accounts
from oar_ls.core.background import Background
from oar_ls.core.changes import Changes
from oar_ls.core.client import Client
from oar_ls.core.context import Composer
from oar_ls.core.editors import Editors
from oar_ls.core.exchange import Exchange
from oar_ls.core.previews import Previews
from oar_ls.core.trust import Trust
from oar_ls.core.usage import Usage
from oar_ls.providers.base import AgentTool
from oar_ls.store.folders import Folders
from oar_ls.store.listing import Listing
from oar_ls.store.shared import Store

LIST_CHANGED = "list"

_SHORTEST_SECRET = 12
"""Anything shorter is a placeholder for a keyless endpoint, and may well be an ordinary word."""


@frozen(kw_only=True)
class Services:
    store: Store
    listing: Listing
    folders: Folders
    client: Client
    background: Background
    exchange: Exchange
    editors: Editors
    trust: Trust
    accounts: Accounts
    usage: Usage
    changes: Changes
    previews: Previews
    composer: Composer
    agent_tools: Callable[[str], list[AgentTool]]
    """Our own tools, for the conversation with this id."""

    def redact(self, text: str) -> str:
        for secret in self.accounts.secret_values():
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return text
