"""What a conversation shows of itself, worked out from its turn, items and tasks and never set by hand."""

from collections.abc import Collection
from typing import Final, Literal

from attrs import evolve

from oar_ls.protocol.conversation import Conversation, Turn
from oar_ls.protocol.items import Item


def is_live(turn: Turn | None) -> bool:
    return turn is not None and turn.status in ("running", "waiting")


def with_status(turn: Turn, open_items: Collection[Item]) -> Turn:
    """A live turn waits for as long as the agent has a card out."""
    if not is_live(turn):
        return turn
    waits = any(item.card and item.card.type != "plan" for item in open_items)
    return evolve(turn, status="waiting" if waits else "running")


def with_state(
    conversation: Conversation,
    turn: Turn | None,
    open_items: Collection[Item],
    *,
    steerable: bool,
    unread: bool,
) -> Conversation:
    statuses = {item.status for item in open_items}
    queue_held = conversation.queue_held and "queued" in statuses
    action: Literal["send", "steer", "queue"]
    if turn is None or not is_live(turn):
        action = "queue" if "queued" in statuses and not queue_held else "send"
    else:
        steers = steerable and turn.status == "running" and turn.mode == conversation.mode
        action = "steer" if steers else "queue"
    state: Final = "needsYou" if "pending" in statuses else _state(turn, unread=unread)
    if (queue_held, action, state) == (conversation.queue_held, conversation.send_action, conversation.state):
        return conversation
    return evolve(conversation, queue_held=queue_held, send_action=action, state=state)


def _state(turn: Turn | None, *, unread: bool) -> Literal["idle", "running", "paused", "failed", "unread"]:
    match turn and turn.status:
        case "running":
            return "running"
        case "paused":
            return "paused"
        case "failed" | "interrupted":
            return "failed"
    return "unread" if unread else "idle"
