"""`oar-ls status`."""

from oar_ls.cli.terminal import write
from oar_ls.core.conversations.status import running
from oar_ls.protocol.conversation import Conversation
from oar_ls.store.paths import Paths
from oar_ls.store.shared import open_store

_STATES = {"running": "running", "needsYou": "needs you", "paused": "paused"}


def at_work() -> list[tuple[int, bool, list[Conversation]]]:
    """Each server that has work or has lost its client: its process id, whether it has one, and the work."""
    with open_store(Paths.find()) as store:
        return [(pid, has_client, work) for pid, has_client, work in running(store) if work or not has_client]


def describe(conversation: Conversation) -> str:
    return f"{conversation.title}  ({conversation.provider_name}, {conversation.folder})"


def run() -> int:
    servers = at_work()
    for pid, has_client, conversations in servers:
        write(f"Server {pid}{'' if has_client else ', whose editor has closed'}\n")
        for conversation in conversations:
            write(f"  {_STATES.get(conversation.state, 'background'):10}  {describe(conversation)}\n")
    if not servers:
        write("Nothing is running.\n")
    return 0
