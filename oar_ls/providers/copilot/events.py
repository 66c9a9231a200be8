"""Turns the runtime's events into what the transcript shows. No I/O, and the same for both engines."""

from collections.abc import Callable, Iterator
from typing import Any

from attrs import frozen

from oar_ls.protocol.conversation import ContextPart, ContextUse, Todo
from oar_ls.providers import updates
from oar_ls.providers.base import Json
from oar_ls.providers.copilot import account
from oar_ls.providers.copilot.calls import UNSHOWN, Toolbox, edits_made
from oar_ls.providers.shapes import todo
from oar_ls.providers.updates import Update

_DELTAS = {
    "assistant.message_delta": ("messageId", False),
    "assistant.reasoning_delta": ("reasoningId", True),
}
"""The field that holds each one's id, and whether it is a thought."""

_COMPACTS_AT = 0.8
_CONTEXT_PARTS = {
    "systemTokens": "System",
    "toolDefinitionsTokens": "Tools",
    "conversationTokens": "Messages",
}


@frozen
class _Request:
    agent: str | None
    name: str
    arguments: Any


class Repeats:
    """In a burst the runtime sends thousands of its events a second time, under the same ids."""

    def __init__(self) -> None:
        self._earlier: set[int] = set()
        self._recent: set[int] = set()

    def is_repeat(self, event: Json) -> bool:
        key = hash(event["id"])
        if key in self._recent or key in self._earlier:
            return True
        self._recent.add(key)
        return False

    def age(self) -> None:
        """Call it once a turn, so that only two turns are remembered."""
        self._earlier, self._recent = self._recent, set()


