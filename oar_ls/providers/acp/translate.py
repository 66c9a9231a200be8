"""The protocol's standard updates, in our terms. No I/O."""

import logging
import shlex
import uuid
from collections.abc import Callable, Iterator

from oar_ls.protocol.common import Choice
from oar_ls.protocol.conversation import ContextUse
from oar_ls.protocol.items import ToolKind
from oar_ls.providers.base import Json
from oar_ls.providers.requests import FileEdit, ToolCall
from oar_ls.providers.shapes import detail_of, slash_command, todo
from oar_ls.providers.updates import (
    CommandsListed,
    ContextChanged,
    Text,
    TodosChanged,
    ToolEnded,
    ToolOutput,
    ToolStarted,
    Update,
)

log = logging.getLogger(__name__)


_KINDS: dict[str, ToolKind] = {
    "read": "read",
    "search": "read",
    "edit": "edit",
    "delete": "edit",
    "move": "edit",
    "execute": "command",
    "fetch": "network",
    "think": "internal",
    "switch_mode": "internal",
}


def text_of(call: Json) -> str:
    blocks = [part["content"] for part in call.get("content") or () if part.get("type") == "content"]
    return "\n".join(block["text"] for block in blocks if block.get("type") == "text")


def edits_of(call: Json) -> list[FileEdit]:
    diffs = [part for part in call.get("content") or () if part.get("type") == "diff"]
    return [FileEdit(diff["path"], diff.get("oldText") or "", diff["newText"]) for diff in diffs]


def standard_call(call: Json, parent_id: str | None = None) -> ToolCall:
    """A call whose kind is not borne out by a path or a command counts as unknown, so that the policy asks."""
    arguments = given if isinstance(given := call.get("rawInput"), dict) else {}
    kind = _KINDS.get(call.get("kind", ""), "other")
    edits = edits_of(call)
    paths = [place["path"] for place in call.get("locations") or ()] + [edit.path for edit in edits]
    command = arguments.get("command") if kind == "command" else None
    if isinstance(command, list):
        command = shlex.join(command)
    if (kind == "command" and not command) or (kind in ("read", "edit") and not paths):
        kind = "other"
    return ToolCall(
        id=call["toolCallId"],
        name=call.get("name") or call.get("kind") or "tool",
        kind=kind,
        title="" if command else call.get("title", ""),
        paths=[] if command else list(dict.fromkeys(paths)),
        command=command,
        cwd=arguments.get("workdir") or arguments.get("cwd") if command else None,
        url=arguments.get("url"),
        detail=detail_of(arguments) if kind == "other" else None,
        edits=edits,
        parent_id=parent_id,
    )


class Stream:
    """The updates of one session: the main agent's, or the subagent's that the call `parent_id` started."""

    def __init__(
        self, describe: Callable[[Json, str | None], ToolCall] = standard_call, parent_id: str | None = None
    ) -> None:
        self.parent_id = parent_id
        self.calls: dict[str, Json] = {}
        """All that is known of each call that has not ended."""
        self._describe = describe
        self._shown: dict[str, ToolCall] = {}
        self._output: dict[str, str] = {}
        self._text: tuple[str, bool, str | None] | None = None
        self._commands: list[Choice] = []

    def read(self, update: Json) -> Iterator[Update]:
        match kind := update.get("sessionUpdate"):
            case "agent_message_chunk" | "agent_thought_chunk":
                yield from self._chunk(update, thought=kind == "agent_thought_chunk")
            case "tool_call":
                yield from self.end_text()
                self.calls[update["toolCallId"]] = {}
                yield from self._call(update)
            case "tool_call_update" if update["toolCallId"] in self.calls:
                yield from self._call(update)
            case "plan" | "usage_update" | "available_commands_update" if not self.parent_id:
                yield from self._state(update)
            case _:
                log.debug("Skipped the update %s", kind)

    def end_text(self) -> Iterator[Update]:
        if self._text:
            (id, thought, _), self._text = self._text, None
            yield Text(id, "", thought, final=True, parent_id=self.parent_id)

    def merged(self, update: Json) -> Json:
        """A field that an update leaves out or empty keeps its value."""
        return {**self.calls.get(update["toolCallId"], {}), **{k: v for k, v in update.items() if v}}

    def _chunk(self, update: Json, *, thought: bool) -> Iterator[Update]:
        if not (text := update["content"].get("text")):
            return
        if self._text is None or self._text[1:] != (thought, update.get("messageId")):
            yield from self.end_text()
            self._text = (uuid.uuid4().hex, thought, update.get("messageId"))
        yield Text(self._text[0], text, thought, parent_id=self.parent_id)

    def _call(self, update: Json) -> Iterator[Update]:
        id = update["toolCallId"]
        call = self.calls[id] = self.merged(update)
        ended = call.get("status") in ("completed", "failed")
        if id not in self._shown or not ended:
            described = self._describe(call, self.parent_id)
            if described != self._shown.get(id):
                self._shown[id] = described
                yield ToolStarted(described)
        output, before = text_of(update), self._output.get(id, "")
        if ended:
            del self.calls[id], self._shown[id]
            self._output.pop(id, None)
            yield ToolEnded(id, call["status"] == "completed", output or None, edits_of(update))
        elif call.get("status") == "in_progress" and output != before and output.startswith(before):
            self._output[id] = output
            yield ToolOutput(id, output[len(before) :])

    def _state(self, update: Json) -> Iterator[Update]:
        match update:
            case {"entries": entries}:
                yield TodosChanged([todo(entry["content"], entry.get("status")) for entry in entries])
            case {"used": used} if used:
                yield ContextChanged(ContextUse(used=used, limit=update.get("size") or None))
            case {"availableCommands": listed}:
                commands = [slash_command(each) for each in listed]
                if commands != self._commands:
                    self._commands = commands
                    yield CommandsListed(commands)
