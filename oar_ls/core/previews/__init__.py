"""Showing a local port, or a folder of static files, in the editor's browser."""

import importlib
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync
from attrs import define, evolve, field

from oar_ls.core.background import Background
from oar_ls.core.editors import Editors
from oar_ls.core.previews.files import is_private
from oar_ls.protocol import methods
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.editor import Preview, UrlParams
from oar_ls.protocol.errors import OarError
from oar_ls.providers.base import AgentTool

MAX_PREVIEWS = 10
_PORT = re.compile(r"(?:(?:http://)?(?:localhost|127\.0\.0\.1)?:)?([0-9]{1,9})/?")
_USAGE = "Use /preview PORT [label], /preview FOLDER [label], /preview list or /preview close [label]."


@define
class _Shown:
    preview: Preview
    closing: anyio.Event = field(factory=anyio.Event)
    closed: anyio.Event | None = None
    """For a folder, set once its server has stopped."""


class Previews:
    """A preview lasts until it is closed or this server exits."""

    def __init__(self, editors: Editors, background: Background) -> None:
        self._editors = editors
        self._background = background
        self._shown: defaultdict[str, dict[int | Path, _Shown]] = defaultdict(dict)
        self._numbers = itertools.count(1)
        self._opening = anyio.Lock()

    async def open(self, conversation: Conversation, target: str, label: str | None) -> Preview:
        """Opening the same target again shows the same preview."""
        port = _PORT.fullmatch(target.strip())
        key = int(port[1]) if port else await run_sync(_folder, Path(conversation.folder), target)
        if isinstance(key, int):
            await _probe(key)
        async with self._opening:
            own = self._shown[conversation.id]
            if key not in own:
                if len(own) >= MAX_PREVIEWS:
                    raise OarError(
                        "busy", f"{MAX_PREVIEWS} previews are open. Close one with /preview close."
                    )
                name = f"Port {key}" if isinstance(key, int) else key.name
                shown = _Shown(
                    Preview(id=str(next(self._numbers)), label=name, url=f"http://localhost:{key}/")
                )
                if isinstance(key, Path):
                    await self._serve(key, shown)
                own[key] = shown
            preview = own[key].preview = evolve(own[key].preview, label=label or own[key].preview.label)
        with suppress(OarError):  # With no editor, the address in the answer has to do.
            await self._editors.ask(conversation.id, methods.EDITOR_OPEN, UrlParams(url=preview.url))
        return preview

    def list(self, conversation_id: str) -> Sequence[Preview]:
        return [shown.preview for shown in self._shown[conversation_id].values()]

    async def close(self, conversation_id: str, which: str | None = None) -> int:
        """Closes those with this id, label or port, or else all. Returns how many."""
        own = self._shown[conversation_id]
        keys = [
            key
            for key, shown in own.items()
            if which in (None, shown.preview.id, shown.preview.label, str(key))
        ]
        if which is not None and not keys:
            raise OarError("notFound", f"No preview is called {which}. /preview list shows them.")
        for shown in [own.pop(key) for key in keys]:
            shown.closing.set()
            if shown.closed:
                await shown.closed.wait()
        return len(keys)

    async def command(self, conversation: Conversation, arguments: str) -> str:
        """Runs `/preview`, and returns what to tell the user."""
        words = re.fullmatch(r"""(?:"([^"]+)"|'([^']+)'|(\S+))\s*(.*)""", arguments.strip(), re.DOTALL)
        if not words:
            raise OarError("invalid", _USAGE)
        target, label = words[1] or words[2] or words[3], words[4].strip("\"'") or None
        if words[3] in ("list", "close"):
            return await self._act(conversation, target, "", label)
        if words[3] and label and await run_sync(os.path.isdir, Path(conversation.folder, arguments.strip())):
            target, label = arguments.strip(), None  # A name with spaces, and no quotes.
        return await self._act(conversation, "open", target, label)

    def tool(self, get_conversation: Callable[[], Conversation]) -> AgentTool:
        async def run(arguments: Mapping[str, Any]) -> str:
            action, target, label = (str(arguments.get(name) or "") for name in ("action", "target", "label"))
            try:
                return await self._act(get_conversation(), action or "open", target, label or None)
            except OarError as error:
                return error.message

        properties = {
            "action": {
                "type": "string",
                "enum": ["open", "list", "close"],
                "description": "By default, open.",
            },
            "target": {"type": "string", "description": "A port, or a folder inside the working folder."},
            "label": {"type": "string", "description": "What to call the preview, or which one to close."},
        }
        return AgentTool(
            name="preview",
            description="Shows the user a web page in their editor: the port of a server that is already "
            "running on this machine, or a folder of static files, which reloads as they change.",
            schema={"type": "object", "properties": properties},
            run=run,
        )

    async def _act(self, conversation: Conversation, action: str, target: str, label: str | None) -> str:
        if action == "list":
            lines = [f"{each.id}. {each.label}: {each.url}" for each in self.list(conversation.id)]
            return "\n".join(lines) or "No preview is open."
        if action == "close":
            count = await self.close(conversation.id, label or target or None)
            return f"Closed {count} preview{'s' * (count > 1)}." if count else "No preview is open."
        if action != "open" or not target:
            raise OarError("invalid", "Give a port or a folder to open, or the action list or close.")
        preview = await self.open(conversation, target, label)
        return f"Previewing {preview.label} at {preview.url}"

    async def _serve(self, root: Path, shown: _Shown) -> None:
        await run_sync(importlib.import_module, f"{__name__}.site")
        from oar_ls.core.previews.site import Site

        started = anyio.Event()
        closed = shown.closed = anyio.Event()

        async def run() -> None:
            try:
                async with Site(root).serving() as url:
                    shown.preview = evolve(shown.preview, url=url)
                    started.set()
                    await shown.closing.wait()
            finally:
                closed.set()
                started.set()

        self._background.start(run)
        with anyio.CancelScope(shield=True):
            await started.wait()
        if closed.is_set():
            raise OarError("unreachable", "The preview's server could not start. The log has the cause.")


def _folder(folder: Path, target: str) -> Path:
    root = folder.resolve()
    if not target or "\0" in target:
        raise OarError("invalid", _USAGE)
    path = Path(os.path.realpath(root / target))
    if not path.is_relative_to(root):
        raise OarError(
            "outsideFolder", f"{target} is outside {root}. Only folders inside it can be previewed."
        )
    if not os.path.isdir(path):  # noqa: PTH112 - it never raises
        raise OarError("notFound", f"{target} is neither a port nor a folder in {root}.")
    if is_private(path.relative_to(root)):
        raise OarError("invalid", f"{target} is hidden or may hold secrets, so it is never served.")
    return path


async def _probe(port: int) -> None:
    if not 0 < port < 2**16:
        raise OarError("invalid", f"{port} is not a port: they run from 1 to 65535.")
    for host in ("127.0.0.1", "::1"):
        with suppress(OSError), anyio.fail_after(2):
            await (await anyio.connect_tcp(host, port)).aclose()
            return
    raise OarError("unreachable", f"Nothing is listening on port {port}. Start the server first.")
