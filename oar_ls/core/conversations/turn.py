"""One turn, from its prompt to the moment the agent is done with it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from oar_ls.core.conversations.compaction import Summary
from oar_ls.core.conversations.prompts import build_prompt
from oar_ls.core.conversations.spending import over_cap
from oar_ls.core.conversations.worker import as_agent_error
from oar_ls.protocol.common import now
from oar_ls.protocol.conversation import Turn
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Item
from oar_ls.providers.base import Config, Configurable, Prompt, Reattachable, Session, Steerable
from oar_ls.providers.requests import ToolCall, Verdict
from oar_ls.providers.updates import AgentError, Notice
from oar_ls.store.signals import Bell

if TYPE_CHECKING:
    from oar_ls.core.conversations.runner import Runner

_SNAPSHOT = "Taking a snapshot of the folder, for undo"
_SLOW_SECONDS = 1
_QUIET_SECONDS = 30
_STOP_SECONDS = 5
"""How long an agent has to obey Stop before it is closed."""
_REATTACH_SECONDS = 30
"""The same for one that works elsewhere and has to be reached first, as closing would not stop it."""


class LiveTurn:
    def __init__(
        self,
        runner: "Runner",
        turn: Turn,
        opener: Item | str | None,
        *,
        reattach: bool = False,
        resumes_at: int | None = None,
    ) -> None:
        """`opener` is the user's message, words of our own, or None when the agent is already at work."""
        self._runner = runner
        self._record = runner.record
        self._services = runner.services
        self._reattach = reattach
        self.id = turn.id
        self.mode = turn.mode
        self.opener = opener
        self.resumes_at = resumes_at
        """When the paused turn before this follow-up was to go on. It stands if this one meets the limit too."""
        self.summary = Summary() if turn.origin == "compact" else None
        self.tracker = runner.tracking.open()
        self.plan: str | None = None
        self.error: AgentError | None = None
        self.stopped = False
        self.cut_off = False
        """Stop was asked for, even if only once the agent was done."""
        self.over = False
        """The agent is done with it, though it may not be closed yet."""
        self._heard_at = now()
        self._delivered = opener is None
        self._messages: dict[str, str] = {}
        self._catching_up: str | None = None
        """The prompt that tells the agent what it has missed. A vendor's command has no room for that."""
        self._steers: list[Item] = []
        self._session: Session | None = None
        self._scope = anyio.CancelScope()
        self._bell = Bell()

    @property
    def refusal(self) -> Verdict | None:
        """The answer to every tool call, when the turn may make none."""
        if self.stopped:
            return Verdict(False, "The user stopped this turn.")
        return None if self.summary is None else Verdict(False, "Use no tools: write the summary.")

    async def play(self) -> None:
        """Returns when the turn is over, with `error` and `stopped` saying how."""
        had_worker = self._runner.agent.worker is not None
        async with anyio.create_task_group() as group:
            group.start_soon(self._watch_for_silence)
            await self._attempt()
            code = self.error.code if self.error and not (self._delivered or self.cut_off) else None
            if code == "sessionLost" or (code == "crashed" and had_worker):
                self._start_over(session_lost=code == "sessionLost")
                await self._attempt()
            group.cancel_scope.cancel()

    def heard(self, *, output: bool) -> None:
        """The agent has given a sign of life. `output` also ends what it was said to be busy with."""
        self._heard_at = now()
        if (turn := self._record.turn) and (turn.quiet_since or (turn.activity and output)):
            self._record.update_turn(self.id, activity=None, quiet_since=None)

    def steer(self, message: Item) -> None:
        self._steers.append(self._record.add(message, status="sending", turn_id=self.id, actions=None))
        self._bell.ring()

    def delivered(self, prompt_id: str) -> None:
        self._delivered = True
        message = self._record.item(self._messages.pop(prompt_id, ""))
        with self._record.change():
            self._record.remember(primed=True)
            if prompt_id == self._catching_up:
                self._record.remember(cut_off_at=None)
            if message and isinstance(self.opener, Item) and message.id == self.opener.id:
                self._record.put(message, status="delivered")
            elif message:
                self._record.add(message, status="delivered")

    def stop(self, error: AgentError | None = None) -> None:
        """The user's Stop, or with an error our own."""
        self.cut_off = True
        if self.over or self.stopped:
            return
        self.stopped, self.error = True, error
        self._record.set_steerable(False)
        if self._session is None and not self._reattach:
            self._scope.cancel()
        else:
            self._scope.deadline = anyio.current_time() + (
                _STOP_SECONDS if self._session else _REATTACH_SECONDS
            )
            self._bell.ring()

    def end(self, error: AgentError | None) -> None:
        if not self.over:
            self.over = True
            self.error = self.error if self.stopped else error
            self._bell.ring()

    async def snapshot(self, call: ToolCall | None = None) -> None:
        """Lets the tracker look at the folder before the turn, or before a call. The first look can take long."""

        async def say_so() -> None:
            await anyio.sleep(_SLOW_SECONDS)
            self._record.update_turn(self.id, activity=_SNAPSHOT)

        if self.tracker:
            async with anyio.create_task_group() as group:
                group.start_soon(say_so)
                await (self.tracker.before(call) if call else self.tracker.begin())
                group.cancel_scope.cancel()
            if self._is_snapshotting:
                self._record.update_turn(self.id, activity=None)

    def abandon(self, error: AgentError) -> None:
        """The session has gone."""
        self.end(error)
        self._scope.cancel()

    def _start_over(self, *, session_lost: bool) -> None:
        """Nothing has run, so the prompt and its steers can go to a new worker."""
        self._runner.reset_session()
        if session_lost:
            self._runner.agent.forget_session()
            text = "The agent had lost its session, so it carries on from this transcript."
            self._runner.transcriber.notice(Notice(text, warning=True))
        self._steers = [message for message in self._record.items("sending") if message != self.opener]
        self.error, self.over, self._session, self._scope = None, False, None, anyio.CancelScope()

    async def _watch_for_silence(self) -> None:
        while True:
            await anyio.sleep(_QUIET_SECONDS / 3)
            if self._runner.cards.awaited:
                self.heard(output=False)
            elif now() - self._heard_at > _QUIET_SECONDS * 1000 and not self._is_snapshotting:
                self._record.update_turn(self.id, quiet_since=self._heard_at)

    @property
    def _is_snapshotting(self) -> bool:
        return self._record.turn is not None and self._record.turn.activity == _SNAPSHOT

    async def _attempt(self) -> None:
        try:
            with self._scope:
                await self._follow(await self._begin())
            if not self.over and self._session:
                self._runner.dismiss_agent()
            self.end(None)
        except OarError as error:
            if error.data.code == "storage":
                raise
            self.end(AgentError("other", error.message))
        except Exception as error:
            self.end(as_agent_error(error))
            if self._session:
                self._runner.dismiss_agent()

    async def _begin(self) -> Session:
        if self.opener is None and not self._reattach and (worker := self._runner.agent.worker):
            self._session = session = await worker.ready()
            if self._record.conversation.capabilities.modes != "enforced":
                await self.snapshot()
            return session

        async with self._runner.restoring:
            config = await self._check()
        worker = self._runner.worker_for(config, reattach=self._reattach)
        if self._record.conversation.capabilities.modes != "enforced":
            await self.snapshot()
        session = await worker.ready()
        prompt = None if self.opener is None else self._prompt(self.opener, opens_turn=True)
        await anyio.lowlevel.checkpoint_if_cancelled()
        self._session = session
        if self._reattach and isinstance(session, Reattachable):
            await session.reattach(prompt)
        elif prompt:
            await session.prompt(prompt)
        return session

    async def _check(self) -> Config:
        """What can be known to fail without starting the agent."""
        accounts, conversation = self._services.accounts, self._record.conversation
        config = await accounts.require(conversation.provider, has_agent=bool(self._runner.agent.worker))
        capabilities = accounts.capabilities(conversation.provider, conversation.model)
        if capabilities != conversation.capabilities:
            self._record.update(capabilities=capabilities)
        if not self._reattach and (error := over_cap(self._services, conversation.provider)):
            raise error
        if capabilities.local:
            if not Path(conversation.folder).is_dir():
                raise AgentError("folderMissing", f"The folder {conversation.folder} does not exist.")
        elif isinstance(adapter := await accounts.adapter(conversation.provider), Configurable):
            extras = await adapter.extras(
                config, Path(conversation.folder), conversation.options, self._record.memory.primed
            )
            defaults = {picker.id: picker.value for picker in extras.pickers}
            self._record.update(options=defaults | self._record.conversation.options)
        return config

    async def _follow(self, session: Session) -> None:
        while not self.over and not self.stopped:
            if self._steers and isinstance(session, Steerable):
                await session.steer(self._prompt(self._steers.pop(0), opens_turn=False))
            else:
                await self._bell.wait()
        if not self.over:
            with suppress(AgentError):
                await session.interrupt()
        while not self.over:
            await self._bell.wait()

    def _prompt(self, message: Item | str, *, opens_turn: bool) -> Prompt:
        prompt = build_prompt(self._services, self._record, message, self.mode, opens_turn=opens_turn)
        if opens_turn and prompt.verbatim:
            self._catching_up = prompt.id
        if isinstance(message, Item):
            self._messages[prompt.id] = message.id
        return prompt
