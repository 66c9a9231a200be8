"""The one notification that carries a conversation, and how a client folds it into its state."""

from typing import Literal

from attrs import define, evolve, field, frozen

from oar_ls.protocol.conversation import Conversation, Task, Turn
from oar_ls.protocol.items import Item


@frozen(kw_only=True)
class SnapshotEvent:
    """Replaces all: the newest page, every waiting message and every pending card."""

    type: Literal["snapshot"] = "snapshot"
    conversation: Conversation
    turns: list[Turn]
    items: list[Item]
    tasks: list[Task]
    older_cursor: str | None = None


@frozen(kw_only=True)
class ConversationEvent:
    """Replaces the conversation."""

    type: Literal["conversation"] = "conversation"
    conversation: Conversation


@frozen(kw_only=True)
class TurnEvent:
    """Adds the turn, or replaces the one with its id."""

    type: Literal["turn"] = "turn"
    turn: Turn


@frozen(kw_only=True)
class ItemEvent:
    """Adds the item, or replaces the one with its id."""

    type: Literal["item"] = "item"
    item: Item


@frozen(kw_only=True)
class TaskEvent:
    """Adds the task, or replaces the one with its id."""

    type: Literal["task"] = "task"
    task: Task


@frozen(kw_only=True)
class AppendEvent:
    """Adds to an item's `text`. Ignore it if the item is not loaded: the finished item overrides."""

    type: Literal["append"] = "append"
    item_id: str
    text: str


Event = SnapshotEvent | ConversationEvent | TurnEvent | ItemEvent | TaskEvent | AppendEvent


@frozen(kw_only=True)
class EventParams:
    conversation_id: str
    seq: int
    """One more than the last. A snapshot carries the last that it includes."""
    event: Event


@define
class Transcript:
    """A client's copy of one conversation."""

    conversation: Conversation | None = None
    turns: dict[str, Turn] = field(factory=dict)
    items: dict[str, Item] = field(factory=dict)
    tasks: dict[str, Task] = field(factory=dict)

    def apply(self, event: Event) -> None:
        match event:
            case SnapshotEvent():
                self.conversation = event.conversation
                self.turns = {turn.id: turn for turn in event.turns}
                self.items = {item.id: item for item in event.items}
                self.tasks = {task.id: task for task in event.tasks}
            case ConversationEvent():
                self.conversation = event.conversation
            case TurnEvent():
                self.turns[event.turn.id] = event.turn
            case ItemEvent():
                self.items[event.item.id] = event.item
            case TaskEvent():
                self.tasks[event.task.id] = event.task
            case AppendEvent():
                if item := self.items.get(event.item_id):
                    self.items[item.id] = evolve(item, text=item.text + event.text)
