"""What a conversation shows of itself, worked out from its turn, items and tasks and never set by hand."""

from collections.abc import Collection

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
    conversation = evolve(conversation, queue_held=conversation.queue_held and "queued" in statuses)

    if turn is None or not is_live(turn):
        behind_others = "queued" in statuses and not conversation.queue_held
        conversation = evolve(conversation, send_action="queue" if behind_others else "send")
    else:
        steers = steerable and turn.status == "running" and turn.mode == conversation.mode
        conversation = evolve(conversation, send_action="steer" if steers else "queue")

    if "pending" in statuses:
        return evolve(conversation, state="needsYou")
    match turn and turn.status:
        case "running":
            return evolve(conversation, state="running")
        case "paused":
            return evolve(conversation, state="paused")
        case "failed" | "interrupted":
            return evolve(conversation, state="failed")
    return evolve(conversation, state="unread" if unread else "idle")
