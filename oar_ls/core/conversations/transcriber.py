"""Turns what an agent says and does into items and tasks."""

import hashlib
import mimetypes
import uuid
from pathlib import Path
from typing import Any

from attrs import evolve

from oar_ls.core.context.media import find_media
from oar_ls.core.conversations import calls
from oar_ls.core.conversations.memory import vendor_id
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services
from oar_ls.protocol.common import Action, now
from oar_ls.protocol.conversation import Task
from oar_ls.protocol.items import Item, ItemKind, ItemStatus, Media
from oar_ls.providers import updates
from oar_ls.providers.requests import ToolCall
from oar_ls.store.outputs import output_path, write_output

INLINE_OUTPUT = 8000
"""The characters of a tool's output that its item holds. The whole of a longer one is kept in a file."""


class Transcriber:
    def __init__(self, services: Services, record: Record) -> None:
        self._services = services
        self._record = record
        self._denied: set[str] = set()

    def text(self, update: updates.Text) -> None:
        key = self._record.memory.key(update.id)
        if not update.final and key in self._record.open:
            self._record.append(key, update.text)
            return
        item = self._record.item(key)
        if item is None and not update.text.strip():
            return
        item = item or self._new(key, "thought" if update.thought else "reply", update.parent_id)
        if update.final:
            self._finish(evolve(item, text=update.text or item.text), "completed")
        else:
            self._save(item, status="running", text=item.text + update.text)

    def tool_started(self, call: ToolCall) -> None:
        key = self._record.memory.key(call.id)
        item = self._record.item(key) or self._new(key, "tool", call.parent_id)
        tool = calls.describe(call, self._record.conversation.folder)
        if item.tool:
            tool = evolve(tool, diffs=tool.diffs or item.tool.diffs, output_bytes=item.tool.output_bytes)
        if tool != item.tool:
            self._save(item, kind="subagent" if call.kind == "subagent" else "tool", tool=tool)

    def tool_denied(self, call: ToolCall) -> None:
        self._denied.add(self._record.memory.key(call.id))

    def tool_output(self, update: updates.ToolOutput) -> None:
        key = self._record.memory.key(update.id)
        if key not in self._record.open or not (item := self._record.item(key)) or not item.tool:
            return
        if item.tool.output_bytes is not None:
            write_output(
                output_path(self._record.files, key), self._services.redact(update.text), append=True
            )
        elif len(item.text) + len(update.text) <= INLINE_OUTPUT:
            self._record.append(key, update.text)
        else:
            self._record.put(self._with_output(item, item.text + update.text))

    def tool_ended(self, update: updates.ToolEnded) -> None:
        item = self._record.item(self._record.memory.key(update.id))
        if item is None or item.tool is None:
            return
        if update.edits:
            item = evolve(
                item,
                tool=evolve(item.tool, diffs=calls.diffs(update.edits, self._record.conversation.folder)),
            )
        if update.output is not None:
            item = self._with_output(item, update.output)
        if item.id in self._in_background() and item.kind == "subagent":
            self._record.put(item)
        elif item.status != "running":
            self._finish(item, item.status)
        else:
            self._finish(
                item, "completed" if update.ok else "denied" if item.id in self._denied else "failed"
            )

    def task(self, update: updates.TaskChanged) -> None:
        key = self._record.memory.key(update.id)
        task = self._record.tasks.get(key) or self._record.history.task(key)
        if task and task.status == update.status:
            return
        item_id = self._record.memory.key(update.call_id) if update.call_id else None
        task = task or Task(
            id=key,
            kind=update.kind,
            title=update.title,
            status=update.status,
            started_at=now(),
            item_id=item_id,
        )
        with self._record.change():
            self._record.put_task(evolve(task, status=update.status))
            if update.status != "running" and task.kind == "subagent":
                for item in self._record.items("running"):
                    if task.item_id in self._lineage(item):
                        self._finish(item, update.status)

    def picture(self, update: updates.Picture) -> None:
        key = self._record.memory.key(update.id)
        path = str(update.path)
        media = Media(source=path, path=path, mime_type=mimetypes.guess_type(path)[0] or "image/png")
        item = self._record.item(key) or self._new(key, "image", None)
        self._save(item, status="completed" if update.final else "running", media=[media])

    def notice(self, update: updates.Notice, key: str | None = None) -> None:
        """The same notice shows once in a turn."""
        key = (
            key or hashlib.sha256(f"{self._record.turn_id}{update}".encode(errors="replace")).hexdigest()[:32]
        )
        link = update.link if update.link and update.link[1].startswith(("https://", "http://")) else None
        self._save(
            self._record.item(key) or self._new(key, "notice", None),
            status="completed",
            text=update.text,
            notice="warning" if update.warning else "info",
            actions=[Action(id="open", label=link[0], url=link[1])] if link else None,
        )

    def compaction(self, text: str, summary: str | None = None) -> None:
        item = self._new(uuid.uuid4().hex, "notice", None)
        self._save(item, status="completed", text=text, notice="compaction", summary=summary)

    def end_turn(self, status: ItemStatus) -> None:
        """Closes what is still running, unless a background task keeps it going."""
        background = self._in_background()
        for item in self._record.items("running"):
            if background.isdisjoint(self._lineage(item)):
                unfinished = item.tool is not None and status == "completed"
                self._finish(
                    item, "denied" if item.id in self._denied else "stopped" if unfinished else status
                )

    def end_tasks(self) -> None:
        """The session has gone, and its background work with it."""
        for task in list(self._record.tasks.values()):
            self.task(updates.TaskChanged(id=vendor_id(task.id), status="stopped"))

    def _new(self, key: str, kind: ItemKind, parent_id: str | None) -> Item:
        parent = self._record.item(self._record.memory.key(parent_id)) if parent_id else None
        return Item(
            id=key,
            kind=kind,
            status="running",
            turn_id=parent.turn_id if parent else self._record.turn_id,
            parent_id=parent.id if parent else None,
        )

    def _save(self, item: Item, **fields: Any) -> None:
        (self._record.put if item.position else self._record.add)(item, **fields)

    def _finish(self, item: Item, status: ItemStatus) -> None:
        self._denied.discard(item.id)
        if item.kind == "reply" and self._record.conversation.capabilities.local:
            media = find_media(item.text, Path(self._record.conversation.folder), self._record.files)
            item = evolve(item, media=media or None)
        if item.tool and item.tool.output_bytes is not None:
            size = output_path(self._record.files, item.id).stat().st_size
            item = evolve(item, tool=evolve(item.tool, output_bytes=size))
        self._save(item, status=status)

    def _with_output(self, item: Item, output: str) -> Item:
        output = self._services.redact(output)
        size = None
        if len(output) > INLINE_OUTPUT:
            size = write_output(output_path(self._record.files, item.id), output, append=False)
        return evolve(
            item, text=output[:INLINE_OUTPUT], tool=item.tool and evolve(item.tool, output_bytes=size)
        )

    def _in_background(self) -> set[str]:
        return {
            task.item_id for task in self._record.tasks.values() if task.kind == "subagent" and task.item_id
        }

    def _lineage(self, item: Item) -> list[str]:
        parent = self._record.item(item.parent_id) if item.parent_id else None
        return [item.id, *(self._lineage(parent) if parent else ())]
