"""A session at Anthropic, followed through its event log.

The log is the truth. After any break we read what followed the last event seen, and a message is sent again only
when the log lacks it. The resume token holds our place in the log as of the last finished turn.
"""

import json
import logging
from contextlib import suppress
from typing import TYPE_CHECKING

import anyio
from anyio.abc import TaskGroup
from attrs import asdict, evolve, frozen

from oar_ls.providers import updates
from oar_ls.providers.base import Host, Json, Prompt, SessionSpec
from oar_ls.providers.claude.content import content_blocks
from oar_ls.providers.claude_cloud import replies
from oar_ls.providers.claude_cloud.repository import repository_name
from oar_ls.providers.claude_cloud.rows import CLAUDE_CLOUD
from oar_ls.providers.claude_cloud.translate import Translator, tool_call
from oar_ls.providers.questions import ask_user
from oar_ls.providers.requests import Permission, Verdict
from oar_ls.providers.updates import AgentError

if TYPE_CHECKING:
    from oar_ls.providers.claude_cloud.api import Api

log = logging.getLogger(__name__)

_PASSING = ("unreachable", "overloaded", "rateLimited")
_LONGEST_PAUSE = 30


@frozen(kw_only=True)
class Place:
    session: str
    repository: str
    branch: str
    model: str
    effort: str | None
    ask: bool
    after: str | None = None
    """The event that ended the last turn."""
    cents: int | None = 0
    """What the session had cost by then, if Anthropic said."""


