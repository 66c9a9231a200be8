"""What goes to an agent beside a message's text: attachments, mentions and the editor's state."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from anyio.to_thread import run_sync
from attrs import evolve

from oar_ls.core.context import completion, sources
from oar_ls.core.context.attachments import admit, label
from oar_ls.core.context.files import FolderFiles
from oar_ls.core.context.mentions import Found, find
from oar_ls.core.editors import Editors
from oar_ls.core.policy import is_secret
from oar_ls.protocol import methods
from oar_ls.protocol.common import Choice, Empty
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.editor import CompletionResult, Mention, MentionsResult
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Attachment
from oar_ls.providers.base import AgentTool
from oar_ls.store.shared import Store

R = TypeVar("R")


class Composer:
    def __init__(self, store: Store, editors: Editors) -> None:
        self._paths = store.paths
        self._editors = editors
        self._files: dict[str, FolderFiles] = {}

    async def prepare(
        self, conversation: Conversation, text: str, attachments: Sequence[Attachment]
    ) -> list[Attachment]:
        """A message's attachments and mentions as they are to be stored. Raises `OarError`."""
        mentioned = [found.attachment for found in await self._find(conversation, text) if found.attachment]
        wanted = [await self._fill(conversation, each) for each in (*attachments, *mentioned)]
        if not wanted:
            return []
        return await run_sync(admit, wanted, conversation, self._paths.conversation(conversation.id))

    async def complete(
        self, conversation: Conversation, text: str, vendor_commands: Sequence[Choice]
    ) -> CompletionResult:
        if found := completion.commands(text, conversation.capabilities, vendor_commands):
            return found
        if conversation.folder not in self._files:
            self._files[conversation.folder] = FolderFiles(Path(conversation.folder), self._paths.cache)
        return await run_sync(
            completion.mentions, text, self._files[conversation.folder], abandon_on_cancel=True
        )

    async def mentions(self, conversation: Conversation, text: str) -> MentionsResult:
        described = []
        for found in await self._find(conversation, text):
            mention = Mention(token=found.token, label=found.label, problem=found.problem)
            if found.attachment and found.attachment.kind in ("selection", "file"):
                try:
                    filled = await self._fill(conversation, found.attachment)
                    is_unsaved = filled.kind == "file" and filled.text is not None
                    mention = evolve(
                        mention, label=f"{filled.name} (unsaved)" if is_unsaved else filled.name or ""
                    )
                except OarError as error:
                    mention = evolve(mention, problem=error.message)
            described.append(mention)
        return MentionsResult(mentions=described)

    def diagnostics_tool(self, get_conversation: Callable[[], Conversation]) -> AgentTool:
        async def run(arguments: Mapping[str, Any]) -> str:
            try:
                return await self._diagnostics(get_conversation(), str(arguments.get("path") or "."))
            except (OarError, OSError, ValueError) as error:
                return f"The diagnostics could not be read. {error}"

        path = {"type": "string", "description": "Only this file or folder."}
        return AgentTool(
            name="diagnostics",
            description="Lists the errors and warnings that the user's editor shows for the working folder. "
            "The editor may know only of files that are open, and may lag a moment behind an edit.",
            schema={"type": "object", "properties": {"path": path}},
            run=run,
        )

    async def _find(self, conversation: Conversation, text: str) -> list[Found]:
        return await run_sync(find, text, conversation) if "@" in text else []

    async def _fill(self, conversation: Conversation, wanted: Attachment) -> Attachment:
        """Adds the text that only the editor or git can give."""
        if wanted.text is not None or wanted.data is not None:
            is_excerpt = wanted.kind == "file" and wanted.start_line
            return evolve(wanted, kind="selection") if is_excerpt else wanted
        if wanted.path and "\0" not in wanted.path:
            return evolve(
                wanted, kind="file", text=self._editors.text(Path(conversation.folder, wanted.path))
            )
        match wanted.kind:
            case "file":
                return wanted
            case "diagnostics":
                return evolve(wanted, name="Diagnostics", text=await self._diagnostics(conversation))
            case "diff":
                text = await run_sync(sources.uncommitted, Path(conversation.folder))
                return evolve(wanted, name="Uncommitted changes", text=text)
        selection = (await self._ask(conversation, methods.EDITOR_SELECTION, "@selection")).selection
        if not selection or not selection.text:
            raise OarError("attachmentMissing", "Nothing is selected in the editor, so @selection is empty.")
        path = Path(conversation.folder, selection.path or "selection")
        if is_secret(path) or is_secret(await run_sync(path.resolve)):
            raise OarError("attachmentRefused", f"The selection is in {path.name}, which may hold secrets.")
        name = label(path, Path(conversation.folder), selection.start_line, selection.end_line)
        return evolve(selection, kind="selection", name=name)

    async def _diagnostics(self, conversation: Conversation, under: str = ".") -> str:
        result = await self._ask(conversation, methods.EDITOR_DIAGNOSTICS, "Diagnostics")
        folder = Path(conversation.folder)
        return await run_sync(sources.listed, result.diagnostics, folder, folder / under)

    async def _ask(self, conversation: Conversation, method: methods.Method[Empty, R], what: str) -> R:
        try:
            return await self._editors.ask(conversation.id, method, Empty())
        except OarError as error:
            raise OarError(
                "attachmentMissing", f"{what} can only come from an editor. {error.message}"
            ) from error
