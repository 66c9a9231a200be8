"""A conversation that this server owns: it starts its turns, one at a time, and is its agent's host."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, TypeVar, TypeVarTuple, cast

import anyio
from anyio.abc import TaskGroup

from oar_ls.core.conversations import endings, reports
from oar_ls.core.conversations.agent import Agent
from oar_ls.core.conversations.cards import Cards
from oar_ls.core.conversations.gate import Gate
from oar_ls.core.conversations.queue import Queue
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services
from oar_ls.core.conversations.spare import Spare
from oar_ls.core.conversations.spending import Spending, over_cap
from oar_ls.core.conversations.state import is_live
from oar_ls.core.conversations.tasks import Tasks
from oar_ls.core.conversations.tracking import Tracking
from oar_ls.core.conversations.transcriber import Transcriber
from oar_ls.core.conversations.turn import LiveTurn
from oar_ls.core.conversations.worker import Worker
from oar_ls.protocol.common import Mode, now
from oar_ls.protocol.conversation import Turn
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Card, Item
from oar_ls.providers.base import Config
from oar_ls.providers.requests import Answers, Permission, Questions, Request, ToolCall, Verdict
from oar_ls.providers.updates import AgentError, Update

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
log = logging.getLogger(__name__)

_REFUSAL_SECONDS = 2
"""How long a stopped turn's answers are kept back. One that overtook Stop would be taken to the model, at a price.
They go in the end, as some agents cannot stop while they wait for one."""


class Runner:
    def __init__(
        self, services: Services, record: Record, spare: Spare, group: TaskGroup, wake: Callable[[], None]
    ):
        """`wake` is called when the conversation may have become idle."""
        self.services = services
        self.record = record
        self.group = group
        self.wake = wake
        self.queue = Queue(record)
        self.cards = Cards(record)
        self.gate = Gate(services, record, self.cards)
        self.transcriber = Transcriber(services, record)
        self.spending = Spending(services, record)
        self.agent = Agent(services, record, spare)
        self.tasks = Tasks(services, record, self.agent)
        self.tracking = Tracking(services, record)
        self.turn: LiveTurn | None = None
        self.reply_is_plan: frozenset[Mode] = frozenset()
        self.chores = 0
        self.restoring = anyio.Lock(fast_acquire=True)
        """Held while undo or redo writes files, which no turn may begin on."""
        self._spare = spare
        self._closed = anyio.Event()
        self._held: list[Callable[[], None]] = []

    @property
    def working(self) -> bool:
        return bool(self.turn or self.record.tasks or self.cards.awaited)

    @property
    def outlives_server(self) -> bool:
        """Whether the turn that is open goes on without us."""
        rows = self.services.accounts.rows()
        lasting = any(row.outlives_server for row in rows if row.id == self.record.conversation.provider)
        turn = self.record.turn
        return bool(
            lasting and self.record.memory.resume and turn and is_live(turn) and turn.origin != "compact"
        )

    def chore(self, work: Callable[[*Arguments], Awaitable[None]], *arguments: *Arguments) -> None:
        """Starts short work. Until it is done the conversation is not let go, and its queue does not move."""

        async def counted() -> None:
            try:
                await work(*arguments)
            finally:
                self.chores -= 1
                self.wake()

        self.chores += 1
        self.group.start_soon(counted)

    def take_over(self) -> None:
        """Deals with whatever the last owner left unfinished."""
        turn = self.record.turn
        if turn and self.outlives_server:
            self.cards.expire("it is asked again if the agent still waits")
            self._play(LiveTurn(self, turn, next(iter(self.record.items("sending")), None), reattach=True))
            return
        endings.mark_interrupted(self)
        if turn and (is_live(turn) or turn.status == "interrupted") and turn.changes is None:
            self.chore(self._recover_changes, turn.id)
        elif turn and turn.resumes_at and turn.resumes_at < now():
            self.record.update_turn(turn.id, resumes_at=None)

    def start(
        self, opener: Item | str | None, origin: Literal["user", "followUp", "compact"] = "user"
    ) -> None:
        record = self.record
        with record.change():
            if isinstance(opener, Item):
                self.cards.expire_plan()
                self.gate.take_choices(opener)
            resumes_at = record.turn.resumes_at if record.turn and origin == "followUp" else None
            if record.turn and (failure := record.turn.failure):
                record.update_turn(record.turn.id, resumes_at=None, failure=endings.without_buttons(failure))
            provider = record.conversation.provider
            turn = Turn(
                id=self.tracking.turn_id,
                status="running",
                origin=origin,
                provider=provider,
                mode=self.gate.mode,
                started_at=now(),
            )
            record.add_turn(turn)
            if isinstance(opener, Item):
                opener = record.add(opener, status="sending", turn_id=turn.id, actions=None)
            record.update(updated_at=now())
            record.set_steerable(record.conversation.capabilities.steer and origin != "compact")
            self.gate.approvals = 0
            self._play(LiveTurn(self, turn, opener, resumes_at=resumes_at))

    def stop(self, error: AgentError | None = None) -> None:
        with self.record.change():
            self.queue.hold()
            if self.turn:
                self.turn.stop(error)
            else:
                endings.set_resume(self, None)
            self.cards.expire("the turn was stopped")

    def enforce_cap(self) -> None:
        """At the monthly cap, ends whatever could spend more. Any conversation may have reached it."""
        if self.working and (error := over_cap(self.services, self.record.conversation.provider)):
            if self.turn is None:
                self.dismiss_agent()
            elif not self.turn.over and not self.turn.stopped:
                self.stop(error)

    async def turn_closed(self) -> None:
        if self.turn:
            await self._closed.wait()

    def worker_for(self, config: Config, *, reattach: bool = False) -> Worker:
        self.reply_is_plan = self.services.accounts.row(config.provider).reply_is_plan(config)
        if self.agent.worker and self.agent.serves(config):
            return self.agent.worker
        self.dismiss_agent()
        return self.agent.hire(config, self, reattach=reattach)

    async def warm(self) -> None:
        """Starts the agent ahead of the first message. What goes wrong now will show with that message."""
        with suppress(AgentError):
            config = await self.services.accounts.require(self.record.conversation.provider)
            if not self.working:
                self.worker_for(config)

    def dismiss_agent(self) -> None:
        if self.agent.worker:
            self.agent.dismiss()
            self.spending.session_ended()
            self.gate.forget_all()
            if self.tracking.tracker:
                self.tracking.tracker.after_all()
            with self.record.change():
                self.cards.expire("the agent that asked is gone")
                self.transcriber.end_tasks()
            self.wake()

    def reset_session(self) -> None:
        """Dismisses the agent, and drops whatever it has said since its turn was over."""
        self._held.clear()
        self.dismiss_agent()

    def session_failed(self, error: AgentError) -> None:
        self._held.clear()
        self.dismiss_agent()
        if error.code == "crashed":
            self.record.remember(cut_off_at=self.record.memory.cut_off_at or now())
        if self.turn:
            self.turn.abandon(error)

    def emit(self, update: Update) -> None:
        if self.turn and self.turn.over:
            self._held.append(partial(self.emit, update))
            return
        try:
            reports.take(self, update)
        except (OarError, OSError) as error:
            log.exception("Could not store a report of the agent")
            self.session_failed(AgentError("crashed", f"The agent's output could not be stored: {error}"))

    async def decide(self, request: Request[T]) -> T:
        while self.turn and self.turn.over:
            await self.turn_closed()
        turn = self.turn
        decision: Any
        if isinstance(request, Permission):
            decision = await self._permit(request.call)
        elif isinstance(request, Questions):
            decision = await self._ask(request)
        if turn and turn.stopped and turn is self.turn:
            with anyio.move_on_after(_REFUSAL_SECONDS):
                await self.turn_closed()
        return cast("T", decision)

    async def _permit(self, call: ToolCall) -> Verdict:
        turn = self.turn
        if turn and (refusal := turn.refusal):
            return refusal
        self.transcriber.tool_started(call)
        judged_at = None
        while judged_at != self.gate.lowerings:  # Each of these waits can be long.
            judged_at = self.gate.lowerings
            ruling = await self.gate.rule(call)
            verdict = (turn and turn.refusal) or await self.gate.verdict(call, ruling)
            if verdict.allowed and ruling.writes and self.turn:
                await self.turn.snapshot(call)
            elif verdict.allowed and ruling.writes and (tracker := self.tracking.open()):
                await tracker.before(call)
        self.enforce_cap()
        verdict = (turn and turn.refusal) or verdict
        if not verdict.allowed:
            self.transcriber.tool_denied(call)
        return verdict

    async def _ask(self, request: Questions) -> Answers:
        if self.turn and self.turn.stopped:
            return {}
        card = Card(
            type="question", title=request.title or "The agent asks", questions=list(request.questions)
        )
        answer = await self.cards.ask(card)
        return (answer and answer.values) or {}

    def _play(self, turn: LiveTurn) -> None:
        async def play() -> None:
            await turn.play()
            await endings.close_turn(self, turn)
            self.turn = None
            self._closed.set()
            self._closed = anyio.Event()
            held, self._held = self._held, []
            for report in held:
                report()
            if not turn.error:
                self._spare.prepare(self.record.conversation)
            self.wake()

        self.turn = turn
        self.group.start_soon(play)

    async def _recover_changes(self, turn_id: str) -> None:
        self.record.update_turn(turn_id, changes=await self.services.changes.recover(self.record.id, turn_id))