class CloudSession:
    def __init__(self, api: "Api", spec: SessionSpec, host: Host, tasks: TaskGroup) -> None:
        self._api = api
        self._spec = spec
        self._host = host
        self._tasks = tasks
        self._following = False
        self._caught_up = anyio.Event()
        self._sending = anyio.Lock()
        self._seen: set[str] = set()
        self._answered: set[str] = set()
        self._deciding: dict[str, anyio.CancelScope] = {}
        self._expected: Prompt | None = None
        """The turn's prompt, until the log shows it."""
        self._preparing = False
        self._open = False
        self._running = False
        self._stopping = False
        self._exists = False

    async def start(self) -> None:
        if self._spec.resume:
            self._adopt(Place(**json.loads(self._spec.resume)))
            session = await self._api.session(self._place.session)
            if session["status"] == "terminated" or session.get("archived_at"):
                raise AgentError("sessionLost", "The cloud session has been closed.")

    async def prompt(self, prompt: Prompt) -> None:
        self._open = self._preparing = True
        self._tasks.start_soon(self._begin, prompt)

    async def reattach(self, prompt: Prompt | None) -> None:
        self._open = True
        self._expected = prompt
        self._tasks.start_soon(self._rejoin)

    async def interrupt(self) -> None:
        if self._open:
            self._stopping = True
            self._tasks.start_soon(self._interrupt)

    def _adopt(self, place: Place) -> None:
        self._place, self._last, self._exists = place, place.after, True
        self._translator = Translator(self._host.emit, place.model)

    def _save(self, place: Place) -> None:
        self._place = place
        self._host.emit(updates.Resumable(json.dumps(asdict(place))))

    async def _rejoin(self) -> None:
        if self._exists:
            await self._join()
        if prompt := self._expected:
            self._preparing = True
            await self._begin(prompt)
        elif not self._running:
            self._end(None)

    async def _begin(self, prompt: Prompt) -> None:
        try:
            async with self._sending:
                content = await content_blocks(prompt)
                await (self._update(prompt) if self._exists else self._create(prompt))
                await self._join()
                if self._stopping:
                    self._end(None)
                    return
                self._expected, self._preparing = prompt, False
                await self._send({"type": "user.message", "content": content})
        except AgentError as error:
            if error.code == "sessionLost":
                raise
            # The request may have arrived though its answer did not.
            if self._expected and error.code in _PASSING:
                with suppress(AgentError):
                    events = await self._api.events_after(self._place.session, self._last)
                    if any(replies.is_message(event, prompt) for event in events):
                        return
            if self._preparing or self._expected:
                self._end(error)

    async def _create(self, prompt: Prompt) -> None:
        if not (repository := repository_name(prompt.options.get("repository", ""))):
            raise AgentError("other", "Choose a GitHub repository first, as owner/name.")
        prompt = evolve(prompt, model=prompt.model or CLAUDE_CLOUD.default_model)
        branch, ask = prompt.options.get("branch", "").strip(), _asks(prompt)
        self._host.emit(updates.Activity("Starting a sandbox"))
        session = await self._api.create(prompt, repository, branch, ask=ask)
        self._adopt(
            Place(
                session=session["id"],
                repository=repository,
                branch=branch,
                model=prompt.model,
                effort=prompt.effort,
                ask=ask,
            )
        )
        self._save(self._place)

    async def _update(self, prompt: Prompt) -> None:
        place = self._place
        session = await self._api.session(place.session)
        if session.get("budget"):
            await self._api.set_budget(place.session, _cents(session) or 0, prompt.budget_usd)
        if _asks(prompt) != place.ask:
            await self._api.set_approvals(place.session, ask=_asks(prompt))
            self._save(evolve(self._place, ask=_asks(prompt)))
        if (prompt.model or place.model, prompt.effort) != (place.model, place.effort):
            text = f"A cloud session keeps its first model ({place.model}) and effort. /compact starts a new one."
            self._host.emit(updates.Notice(text, warning=True))

    async def _interrupt(self) -> None:
        async with self._sending:
            if self._open and self._stopping and self._exists:
                # The session does not move while a call waits for its answer.
                refusals = [self._refusal(event_id) for event_id in self._deciding]
                self._withdraw()
                await self._send(*refusals, {"type": "user.interrupt"})

    async def _send(self, *events: Json) -> None:
        await self._api.send(self._place.session, *events)

    async def _join(self) -> None:
        if not self._following:
            self._following = True
            self._tasks.start_soon(self._follow)
        await self._caught_up.wait()

    async def _follow(self) -> None:
        pause = 0.25
        while True:
            try:
                # The stream is opened first, so that nothing falls between it and the log.
                async with self._api.stream(self._place.session) as stream:
                    missed = await self._api.events_after(self._place.session, self._last)
                    self._answered.update(filter(None, map(replies.answers_to, missed)))
                    for event in missed:
                        await self._take(event)
                    self._caught_up.set()
                    pause = 0.25
                    async for event in stream:
                        await self._take(event)
            except AgentError as error:
                if error.code not in _PASSING:
                    raise
                self._host.emit(updates.Activity("Reconnecting to the cloud session"))
            await anyio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _take(self, event: Json) -> None:
        if event_id := event.get("id"):
            if event_id in self._seen:
                return
            self._seen.add(event_id)
            # An event that is still queued has no fixed place in the log.
            self._last = event_id if event.get("processed_at") else self._last
        try:
            await self._track(event)
            self._translator.take(event)
        except (LookupError, TypeError, AttributeError):
            log.warning("Skipped a cloud event that was not understood: %s", event.get("type"), exc_info=True)

    async def _track(self, event: Json) -> None:
        if answered := replies.answers_to(event):
            self._answered.add(answered)
            if deciding := self._deciding.pop(answered, None):
                deciding.cancel()
        match event["type"]:
            case "user.message" | "session.status_running":
                self._running = True
                if self._expected and replies.is_message(event, self._expected):
                    self._host.emit(updates.Delivered(self._expected.id))
                    self._expected = None
                elif not self._open:
                    self._open = True
                    self._host.emit(updates.TurnStarted())
            case "session.status_idle" if event["stop_reason"]["type"] == "requires_action":
                for event_id in event["stop_reason"]["event_ids"]:
                    if event_id not in self._answered and event_id not in self._deciding:
                        self._deciding[event_id] = scope = anyio.CancelScope()
                        self._tasks.start_soon(self._decide, event_id, scope)
            case "session.status_idle" if self._running:
                await self._finish(event["stop_reason"]["type"])
            case "session.status_terminated" | "session.deleted":
                self._expected, self._preparing = None, False
                await self._finish("terminated")
                raise AgentError("sessionLost", "The cloud session has been closed.")

    async def _finish(self, reason: str) -> None:
        self._withdraw()
        cents = None
        with suppress(AgentError), anyio.move_on_after(5):
            cents = _cents(await self._api.session(self._place.session))
        place, translator = self._place, self._translator
        # Without the vendor's figure the core prices the tokens, and what they cost must not be booked again.
        if cents is not None and place.cents is not None:
            self._host.emit(updates.Settled([evolve(translator.spend, cost_usd=(cents - place.cents) / 100)]))
        else:
            self._host.emit(updates.Settled([translator.spend]))
        error = translator.conclude(reason, place.repository, place.branch)
        self._save(evolve(place, after=self._last, cents=cents))
        self._translator = Translator(self._host.emit, place.model)
        self._running = False
        if not self._preparing and not self._expected:
            self._end(error)

    def _end(self, error: AgentError | None) -> None:
        if self._open:
            self._open = self._preparing = self._stopping = False
            self._expected = None
            self._host.emit(updates.TurnEnded(error))

    def _withdraw(self) -> None:
        while self._deciding:
            event_id, deciding = self._deciding.popitem()
            self._answered.add(event_id)
            deciding.cancel()

    async def _decide(self, event_id: str, scope: anyio.CancelScope) -> None:
        with scope:
            try:
                answer = await self._answer(self._translator.requests[event_id])
            except Exception:
                log.exception("Could not put a cloud agent's request to the user")
                answer = self._refusal(event_id)
            # If an attempt that failed did arrive, the log shows it and that cancels this task.
            while True:
                try:
                    await self._send(answer)
                    self._answered.add(event_id)
                    self._deciding.pop(event_id, None)
                    return
                except AgentError as error:
                    if error.code not in _PASSING:
                        raise
                await anyio.sleep(5)

    async def _answer(self, request: Json) -> Json:
        if request["type"] != "agent.custom_tool_use":
            verdict = await self._host.decide(Permission(tool_call(request)))
            return replies.confirmation(request["id"], verdict)
        return replies.tool_result(request["id"], await ask_user(self._host).run(request["input"]))

    def _refusal(self, event_id: str) -> Json:
        reason = "This could not be put to the user."
        if self._translator.requests.get(event_id, {}).get("type") == "agent.custom_tool_use":
            return replies.tool_result(event_id, reason) | {"is_error": True}
        return replies.confirmation(event_id, Verdict(False, reason))


def _asks(prompt: Prompt) -> bool:
    return prompt.options.get("approvals") != "never"


def _cents(session: Json) -> int | None:
    cost = (session.get("usage") or {}).get("list_cost")
    return int(cost["amount"]) if cost else None
