"""What is stored about a conversation's agent session, for whichever server owns it next."""

from attrs import field, frozen

from oar_ls.protocol.common import Choice, Mode
from oar_ls.protocol.convert import loads
from oar_ls.store.history import History


@frozen(kw_only=True)
class Memory:
    resume: str | None = None
    """The adapter's token for the session."""
    primed: bool = False
    """The session knows the conversation so far. Until then, a prompt carries a seed."""
    cut_off_at: int | None = None
    """When the session ended abruptly. It may not have saved its last moments, so a prompt has to repeat them."""
    prefix: str = ""
    """Makes the session's ids unique within the conversation."""
    commands: list[Choice] = field(factory=list)
    unread: bool = False
    ceiling: Mode = "autopilot"
    """Lower while the agent works for another conversation."""

    @classmethod
    def of(cls, history: History) -> "Memory":
        return loads(history.agent(), cls)

    def key(self, vendor_id: str) -> str:
        return f"{self.prefix}-{vendor_id}"


def vendor_id(key: str) -> str:
    return key.partition("-")[2]
