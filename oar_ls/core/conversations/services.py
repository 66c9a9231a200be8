"""The rest of the core, as conversations need it."""

from collections.abc import Awaitable, Callable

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
from oar_ls.store.history import History
from oar_ls.store.listing import Listing
from oar_ls.store.shared import Store


class Services:
    def __init__(
        self,
        store: Store,
        client: Client,
        background: Background,
        agent_tools: Callable[[str], list[AgentTool]],
        vacate: Callable[[str], Awaitable[None]],
    ) -> None:
        """The last two lead back to the conversations: our tools for one, and moving them off a provider."""
        self.store = store
        self.client = client
        self.background = background
        self.agent_tools = agent_tools
        self.listing = Listing(store.db)
        self.folders = Folders(store.db)
        self.trust = Trust(store)
        self.exchange = Exchange(store, background)
        self.editors = Editors(store, client, self.exchange)
        self.accounts = Accounts(store, client, background, self.exchange, vacate)
        self.redact = self.accounts.redact
        self.usage = Usage(store, self.accounts, client, background)
        self.changes = Changes(store, background)
        self.previews = Previews(self.editors, background)
        self.composer = Composer(store, self.editors)

    def history(self, conversation_id: str) -> History:
        return History(self.store.db, conversation_id)
