"""`relay_tool`, with which an agent has other conversations in its folder work for it."""

import uuid
from collections.abc import Mapping
from itertools import islice, takewhile
from typing import Any, Literal

import anyio
from attrs import frozen

from oar_ls.core.conversations import messaging, modes
from oar_ls.core.conversations.export import as_markdown
from oar_ls.core.conversations.gate import ALLOW, DENY
from oar_ls.core.conversations.runner import Runner
from oar_ls.core.conversations.service import Conversations
from oar_ls.core.conversations.services import Services
from oar_ls.protocol import methods
from oar_ls.protocol.chat import ConversationRef
from oar_ls.protocol.common import Capabilities, Choice, Mode
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.convert import structure
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.history import CreateParams, ListParams
from oar_ls.protocol.items import Card, Item, Tool
from oar_ls.providers.base import AgentTool

_PROMPTS_PER_APPROVAL = 10
_WAIT_SECONDS = 900
_POLL = 0.1
_ITEMS_READ = 40
_ALWAYS = Choice(
    id="always", label=f"Allow {_PROMPTS_PER_APPROVAL} prompts", description="to this conversation"
)

_DESCRIPTION = (
    "Work with other agent conversations in this folder, for example to get a review from another model. "
    "list: the conversations and the providers that are ready. start: a new conversation with `provider` and "
    "`prompt`. prompt: send `prompt` to `conversation`. wait: wait until `conversation` is done, and get its reply. "
    "read: its latest messages. stop: end its turn. The user is asked before anything is started or sent."
)
_SCHEMA = {
    "type": "object",
    "properties": {
        "action": {"type": "string", "enum": ["list", "read", "start", "prompt", "wait", "stop"]},
        "conversation": {
            "type": "string",
            "description": "An id. By default the one last started or prompted.",
        },
        "provider": {"type": "string"},
        "model": {"type": "string"},
        "prompt": {
            "type": "string",
            "description": "The other agent sees nothing else of this conversation.",
        },
    },
    "required": ["action"],
}


@frozen(kw_only=True)
class _Arguments:
    action: Literal["list", "read", "start", "prompt", "wait", "stop"]
    conversation: str | None = None
    provider: str | None = None
    model: str | None = None
    prompt: str | None = None


