"""Turns what Claude Code says and does into updates. It does no I/O, and knows nothing of turns."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from oar_ls.protocol.conversation import TaskStatus
from oar_ls.providers import updates
from oar_ls.providers.base import Json
from oar_ls.providers.claude import metering
from oar_ls.providers.claude.calls import NOT_CALLS, TODOS, Calls, edits_made
from oar_ls.providers.shapes import call_spend, slash_command, todo

log = logging.getLogger(__name__)

_FRAMING = re.compile(r"^<tool_use_error>|</tool_use_error>$|^PreToolUse:\S+ hook error: ")
_ENDINGS: Mapping[str, TaskStatus] = {
    "completed": "completed",
    "failed": "failed",
    "killed": "stopped",
    "stopped": "stopped",
}
_NOT_OFFERED = frozenset(
    {"agents", "autocompact", "clear", "color", "compact", "config", "effort", "fast", "focus", "heapdump"}
    | {"model", "rename", "workflow-launch-exec"}
)
"""Commands that belong to Claude Code's own screen, or would change what the conversation believes is set."""


class Translator:
    def __init__(self, emit: Callable[[updates.Update], None], calls: Calls, *, priced: bool) -> None:
        self.consoles: dict[str, Path] = {}
        """By shell task, the file that its output goes to."""
        self.error_reply: Json = {}
        self.context_report: Json = {}
        self._emit = emit
        self._calls = calls
        self._priced = priced
        self._used = 0
        self._message: Json = {}
        self._block: str | None = None
        self._thinking = False
        self._open_calls: dict[str, Json] = {}
        self._foreground: dict[str, updates.TaskChanged] = {}
        self._tasks: set[str] = set()

    def stream(self, event: Json) -> None:
        """An event of the main agent's response. Subagents' messages only come whole."""
        match event["type"]:
            case "content_block_delta":
                if self._block and (text := event["delta"].get("thinking" if self._thinking else "text")):
                    self._emit(updates.Text(self._block, text, self._thinking))
            case "content_block_start":
                self._end_block()
                block = event["content_block"]
                if block["type"] in ("text", "thinking"):
                    self._block = f"{self._message['id']}:{event['index']}"
                    self._thinking = block["type"] == "thinking"
            case "content_block_stop":
                self._end_block()
            case "message_start":
                self._end_block()
                self._message = event["message"]
                self._book(self._message)
            case "message_delta":
                counts = {name: count for name, count in (event.get("usage") or {}).items() if count}
                self._message["usage"] = (self._message.get("usage") or {}) | counts
                spend = self._book(self._message)
                self._used = spend.input + spend.cache_read + spend.cache_write + spend.output
                self.report_context()

    def take(self, frame: Json) -> None:
        match frame["type"], frame.get("subtype"):
            case "assistant", _:
                self._assistant(frame)
            case "user", _:
                self._results(frame)
            case "result", _:
                if (by_model := frame.get("model_usage_since_last_result")) is not None:
                    self._emit(updates.Settled(metering.settled_spends(by_model, priced=self._priced)))
            case "rate_limit_event", _:
                if meters := metering.streamed_windows(frame["rate_limit_info"]):
                    self._emit(updates.LimitsChanged(meters))
            case "system", "task_started":
                self._task_started(frame)
            case "system", "task_updated" | "task_notification":
                self._task_changed(frame["task_id"], frame.get("patch") or frame)
            case "system", "status":
                if frame.get("status") == "compacting":
                    self._emit(updates.Compacting())
                elif frame.get("compact_result") == "failed":
                    self._emit(
                        updates.Notice(f"Compaction failed: {frame.get('compact_error')}", warning=True)
                    )
            case "system", "compact_boundary":
                sizes = frame["compact_metadata"]
                self._emit(updates.Compacted(sizes.get("pre_tokens"), sizes.get("post_tokens")))
            case "system", "commands_changed":
                self.list_commands(frame["commands"])
            case "system", "informational" | "local_command_output" if frame.get("content"):
                self._emit(updates.Notice(frame["content"], warning=frame.get("level") == "warning"))
            case kind:
                log.debug("Nothing to show for Claude Code's %s", kind)

    def report_context(self) -> None:
        if self._used:
            self._emit(updates.ContextChanged(metering.context_use(self._used, self.context_report)))

    def list_commands(self, commands: Sequence[Json]) -> None:
        choices = [
            slash_command(command)
            for command in commands
            if command["name"] not in _NOT_OFFERED and not command["name"].startswith("_")
        ]
        self._emit(updates.CommandsListed(choices))

    def _end_block(self) -> None:
        if self._block:
            self._emit(updates.Text(self._block, "", self._thinking, final=True))
            self._block = None

    def _book(self, message: Json) -> updates.Spend:
        spend = call_spend(message["model"], message.get("usage") or {})
        self._emit(updates.Spent(message["id"], spend))
        return spend

    def _assistant(self, frame: Json) -> None:
        message, parent = frame["message"], frame.get("parent_tool_use_id")
        if frame.get("error") and not parent:
            self.error_reply = frame
            return
        streamed = not parent and message["id"] == self._message.get("id")
        if not streamed and message["model"] != "<synthetic>":
            self._book(message)
        for number, block in enumerate(message["content"]):
            kind = block["type"]
            if kind == "tool_use":
                self._open_calls[block["id"]] = block
                if block["name"] not in NOT_CALLS:
                    call = self._calls.describe(block["id"], block["name"], block["input"], parent)
                    self._emit(updates.ToolStarted(call))
            elif kind in ("text", "thinking") and not streamed and block[kind]:
                text_id = f"{frame['uuid']}:{number}"
                self._emit(
                    updates.Text(text_id, block[kind], kind == "thinking", final=True, parent_id=parent)
                )

    def _results(self, frame: Json) -> None:
        content, details = frame["message"]["content"], frame.get("tool_use_result")
        if isinstance(details, dict) and details.get("backgroundOutputPath"):
            self.consoles[details["backgroundTaskId"]] = Path(details["backgroundOutputPath"])
        for block in content if isinstance(content, list) else ():
            if not (call := self._open_calls.pop(block.get("tool_use_id"), None)):
                continue
            ok = not block.get("is_error")
            if call["name"] not in NOT_CALLS:
                edits = [
                    edit for edit in edits_made(details) if not self._calls.is_own(edit.path, reading=False)
                ]
                self._emit(updates.ToolEnded(call["id"], ok, _output(block, details), edits))
            elif call["name"] == TODOS and ok and not frame.get("parent_tool_use_id"):
                todos = [todo(each["content"], each["status"]) for each in call["input"]["todos"]]
                self._emit(updates.TodosChanged(todos))

    def _task_started(self, frame: Json) -> None:
        task_id, call_id = frame["task_id"], frame.get("tool_use_id")
        shell = "bash" in frame.get("task_type", "")
        if call_id and not shell:
            self._calls.parents[task_id] = call_id
        started = updates.TaskChanged(
            id=task_id,
            status="running",
            kind="shell" if shell else "subagent",
            title=frame.get("description", ""),
            call_id=call_id,
        )
        if shell and frame.get("is_backgrounded") is False:
            self._foreground[task_id] = started
        else:
            self._tasks.add(task_id)
            self._emit(started)

    def _task_changed(self, task_id: str, change: Json) -> None:
        if change.get("is_backgrounded") and (started := self._foreground.pop(task_id, None)):
            self._tasks.add(task_id)
            self._emit(started)
        if status := _ENDINGS.get(change.get("status", "")):
            self._foreground.pop(task_id, None)
            if task_id in self._tasks:
                self._tasks.remove(task_id)
                self._emit(updates.TaskChanged(id=task_id, status=status))


def _output(block: Json, details: object) -> str:
    content = block.get("content") or ""
    if isinstance(details, dict) and "agentId" in details:
        # The model is given a subagent's answer inside a preamble that is of no use to a person.
        content = details.get("content") or ""
    if isinstance(content, str):
        return _FRAMING.sub("", content) if block.get("is_error") else content
    return "\n".join(part.get("text") or f"[{part['type']}]" for part in content)
