"""One message from the terminal, from choosing its conversation to the exit code."""

import uuid
from contextlib import suppress
from pathlib import Path

from attrs import evolve, field, frozen

from oar_ls.cli.connection import Connection
from oar_ls.cli.follower import Follower
from oar_ls.cli.printer import advise
from oar_ls.cli.terminal import DIM, RED, Person, Unanswered, tell
from oar_ls.protocol import methods
from oar_ls.protocol.chat import ConversationRef, SendParams, SendResult, UpdateParams
from oar_ls.protocol.common import Empty, Mode
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.folder import FolderRef, TrustParams
from oar_ls.protocol.history import CreateParams, ListParams
from oar_ls.protocol.items import Attachment


@frozen(kw_only=True)
class Errand:
    connection: Connection
    text: str
    folder: Path
    provider: str | None
    mode: Mode | None
    model: str | None
    effort: str | None
    attach: list[Path]
    resume: bool
    trust: bool
    as_json: bool
    person: Person | None = field(factory=Person.find)

    def run(self) -> int:
        if not (self.resume or self.provider or self._any_provider_is_ready()):
            return 1
        self._settle_trust()
        conversation_id = self._reopen() if self.resume else self._create()
        follower = Follower(self.connection, conversation_id, self.person, as_json=self.as_json)
        message_id = uuid.uuid4().hex
        try:
            if not (sent := self._send(conversation_id, message_id)):
                return 1
            if sent.outcome == "queued":
                tell("Waiting for the conversation's running turn.", DIM)
            turn = (
                follower.follow_command()
                if sent.outcome == "command"
                else follower.follow_message(message_id)
            )
        except KeyboardInterrupt:
            follower.stop(message_id)
            return 130
        self.connection.request(
            methods.CONVERSATION_UPDATE, UpdateParams(conversation_id=conversation_id, read=True)
        )
        return 0 if (turn.status == "completed" if turn else sent.outcome == "command") else 1

    def _any_provider_is_ready(self) -> bool:
        providers = self.connection.request(methods.PROVIDER_LIST, Empty()).providers
        if any(provider.ready and provider.enabled for provider in providers):
            return True
        tell("No provider is ready.", RED)
        width = max(len(provider.id) for provider in providers)
        for provider in providers:
            tell(f"  {provider.id:{width}}  {provider.status}")
        settings = self.connection.request(methods.PROVIDER_SETTINGS, Empty()).path
        tell(
            "Run `oar-ls open`, and sign in or save a key in the chat's Settings.\n"
            "With a vendor's own login, or its key in the usual variable, it is enough to put `enabled = true`\n"
            f"under `[providers.ID]` in {settings}. `oar-ls doctor` says more."
        )
        return False

    def _settle_trust(self) -> None:
        request, folder = self.connection.request, str(self.folder)
        if self.trust:
            request(methods.FOLDER_TRUST, TrustParams(folder=folder, trusted=True, window_only=True))
        elif question := request(methods.FOLDER_STATUS, FolderRef(folder=folder)).question:
            if not self.person:
                tell("The folder is not trusted, so any agent settings in it are off. See --trust.", DIM)
                return
            with suppress(Unanswered):
                trusted = self.person.confirm(question)
                request(methods.FOLDER_TRUST, TrustParams(folder=folder, trusted=trusted))

    def _create(self) -> str:
        params = CreateParams(
            provider=self.provider, folder=str(self.folder), model=self.model, mode=self.mode
        )
        return self.connection.request(methods.CONVERSATION_CREATE, params).conversation.id

    def _reopen(self) -> str:
        params = ListParams(folder=str(self.folder))
        while True:
            page = self.connection.request(methods.CONVERSATION_LIST, params)
            for each in page.conversations:
                if each.started and not each.folder_missing and self.provider in (None, each.provider):
                    self.connection.request(
                        methods.CONVERSATION_OPEN, ConversationRef(conversation_id=each.id)
                    )
                    return each.id
            if not page.next_cursor:
                kind = f"{self.provider} conversation" if self.provider else "conversation"
                raise OarError("notFound", f"There is no {kind} to continue in {self.folder}.")
            params = evolve(params, cursor=page.next_cursor)

    def _send(self, conversation_id: str, message_id: str) -> SendResult | None:
        params = SendParams(
            conversation_id=conversation_id,
            message_id=message_id,
            text=self.text,
            attachments=[Attachment(path=str(path.absolute())) for path in self.attach],
            mode=self.mode,
            model=self.model,
            effort=self.effort,
            delivery="queue",
        )
        while True:
            try:
                return self.connection.request(methods.TURN_SEND, params)
            except OarError as error:
                tell(error.message, RED)
                if not self._insists(error):
                    advise(error.data.actions)
                    break
                params = evolve(params, confirmed=error.data.code == "confirmationNeeded")
        if not self.resume:
            self.connection.request(
                methods.CONVERSATION_DELETE, ConversationRef(conversation_id=conversation_id)
            )
        return None

    def _insists(self, error: OarError) -> bool:
        if error.data.code not in ("confirmationNeeded", "unknownCommand"):
            return False
        if not self.person:
            tell("Nothing was sent: there is no terminal to confirm on.")
            return False
        with suppress(Unanswered):
            return self.person.confirm("Send it?")
        return False
