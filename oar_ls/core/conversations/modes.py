"""The order of the modes, and what each says to the user and to the agent."""

from typing import get_args

from oar_ls.protocol.common import Mode
from oar_ls.protocol.conversation import Conversation

MODES: tuple[Mode, ...] = get_args(Mode)

DESCRIPTIONS: dict[Mode, str] = {
    "plan": "Reads and plans, and changes nothing",
    "ask": "Asks before every edit and command",
    "agent": "Edits this folder, and asks before commands",
    "autopilot": "Edits and runs commands without asking",
}

INSTRUCTIONS: dict[Mode, str] = {
    "plan": "Investigate and work out a plan, then hand it in for review. Change nothing.",
    "ask": "Clear up whatever is unclear with the user before you act.",
    "agent": "Work with the user: make the changes asked for, and check with them on open decisions.",
    "autopilot": "Act on your own until the work is done. Ask only when you are blocked.",
}


def lower(first: Mode, second: Mode) -> Mode:
    return min(first, second, key=MODES.index)


def is_above(first: Mode, second: Mode) -> bool:
    return MODES.index(first) > MODES.index(second)


def rank(conversation: Conversation) -> Mode:
    """What its agent can in fact do without asking."""
    return conversation.mode if conversation.capabilities.modes == "enforced" else "autopilot"
