"""Follows the turns that one `oar-ls ask` sets off, and answers their cards."""

import json
import time
from collections.abc import Callable

from oar_ls.cli import cards
from oar_ls.cli.connection import Connection
from oar_ls.cli.printer import Printer
from oar_ls.cli.terminal import DIM, Person, tell, write
from oar_ls.protocol import convert, methods
from oar_ls.protocol.chat import ConversationRef, ItemRef
from oar_ls.protocol.conversation import Turn
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.events import AppendEvent, EventParams, ItemEvent, SnapshotEvent, Transcript, TurnEvent
from oar_ls.protocol.items import Item

_FOLLOW_UP_SECONDS = 3
"""How long an agent has to take up a background subagent's answer."""


class Follower:
    """Another window's turns in the same conversation are left alone."""

    def __init__(
        self, connection: Connection, conversation_id: str, person: Person | None, *, as_json: bool
    ) -> None:
        self.printer = Printer(replies=not as_json)
        self.reference = ConversationRef(conversation_id=conversation_id)
        self._connection = connection
        self._person = person
        self._as_json = as_json
        self._transcript = Transcript()
        self._snapshots = 0
        self._ours: list[str] = []
        self._until(lambda: self._snapshots > 0)

    def follow_message(self, message_id: str) -> Turn | None:
        """Returns the last turn that it led to."""

        def settled() -> bool:
            item = self._transcript.items.get(message_id)
            return item is not None and (bool(item.turn_id) or item.status not in ("queued", "sending"))

        self._until(settled)
        turn = self._follow(self._transcript.items[message_id].turn_id)
        while turn and turn.status == "completed" and (sequel := self._sequel(turn)):
            turn = self._follow(sequel)
        return turn

    def follow_command(self) -> Turn | None:
        items, turns = set(self._transcript.items), set(self._transcript.turns)
        self._catch_up()
        for item in self._items():
            if item.id not in items and item.kind == "notice":
                self.printer.item(item)
        return self._follow(next((key for key in self._transcript.turns if key not in turns), None))

    def stop(self, message_id: str) -> None:
        self._catch_up()
        message = self._transcript.items.get(message_id)
        if message and message.status == "queued":
            waiting = ItemRef(conversation_id=self.reference.conversation_id, item_id=message_id)
            self._connection.request(methods.QUEUE_CANCEL, waiting)
        elif message or self._ours:
            self._connection.request(methods.TURN_STOP, self.reference)
            self._catch_up()
            self._until(lambda: not any(map(_is_active, self._transcript.turns.values())))
        self.printer.end_line()
        tell("Stopped.")

    def _follow(self, turn_id: str | None) -> Turn | None:
        if turn_id is None:
            return None
        self._ours.append(turn_id)
        self._draw_all()
        self._until(
            lambda: turn_id in self._transcript.turns and not _is_active(self._transcript.turns[turn_id])
        )
        turn = self._transcript.turns[turn_id]
        self.printer.ending(turn)
        return turn

    def _sequel(self, turn: Turn) -> str | None:
        """The turn that comes of this one's plan, or of its background subagents."""
        self._catch_up()
        self._answer_cards()
        plans = [item for item in self._items() if item.turn_id == turn.id and _is_plan(item)]
        origin = "user" if plans else "followUp"

        def later() -> str | None:
            known = list(self._transcript.turns.values())
            after = (
                each for each in known if each.started_at >= turn.started_at and each.id not in self._ours
            )
            return next((each.id for each in after if each.origin == origin), None)

        if plans:
            self._until(lambda: bool(later()) or not self._has_waiting_message())
        elif self._has_subagents():
            tell("Waiting for background subagents.", DIM)
            self._until(lambda: bool(later()) or not self._has_subagents())
            self._until(lambda: bool(later()), _FOLLOW_UP_SECONDS)
        return later()

    def _has_subagents(self) -> bool:
        return any(
            task.kind == "subagent" and task.status == "running" for task in self._transcript.tasks.values()
        )

    def _has_waiting_message(self) -> bool:
        held = self._transcript.conversation and self._transcript.conversation.queue_held
        return not held and any(item.status in ("queued", "sending") for item in self._items())

    def _items(self) -> list[Item]:
        return sorted(self._transcript.items.values(), key=lambda item: item.position)

    def _catch_up(self) -> None:
        """Takes in all that our last request did, which may have happened in another server."""
        self._connection.request(methods.CONVERSATION_OPEN, self.reference)
        while self._connection.events:
            self._take_event()
        seen = self._snapshots
        while self._snapshots == seen:
            self._take_event()

    def _until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        start = time.monotonic()
        while not condition():
            if not self._connection.events and self._answer_cards():
                continue
            left = None if seconds is None else max(0, start + seconds - time.monotonic())
            if not self._take_event(left):
                return

    def _take_event(self, timeout: float | None = None) -> bool:
        while not self._connection.events:
            if not self._connection.receive(timeout):
                return False
        params = self._connection.events.popleft()
        if self._as_json:
            write(json.dumps(params, separators=(",", ":")) + "\n")
        event = convert.structure(params, EventParams).event
        self._transcript.apply(event)
        match event:
            case SnapshotEvent():
                self._snapshots += 1
                self._draw_all()
            case ItemEvent():
                self._draw(event.item)
            case AppendEvent() if item := self._transcript.items.get(event.item_id):
                self._draw(item)
            case TurnEvent() if event.turn.id in self._ours:
                self.printer.turn(event.turn)
        return True

    def _draw_all(self) -> None:
        for item in self._items():
            self._draw(item)

    def _draw(self, item: Item) -> None:
        if item.turn_id in self._ours:
            self.printer.item(item)

    def _answer_cards(self) -> bool:
        """Answers one of our pending cards, if there is one."""
        for item in self._transcript.items.values():
            if item.card and item.status == "pending" and self._is_ours(item):
                self.printer.end_line()
                conversation_id = self.reference.conversation_id
                params = cards.answer(conversation_id, item, item.card, self._person, self._standing(item))
                try:
                    self._connection.request(methods.CARD_ANSWER, params)
                except OarError as error:
                    if error.data.code == "unreachable" or (
                        error.data.code != "cardClosed" and not self._person
                    ):
                        raise
                    tell(error.message)
                self._catch_up()
                return True
        return False

    def _is_ours(self, item: Item) -> bool:
        return item.turn_id in self._ours or (item.turn_id is None and bool(self._ours))

    def _standing(self, card: Item) -> Callable[[], bool]:
        def stands() -> bool:
            while self._connection.receive(0):
                pass
            changed = (params["event"].get("item", {}) for params in self._connection.events)
            return not any(item.get("id") == card.id and item["status"] != "pending" for item in changed)

        return stands


def _is_active(turn: Turn) -> bool:
    return turn.status in ("running", "waiting")


def _is_plan(item: Item) -> bool:
    return item.card is not None and item.card.type == "plan"
