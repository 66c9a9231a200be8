"""Where one of our turns begins and ends among the runtime's, and what became of each message."""

from collections.abc import Callable
from contextlib import suppress

import anyio

from oar_ls.providers.base import Host, Image, Json, Prompt, SessionSpec
from oar_ls.providers.copilot import commands
from oar_ls.providers.copilot.link import Link, Refusal
from oar_ls.providers.copilot.rows import on_extension
from oar_ls.providers.copilot.tasks import Tasks
from oar_ls.providers.updates import AgentError, Delivered, Resumable, Text, TurnEnded, TurnStarted

_PATIENCE = 10


class Turns:
    """A turn is over when the main agent is idle and no message of ours is on its way to it."""

    def __init__(self, link: Link, host: Host, tasks: Tasks, spec: SessionSpec, default_model: str) -> None:
        self.is_open = False
        self.error: AgentError | None = None
        self._link = link
        self._host = host
        self._tasks = tasks
        self._default_model = default_model
        # A resumed session has its last mode and effort, and the CLI starts with the user's own.
        is_known = not spec.resume and not on_extension(spec.config)
        self._mode = "interactive" if is_known else None
        self._model: tuple[str, str | None] | None = (spec.model or default_model, None) if is_known else None
        self._lock = anyio.Lock(fast_acquire=True)
        self._holds = 0
        """Sends and halts under way."""
        self._waiting: dict[str, tuple[str, str]] = {}
        """By the runtime's id, our id and the text of each message that it has yet to take."""
        self._taken_early: set[str] = set()
        self._is_withdrawing = False
        self._is_halting = False
        self._is_resumable = False
        self._idle = anyio.Event()
        self._idle.set()

    def hold(self, *, opens: bool = False) -> bool:
        """Keeps the open turn open until `send` or `halt`, one of which must follow, has run."""
        if opens:
            self.is_open, self.error = True, None
        self._holds += self.is_open
        return self.is_open

    async def send(self, prompt: Prompt, *, steers: bool) -> None:
        async with self._lock:
            try:
                if not steers:
                    await self._configure(prompt)
                if not (steers and (self._is_halting or self.error)):
                    await self._send(prompt)
            except Refusal as refusal:
                if "Session not found" in str(refusal):
                    raise AgentError("crashed", "The Copilot runtime has dropped the session.") from refusal
                if not steers:
                    self.error = AgentError("other", str(refusal))
            except AgentError as error:
                if error.code == "crashed":
                    raise
                self.error = self.error if steers else error
            finally:
                self._taken_early.clear()
        self._release()

    async def halt(self, release: Callable[[], None]) -> None:
        """Ends the turn. Background work goes on, which an abort would not let it.

        `release` answers whatever the main agent is waiting on us for, as it does not stop until then.
        """
        self._is_halting = True
        with anyio.move_on_after(_PATIENCE) as patience:
            async with self._lock:
                await self._withdraw()
                with suppress(Refusal):
                    if (await self._link.call("interruptMainTurn")).get("interrupted"):
                        release()
                        await self._idle.wait()
                self._waiting.clear()
                await self._tasks.stop_foreground()
        if patience.cancelled_caught:
            raise AgentError("crashed", "The Copilot runtime did not stop when asked.")
        self._release()

    def on_message(self, message_id: str) -> None:
        self._began()
        if message_id in self._waiting and not self._is_withdrawing:
            self._deliver(message_id)
        elif self._lock.locked():
            self._taken_early.add(message_id)

    def on_model_call(self) -> None:
        self._began()
        if not self.is_open:
            self.is_open, self.error = True, None
            self._host.emit(TurnStarted())

    def on_mode(self, mode: str) -> None:
        self._mode = mode

    def on_idle(self, *, is_aborted: bool) -> bool:
        """Whether to `halt`: after a failure or an abort, the runtime drops waiting messages without a word."""
        was_cut_short = self.error or (is_aborted and not self._idle.is_set())
        self._idle.set()
        self.settle()
        return bool(was_cut_short and (self._waiting or self._holds) and not self._is_halting)

    def settle(self) -> None:
        """Tasks are reported first, so that the core never takes a session with work left for an idle one."""
        if (
            self.is_open
            and self._idle.is_set()
            and self._tasks.settled
            and not (self._holds or self._waiting)
        ):
            self.is_open = self._is_halting = False
            self._host.emit(TurnEnded(self.error))

    def _began(self) -> None:
        if self._idle.is_set():
            self._idle = anyio.Event()

    def _release(self) -> None:
        self._holds -= 1
        self.settle()

    async def _configure(self, prompt: Prompt) -> None:
        """The runtime's autopilot would prompt the model again by itself, so ours runs as `interactive`."""
        mode = "plan" if prompt.mode == "plan" else "interactive"
        if mode != self._mode:
            await self._link.call("mode.set", mode=mode)
            self._mode = mode
        model = prompt.model or self._default_model
        if (model, prompt.effort) != self._model:
            try:
                await self._link.call("model.switchTo", modelId=model, reasoningEffort=prompt.effort)
            except Refusal as refusal:
                if "Session not found" in str(refusal):
                    raise
                raise AgentError("badModel", str(refusal)) from refusal
            self._model = (model, prompt.effort)

    async def _send(self, prompt: Prompt) -> None:
        text = prompt.text
        if not prompt.verbatim:
            result = await commands.invoke(self._link, text)
            if "prompt" not in result:
                self._host.emit(Delivered(prompt.id))
                self._host.emit(Text(f"command-{prompt.id}", commands.describe(result), final=True))
                return
            text = result["prompt"]
        images = [await _blob(image) for image in prompt.images]
        sent = await self._link.call("send", prompt=text, mode="immediate", attachments=images)
        self._waiting[sent["messageId"]] = (prompt.id, text)
        if sent["messageId"] in self._taken_early:
            self._deliver(sent["messageId"])

    async def _withdraw(self) -> None:
        """A message can be taken and then withdrawn from the history, so the answer here has the last word."""
        self._is_withdrawing = True
        for message_id, (_, text) in reversed(list(self._waiting.items())):
            with suppress(Refusal):
                result = await self._link.call(
                    "queue.withdrawMessage", messageId=message_id, expectedPrompt=text
                )
                if result.get("removed"):
                    del self._waiting[message_id]
        self._is_withdrawing = False
        for message_id in [each for each in self._waiting if each in self._taken_early]:
            self._deliver(message_id)

    def _deliver(self, message_id: str) -> None:
        if not self._is_resumable:  # a session that never had a message cannot be resumed
            self._is_resumable = True
            self._host.emit(Resumable(self._link.session_id))
        self._host.emit(Delivered(self._waiting.pop(message_id)[0]))


async def _blob(image: Image) -> Json:
    data = await image.base64()
    return {"type": "blob", "data": data, "mimeType": image.mime_type, "displayName": image.path.name}