class Relay:
    def __init__(self, services: Services, conversations: Conversations) -> None:
        self._services = services
        self._conversations = conversations
        self._allowances: dict[tuple[str, str], int] = {}
        self._last_target: dict[str, str] = {}

    def tool(self, conversation_id: str) -> AgentTool:
        async def run(arguments: Mapping[str, Any]) -> str:
            try:
                runner = self._conversations.owners.runner(conversation_id)
                if runner is None:
                    raise OarError("notFound", "This conversation is not running.")
                return await self._run(runner, structure(dict(arguments), _Arguments))
            except OarError as error:
                return f"Error: {error.message}"

        return AgentTool(name="relay_tool", description=_DESCRIPTION, schema=_SCHEMA, run=run)

    async def _run(self, runner: Runner, arguments: _Arguments) -> str:
        if arguments.action == "list":
            return await self._list(runner.record.conversation)
        if arguments.action == "start":
            return await self._start(runner, arguments)
        target = self._target(runner.record.conversation, arguments.conversation)
        if arguments.action == "prompt":
            uses = await self._approval(
                runner, target.id, f"“{target.title}”", target.capabilities, arguments.prompt
            )
            return await self._send(runner, target, arguments.prompt or "", uses)
        if arguments.action == "wait":
            return await self._wait(target)
        if arguments.action == "stop":
            await self._conversations.owners.submit(
                methods.TURN_STOP, ConversationRef(conversation_id=target.id)
            )
            return "Stopped."
        items = list(islice(self._services.history(target.id).newest_first(), _ITEMS_READ))
        spoken = [
            item
            for item in reversed(items)
            if item.kind in ("user", "reply", "image") and item.status != "cancelled"
        ]
        return f"State: {target.state}\n\n{as_markdown(target, [], spoken)}"

    async def _list(self, own: Conversation) -> str:
        found = self._conversations.list_page(ListParams(folder=own.folder)).conversations
        rows = [
            f"{c.id} | {c.provider} | {c.state} | {c.title}"
            for c in found
            if c.folder == own.folder and c.id != own.id
        ]
        ready = [info.id for info in await self._services.accounts.infos() if info.ready]
        return "\n".join([f"Ready providers: {', '.join(ready)}", "Conversations:", *(rows or ["none"])])

    async def _start(self, runner: Runner, arguments: _Arguments) -> str:
        own, accounts = runner.record.conversation, self._services.accounts
        info = next(
            (info for info in await accounts.infos() if info.id == (arguments.provider or own.provider)), None
        )
        if info is None or not info.ready:
            raise OarError(
                "invalid", f"The provider {arguments.provider!r} is not ready. `list` names those that are."
            )
        uses = await self._approval(
            runner, "", f"a new {info.name} conversation", info.capabilities, arguments.prompt
        )
        params = CreateParams(provider=info.id, folder=own.folder, model=arguments.model, mode=_rank(runner))
        return await self._send(runner, self._conversations.create(params), arguments.prompt or "", uses)

    def _target(self, own: Conversation, conversation_id: str | None) -> Conversation:
        target = self._conversations.get(conversation_id or self._last_target.get(own.id, ""))
        if target.id == own.id or target.folder != own.folder:
            raise OarError("invalid", "Name another conversation in this folder.")
        return target

    async def _approval(
        self, runner: Runner, target_id: str, target: str, capabilities: Capabilities, prompt: str | None
    ) -> int:
        """How many prompts the user has allowed, this one included."""
        messaging.check_text(prompt or "")
        ungated = capabilities.agent and capabilities.modes != "enforced"
        if ungated and _rank(runner) != "autopilot":
            raise OarError("unsupported", "That agent cannot be held to this conversation's mode.")
        if uses := self._allowances.get((runner.record.id, target_id)):
            return uses
        tool = Tool(name="relay_tool", kind="other", title=f"Prompt {target}", detail=prompt)
        card = Card(
            type="approval", title=f"Send this to {target}?", choices=[ALLOW, _ALWAYS, DENY], tool=tool
        )
        answer = await runner.cards.ask(card, "That agent acts without asking." if ungated else "")
        if answer is None or answer.choice == "deny":
            raise OarError("invalid", f"The user did not allow this. {answer.text if answer else ''}".strip())
        return _PROMPTS_PER_APPROVAL if answer.choice == "always" else 1

    async def _send(self, runner: Runner, target: Conversation, prompt: str, uses: int) -> str:
        own = runner.record.id
        self._allowances[own, target.id] = uses - 1
        self._last_target[own] = target.id
        message = Item(
            id=uuid.uuid4().hex,
            kind="user",
            status="queued",
            text=prompt,
            mode=_rank(runner),
            relayed_from=own,
        )
        delivery = messaging.Delivery(conversation_id=target.id, message=message, queue=True)
        result = await self._conversations.owners.submit(messaging.DELIVER, delivery)
        return f"The prompt to conversation {target.id} is {result.outcome}. Use `wait` to get the reply."

    async def _wait(self, target: Conversation) -> str:
        with anyio.move_on_after(_WAIT_SECONDS):
            while self._conversations.get(target.id).send_action != "send":
                self._conversations.owners.look_after_all()
                await anyio.sleep(_POLL)
            history = self._services.history(target.id)
            if any(item.relayed_from and item.status == "queued" for item in history.open_items()):
                return "That conversation was stopped or failed. The prompt waits until the user resumes its queue."
            if (turn := history.last_turn()) is None:
                return "That conversation has had no turn."
            items = (item for item in history.newest_first() if item.turn_id)
            made = reversed(list(takewhile(lambda item: item.turn_id == turn.id, items)))
            said = [
                item
                for item in made
                if item.kind in ("reply", "image") or (item.card and item.card.type == "plan")
            ]
            ending = f"The turn is {turn.status}. {turn.failure.message if turn.failure else ''}"
            return f"{ending.strip()}\n\n{as_markdown(target, [], said)}"
        return "It is still working, or waiting for the user. Call `wait` again."


def _rank(runner: Runner) -> Mode:
    return modes.lower(modes.rank(runner.record.conversation), runner.record.memory.ceiling)
