"""What the sending window does with a message before its owner gets it: checks, commands and attachments."""

from weakref import WeakValueDictionary

import anyio

from oar_ls.core.conversations import messaging, picks
from oar_ls.core.conversations.memory import Memory
from oar_ls.core.conversations.owners import Owners
from oar_ls.core.conversations.prompts import is_vendor_command, split_command
from oar_ls.core.conversations.services import Services
from oar_ls.protocol import methods
from oar_ls.protocol.chat import ConversationRef, SendParams, SendResult
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Item
from oar_ls.store.history import History

_LONGEST_ID = 200


class Sending:
    def __init__(self, services: Services, owners: Owners) -> None:
        self._services = services
        self._owners = owners
        self._held_back: tuple[str, str] | None = None
        self._lines: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()

    async def send(self, params: SendParams) -> SendResult:
        async with self._line(params.conversation_id):
            conversation = self._services.listing.get(params.conversation_id)
            history = self._services.history(conversation.id)
            draft = self._services.listing.draft(conversation.id)
            if not 0 < len(params.message_id) <= _LONGEST_ID:
                raise OarError("invalid", f"messageId: expected 1 to {_LONGEST_ID} characters")
            if known := history.item(params.message_id):
                return messaging.outcome_of(known)
            messaging.check_text(params.text, may_be_empty=bool(params.attachments))
            if await self._run_command(conversation, history, params):
                result = SendResult(outcome="command")
            else:
                result = await self._deliver(conversation, params)
        await self._services.store.db.sync()  # The agent need not wait for the disk, but the answer does.
        if draft and draft == self._services.listing.draft(conversation.id):  # Else it is the next message.
            self._services.listing.save_draft(conversation.id, "")
        return result

    async def stop(self, params: ConversationRef) -> None:
        async with self._line(params.conversation_id):
            await self._owners.submit(methods.TURN_STOP, params)

    def _line(self, conversation_id: str) -> anyio.Lock:
        """Keeps one window's messages and Stops in order, however long an attachment takes."""
        return self._lines.setdefault(conversation_id, anyio.Lock(fast_acquire=True))

    async def _run_command(self, conversation: Conversation, history: History, params: SendParams) -> bool:
        name, arguments = split_command(params.text) or (None, "")
        if name == "compact":
            compaction = messaging.Compaction(
                conversation_id=conversation.id,
                focus=arguments or None,
                confirmed=params.confirmed,
                message_id=params.message_id,
            )
            await self._owners.submit(messaging.COMPACT, compaction)
        elif name == "preview":
            text = await self._services.previews.command(conversation, arguments)
            note = messaging.Note(conversation_id=conversation.id, item_id=params.message_id, text=text)
            await self._owners.submit(messaging.NOTE, note)
        elif name and not is_vendor_command(params.text, Memory.of(history).commands):
            last, self._held_back = self._held_back, (conversation.id, params.text)
            if last != self._held_back:
                raise OarError(
                    "unknownCommand", f"There is no command /{name}. Send it again to send it as text."
                )
        return name in ("compact", "preview")

    async def _deliver(self, conversation: Conversation, params: SendParams) -> SendResult:
        services = self._services
        if params.effort:
            picks.check_effort(
                services.accounts, conversation.provider, params.model or conversation.model, params.effort
            )
        self._confirm_ungated(conversation, confirmed=params.confirmed)
        attachments = await services.composer.prepare(conversation, params.text, params.attachments)
        message = Item(
            id=params.message_id,
            kind="user",
            status="queued",
            text=params.text,
            attachments=attachments or None,
            mode=params.mode,
            model=params.model or None,
            effort=params.effort or None,
        )
        delivery = messaging.Delivery(
            conversation_id=conversation.id, message=message, queue=params.delivery == "queue"
        )
        result = await self._owners.submit(messaging.DELIVER, delivery)
        self._held_back = None
        if not conversation.started:
            services.accounts.used(conversation.provider)
        return result

    def _confirm_ungated(self, conversation: Conversation, *, confirmed: bool) -> None:
        folders = self._services.folders
        if conversation.capabilities.modes != "instruction" or folders.accepts_ungated(
            conversation.folder, conversation.provider
        ):
            return
        if not confirmed:
            raise OarError(
                "confirmationNeeded",
                f"{conversation.provider_name} can edit files and run commands without asking: modes are only an "
                f"instruction to it. Use it in {conversation.folder}?",
            )
        folders.accept_ungated(conversation.folder, conversation.provider)