class Translator:
    def __init__(self, toolbox: Toolbox) -> None:
        self.toolbox = toolbox
        self.parents: dict[str | None, str] = {}
        """By subagent, the call that started it."""
        self._unclaimed: dict[str, _Request] = {}
        self._shown: set[str] = set()
        self._finished: set[str] = set()
        self._streaming: dict[tuple[str | None, bool], str] = {}
        self._premium = 0.0
        self.handlers: dict[str, Callable[[Json, Json], Iterator[Update]]] = {
            **dict.fromkeys(_DELTAS, self._delta),
            "assistant.idle": self._idle,
            "assistant.message": self._message,
            "assistant.reasoning": self._reasoning,
            "assistant.usage": self._usage,
            "tool.execution_start": self._tool_started,
            "tool.shell_output": self._tool_output,
            "tool.execution_complete": self._tool_ended,
            "subagent.started": self._subagent,
            "session.usage_info": self._context,
            "session.compaction_start": self._compacting,
            "session.compaction_complete": self._compacted,
            "session.warning": self._warning,
        }

    def turn_began(self) -> None:
        self._premium = 0

    def claim(self, agent: str | None, name: str, arguments: Any) -> str | None:
        """The id of the call that a pre-tool hook is about, which the hook itself does not give."""
        alike = [key for key, each in self._unclaimed.items() if (each.agent, each.name) == (agent, name)]
        alike.sort(key=lambda key: self._unclaimed[key].arguments != arguments)
        if not alike:
            return None
        del self._unclaimed[alike[0]]
        return alike[0]

    def _parent(self, event: Json) -> str | None:
        return self.parents.get(event.get("agentId"))

    def _delta(self, event: Json, data: Json) -> Iterator[Update]:
        """After a burst, the runtime may send a text's last deltas behind the whole text, or behind the turn."""
        field, is_thought = _DELTAS[event["type"]]
        if (text_id := data[field]) not in self._finished:
            agent = event.get("agentId")
            self._streaming[agent, is_thought] = text_id
            yield updates.Text(text_id, data["deltaContent"], is_thought, False, self.parents.get(agent))

    def _idle(self, event: Json, data: Json) -> Iterator[Update]:
        agent = event.get("agentId")
        self._finished.update(text_id for (owner, _), text_id in self._streaming.items() if owner == agent)
        yield from ()

    def _message(self, event: Json, data: Json) -> Iterator[Update]:
        agent = event.get("agentId")
        self._unclaimed = {key: each for key, each in self._unclaimed.items() if each.agent != agent}
        for request in data.get("toolRequests") or ():
            self._unclaimed[request["toolCallId"]] = _Request(
                agent, request["name"], request.get("arguments")
            )
        self._finished.add(data["messageId"])
        if text := data.get("content"):
            yield updates.Text(data["messageId"], text, final=True, parent_id=self._parent(event))

    def _reasoning(self, event: Json, data: Json) -> Iterator[Update]:
        self._finished.add(data["reasoningId"])
        if text := data.get("content"):
            yield updates.Text(
                data["reasoningId"], text, thought=True, final=True, parent_id=self._parent(event)
            )

    def _tool_started(self, event: Json, data: Json) -> Iterator[Update]:
        call_id, name = data["toolCallId"], data["toolName"]
        if name not in UNSHOWN:
            self._shown.add(call_id)
            call = self.toolbox.describe(call_id, name, data.get("arguments"), self._parent(event))
            yield updates.ToolStarted(call)

    def _tool_output(self, event: Json, data: Json) -> Iterator[Update]:
        if data["toolCallId"] in self._shown:
            yield updates.ToolOutput(data["toolCallId"], data["text"])

    def _tool_ended(self, event: Json, data: Json) -> Iterator[Update]:
        if (call_id := data["toolCallId"]) not in self._shown:
            return
        self._shown.remove(call_id)
        output = (data.get("result") or {}).get("content") or (data.get("error") or {}).get("message")
        exit_code = (data.get("shellExecution") or {}).get("exitCode")
        if exit_code == 0 and output:
            output = output.rpartition("<shellId: ")[0] if "<shellId: " in output else output
        yield updates.ToolEnded(
            call_id, bool(data.get("success")) and not exit_code, output, edits_made(data)
        )

    def _subagent(self, event: Json, data: Json) -> Iterator[Update]:
        if agent := event.get("agentId"):
            self.parents[agent] = data["toolCallId"]
        yield from ()

    def _usage(self, event: Json, data: Json) -> Iterator[Update]:
        read, written = data.get("cacheReadTokens") or 0, data.get("cacheWriteTokens") or 0
        quota = data.get("quotaSnapshots") or {}
        if data.get("initiator") == "user":  # the calls that follow from a message are not charged again
            self._premium += data.get("cost") or 0
        spend = updates.Spend(
            model=data["model"],
            input=max(0, (data.get("inputTokens") or 0) - read - written),
            output=data.get("outputTokens") or 0,
            cache_read=read,
            cache_write=written,
            note=account.quota_note(self._premium, quota) if quota or data.get("cost") else None,
        )
        yield updates.Spent(event["id"], spend)
        if quota:
            yield updates.LimitsChanged(account.meters(quota))

    def _context(self, event: Json, data: Json) -> Iterator[Update]:
        if not event.get("agentId"):
            limit = data.get("tokenLimit")
            parts = [
                ContextPart(label=name, tokens=data[key])
                for key, name in _CONTEXT_PARTS.items()
                if key in data
            ]
            compacts_at = limit and int(limit * _COMPACTS_AT)
            yield updates.ContextChanged(
                ContextUse(used=data["currentTokens"], limit=limit, parts=parts, compacts_at=compacts_at)
            )

    def _compacting(self, event: Json, data: Json) -> Iterator[Update]:
        if not event.get("agentId"):
            yield updates.Compacting()

    def _compacted(self, event: Json, data: Json) -> Iterator[Update]:
        if used := data.get("compactionTokensUsed"):  # it has no usage event of its own
            yield from self._usage(event, {"model": data.get("model", ""), **used})
        if event.get("agentId"):
            return
        if data.get("success"):
            yield updates.Compacted(data.get("preCompactionTokens"), data.get("postCompactionTokens"))
        else:
            yield updates.Notice(f"Compaction failed: {data.get('error') or 'no reason given'}", warning=True)

    def _warning(self, event: Json, data: Json) -> Iterator[Update]:
        if not event.get("agentId"):
            yield updates.Notice(data["message"], warning=True)


def todos(table: Json) -> list[Todo]:
    """From the table that the agent keeps with its `sql` tool."""
    return [todo(row.get("title") or row["id"], row.get("status")) for row in table["rows"]]
