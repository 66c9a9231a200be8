"""What the servers of this user are running."""

from oar_ls.protocol.conversation import Conversation
from oar_ls.store.listing import Listing
from oar_ls.store.presence import Presence
from oar_ls.store.servers import process_id
from oar_ls.store.shared import Store


def running(store: Store) -> list[tuple[int, bool, list[Conversation]]]:
    """For each other server: its process id, whether its client is still there, and its conversations at work."""
    listing, presence = Listing(store.db), Presence(store)
    busy = listing.busy()
    return [
        (
            process_id(server),
            presence.is_open(server),
            [listing.get(key) for key in busy if busy[key] == server],
        )
        for server in sorted(store.servers.others())
    ]
