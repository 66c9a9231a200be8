"""Puts every call to the policy, through Grok's pre-tool hook.

Grok runs a call when its hook fails, or has not answered in ten minutes, and no longer limit can be set. So a call
whose card is still open shortly before then is refused for now. The card stays. Once it is answered the model is
told, and when it repeats the call, that gets the answer and takes the first one's place in the transcript.
"""

import json
from collections.abc import Awaitable, Callable

import anyio
from anyio.abc import TaskGroup
from attrs import define, field

from oar_ls.providers.requests import Permission, ToolCall, Verdict
from oar_ls.providers.waits import Waits

HOOK_LIMIT = 600
PATIENCE = 540

UNDECIDED = Verdict(False, "The call could not be approved.")
_LATER = Verdict(
    False,
    "This call is still waiting for the user's approval. Do not work around it. "
    "End your turn now: you will be told when the user has answered.",
)


@define(eq=False)
class _Decision:
    call: ToolCall
    verdict: Verdict | None = None
    made: anyio.Event = field(factory=anyio.Event)
    attended: bool = True
    """Whether a hook is waiting for it."""


class Gate:
    def __init__(self, waits: Waits, tasks: TaskGroup, tell: Callable[[str | None], Awaitable[None]]) -> None:
        """`tell` is called when a call that was put off is decided, with what the model should hear."""
        self._waits = waits
        self._tasks = tasks
        self._tell = tell
        self._put_off: dict[str, _Decision] = {}
        self.ids: dict[str, str | None] = {}
        """The id that a repeated call goes by, or None for one that was put off and whose end means nothing."""

    @property
    def waiting(self) -> bool:
        return any(not decision.made.is_set() for decision in self._put_off.values())

    def recognise(self, id: str, name: str, arguments: object) -> str:
        """Call it before the call is shown. Returns what a repeat has in common with it."""
        key = json.dumps([name, arguments], sort_keys=True)
        if key in self._put_off:
            self.ids[id] = self._put_off[key].call.id
        return key

    async def judge(self, call: ToolCall, key: str, owner: str) -> Verdict:
        if decision := self._put_off.pop(key, None):
            decision.attended = True
        else:
            decision = _Decision(call)
            self._tasks.start_soon(self._decide, decision, owner)
        with anyio.move_on_after(PATIENCE):
            await decision.made.wait()
        if decision.made.is_set():
            return decision.verdict or UNDECIDED
        decision.attended = False
        self._put_off[key] = decision
        self.ids[call.id] = None
        return _LATER

    def subagent_ended(self, owner: str) -> None:
        """Withdraws its cards, unless it ended because it was told to wait for one."""
        if not self.waiting:
            self._waits.withdraw(owner)

    def turn_ended(self) -> None:
        """An answer that the model did not use is not kept for another turn, which may have another mode."""
        self._put_off = {key: each for key, each in self._put_off.items() if not each.made.is_set()}

    async def _decide(self, decision: _Decision, owner: str) -> None:
        decision.verdict = await self._waits.decide(Permission(decision.call), owner)
        decision.made.set()
        if not decision.attended:
            await self._tell(_news(decision.call, decision.verdict) if decision.verdict else None)


def _news(call: ToolCall, verdict: Verdict) -> str:
    subject = f"{call.name} call ({call.command or ', '.join(call.paths) or call.title or 'as you made it'})"
    if verdict.allowed:
        return f"I have now approved the waiting {subject}. Make it again with the same arguments, and go on."
    return f"The waiting {subject} was denied. {verdict.reason}"
