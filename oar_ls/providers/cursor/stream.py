"""A run's updates, in our terms. No I/O."""

import logging
import uuid
from collections.abc import Iterator

from attrs import evolve

from oar_ls.providers.base import Json
from oar_ls.providers.cursor import translate
from oar_ls.providers.requests import ToolCall
from oar_ls.providers.updates import (
    PlanProposed,
    Spend,
    Spent,
    Text,
    TodosChanged,
    ToolEnded,
    ToolOutput,
    ToolStarted,
    Update,
)

log = logging.getLogger(__name__)


class Stream:
    def __init__(self, model: str, *, planning: bool) -> None:
        self._model = model
        self._planning = planning
        self._texts: dict[str | None, tuple[str, bool]] = {}
        self._calls: dict[str, ToolCall] = {}
        self._judged: set[str] = set()
        self._unannounced: set[str] = set()

    def read(self, update: Json, parent_id: str | None = None) -> Iterator[Update]:
        """`update` has the names that the bridge sends."""
        try:
            yield from self._read(update, parent_id)
        except (LookupError, TypeError, ValueError, AttributeError):
            log.warning("Skipped a %s update that is not as expected", update.get("type"), exc_info=True)

    def _read(self, update: Json, parent_id: str | None) -> Iterator[Update]:
        match update:
            case {"type": "text-delta" | "thinking-delta" as kind, "text": text} if text:
                thought = kind == "thinking-delta"
                if parent_id not in self._texts or self._texts[parent_id][1] != thought:
                    yield from self.end_text(parent_id)
                    self._texts[parent_id] = (uuid.uuid4().hex, thought)
                yield Text(self._texts[parent_id][0], text, thought, parent_id=parent_id)
            case {"type": "tool-call-started", "callId": id, "toolCall": call}:
                yield from self.end_text(parent_id)
                self._calls[id] = translate.announced(id, call, parent_id)
                if id not in self._judged:
                    yield ToolStarted(self._calls[id])
            case {"type": "tool-call-completed", "callId": id, "toolCall": call}:
                yield from self._completed(id, call, parent_id)
            case {"type": "tool-call-delta", "callId": id, "taskUpdate": dict(inner)}:
                yield from self.read(inner, id)
            case {"type": "shell-output-delta", "event": {"value": {"data": str(text)}}}:
                running = [call.id for call in self._calls.values() if call.command]
                if len(running) == 1:  # The output does not say whose it is.
                    yield ToolOutput(running[0], text)
            case {"type": "turn-ended", "usage": dict(usage)}:
                names = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
                sent, received, read, written = (int(usage.get(name, 0)) for name in names)
                spend = Spend(
                    model=self._model, input=sent, output=received, cache_read=read, cache_write=written
                )
                yield Spent(uuid.uuid4().hex, spend)
            case _:
                log.debug("Skipped the update %s", update.get("type"))

    def end_text(self, parent_id: str | None = None) -> Iterator[Update]:
        if open := self._texts.pop(parent_id, None):
            yield Text(open[0], "", open[1], final=True, parent_id=parent_id)

    def end(self) -> Iterator[Update]:
        """A call that only the hook saw has no end in the stream."""
        yield from self.end_text()
        yield from (ToolEnded(id, True) for id in self._unannounced)

    def allowed(self, call: ToolCall) -> None:
        if call.id not in self._calls:
            self._unannounced.add(call.id)

    def announcement(self, call: ToolCall) -> ToolCall | None:
        """The stream's call for one that the hook has. Commands and MCP calls come under other ids."""
        unjudged = (each for each in self._calls.values() if each.id not in self._judged)
        alike = (each for each in unjudged if (each.command or each.name) == (call.command or call.name))
        return self._calls.get(call.id) or next(alike, None)

    def judged(self, call: ToolCall) -> ToolCall:
        """The hook's call, in its place in the stream. Only the stream tells our tools from others of their name."""
        if shown := self.announcement(call):
            is_ours = call.kind == "other" and (shown.name, shown.kind) == (call.name, "internal")
            call = evolve(
                call, id=shown.id, parent_id=shown.parent_id, kind="internal" if is_ours else call.kind
            )
        self._judged.add(call.id)
        return call

    def _completed(self, id: str, call: Json, parent_id: str | None) -> Iterator[Update]:
        if self._calls.pop(id, None) is None and id not in self._judged:
            yield ToolStarted(translate.announced(id, call, parent_id))
        self._unannounced.discard(id)
        yield from self.end_text(id)
        yield translate.ended(id, call)
        if parent_id is None and call.get("type") == "updateTodos":
            yield TodosChanged(translate.todos(call))
        if parent_id is None and call.get("type") == "createPlan" and (plan := call["args"].get("plan")):
            yield PlanProposed(plan) if self._planning else Text(uuid.uuid4().hex, plan, final=True)
