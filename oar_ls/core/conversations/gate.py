"""Every tool call of a gated agent passes here: the policy rules, and the user is asked where it says so."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from oar_ls.core.conversations import calls, modes
from oar_ls.core.conversations.cards import Cards
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services
from oar_ls.core.policy import Ruling, judge
from oar_ls.protocol.common import Choice, Mode
from oar_ls.protocol.items import Card, Item
from oar_ls.providers.requests import ToolCall, Verdict

ALLOW = Choice(id="allow", label="Allow")
DENY = Choice(id="deny", label="Deny")

_TITLES = {
    "read": "Read this?",
    "edit": "Make this edit?",
    "command": "Run this command?",
    "network": "Reach the network?",
}


class Gate:
    def __init__(self, services: Services, record: Record, cards: Cards) -> None:
        self._services = services
        self._record = record
        self._cards = cards
        self._verdicts: dict[str, dict[object, Verdict]] = {}
        self.approvals = 0
        self.lowerings = 0
        """How often the mode has gone down. A call that was judged before the last time is judged again."""

    @property
    def mode(self) -> Mode:
        return modes.lower(self._record.conversation.mode, self._record.memory.ceiling)

    def choose(self, ceiling: Mode | None = None, **fields: Any) -> None:
        """Every change of the conversation that may include its mode is made here."""
        before = self.mode
        with self._record.change():
            self._record.update(**fields)
            self._record.remember(ceiling=ceiling or self._record.memory.ceiling)
            if modes.is_above(before, self.mode):
                self.lowerings += 1
                self.forget_all()
                self._cards.expire(f"the mode is now {self.mode}", only="approval")

    def take_choices(self, message: Item) -> None:
        """The user's choices stay with the conversation. A relayed message's mode only limits its own turn."""
        if message.relayed_from:
            self.choose(ceiling=message.mode or "plan")
            return
        conversation = self._record.conversation
        same_model = message.model in (None, conversation.model)
        self.choose(
            ceiling="autopilot",
            mode=message.mode or conversation.mode,
            model=message.model or conversation.model,
            effort=message.effort or (conversation.effort if same_model else None),
        )

    async def rule(self, call: ToolCall) -> Ruling:
        folder = self._record.conversation.folder
        rule = partial(
            judge,
            call,
            mode=self.mode,
            folder=Path(folder),
            patterns=self._services.folders.patterns(folder),
            readable=[self._record.files],
            own=[self._services.store.paths.config, self._services.store.paths.data],
        )
        return await anyio.to_thread.run_sync(rule)

    async def verdict(self, call: ToolCall, ruling: Ruling) -> Verdict:
        if self._record.conversation.capabilities.modes == "none":
            return await self._ask_once(call, "", (), [])
        if ruling.outcome == "refuse":
            return Verdict(False, ruling.reason)
        if unsaved := self._unsaved(call):
            names = ", ".join(path.name for path in unsaved)
            reason = f"You have unsaved changes in {names}. Allow saves them, and then lets the agent edit."
            return await self._ask_once(call, f"{ruling.reason} {reason}".strip(), (), unsaved)
        if ruling.outcome == "allow":
            return Verdict(True)
        return await self._ask_once(call, ruling.reason, ruling.remember, [])

    def forget(self, call_id: str) -> None:
        self._verdicts.pop(call_id, None)

    def forget_all(self) -> None:
        self._verdicts.clear()

    def _unsaved(self, call: ToolCall) -> list[Path]:
        edited = call.files if call.kind == "edit" else ()
        paths = (Path(self._record.conversation.folder, path) for path in edited)
        return [path for path in paths if self._services.editors.is_unsaved(path)]

    async def _ask_once(
        self, call: ToolCall, reason: str, remember: Sequence[tuple[str, str]], unsaved: list[Path]
    ) -> Verdict:
        verdicts = self._verdicts.setdefault(call.id, {})
        content = (call.kind, call.command, call.cwd, call.url, tuple(call.paths))
        if content not in verdicts:
            if (verdict := await self._ask(call, reason, remember)) is None:
                return Verdict(False, "The request expired before the user answered.")
            verdicts[content] = verdict
            for path in unsaved if verdict.allowed else ():
                await self._services.editors.save(path)
        return verdicts[content]

    async def _ask(self, call: ToolCall, reason: str, remember: Sequence[tuple[str, str]]) -> Verdict | None:
        folder = self._record.conversation.folder
        always = Choice(
            id="always", label="Always allow", description=", ".join(label for _, label in remember)
        )
        card = Card(
            type="approval",
            title=("Subagent: " if call.parent_id else "") + _TITLES.get(call.kind, "Use this tool?"),
            choices=[ALLOW, always, DENY] if remember else [ALLOW, DENY],
            tool=calls.describe(call, folder),
        )
        answer = await self._cards.ask(card, reason)
        if answer is None:
            return None
        if answer.choice == "deny":
            return Verdict(
                False, f"The user denied this: {answer.text}" if answer.text else "The user denied this."
            )
        for pattern, label in remember if answer.choice == "always" else ():
            self._services.folders.add_rule(folder, pattern, label)
        self.approvals += 1
        return Verdict(True)
