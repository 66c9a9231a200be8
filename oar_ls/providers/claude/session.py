"""One running Claude Code, and where its turns begin and end.

Claude Code queues every message. It folds one into the running turn at the next tool result, or else runs it as
a turn of its own. Our turn therefore lasts until a result arrives with no message of ours still waiting.
"""

import logging
from contextlib import suppress
from pathlib import Path

import anyio

from oar_ls.providers import updates
from oar_ls.providers.base import Host, Json, Prompt, SessionSpec
from oar_ls.providers.claude import failures, options
from oar_ls.providers.claude.calls import Calls
from oar_ls.providers.claude.content import content_blocks
from oar_ls.providers.claude.gate import HOOKS, Gate
from oar_ls.providers.claude.rows import DEEPSEEK
from oar_ls.providers.claude.translate import Translator
from oar_ls.providers.claude.wire import RefusedError, Wire
from oar_ls.providers.mcp import SERVER
from oar_ls.providers.updates import AgentError

log = logging.getLogger(__name__)

_CONNECT_ATTEMPTS = 3


class ClaudeSession:
    def __init__(self, wire: Wire, spec: SessionSpec, host: Host) -> None:
        self._wire = wire
        self._spec = spec
        self._host = host
        self._subscription = options.on_subscription(spec.config)
        tools = frozenset(tool.name for tool in spec.tools)
        self._calls = Calls(spec.folder, options.state_folder(spec.config), tools)
        self._translator = Translator(host.emit, self._calls, priced=spec.config.provider != DEEPSEEK.id)
        self._model = options.model_name(spec.config, spec.model)
        self._effort: str | None = None
        self._mode = "default"
        self._measured = False
        self._in_order = anyio.Lock(fast_acquire=True)
        self._unsent: dict[str, anyio.CancelScope] = {}
        self._waiting: set[str] = set()
        """Messages that are unsent, or in Claude Code's queue."""
        self._open = False
        self._running = False
        self._stopping = False
        self._connected = False
        self._error: AgentError | None = None

    async def start(self) -> None:
        self._wire.listen(self._take, Gate(self._host, self._calls, self._spec.tools).answer)
        try:
            greeting = await self._wire.ask(
                "initialize",
                hooks=HOOKS,
                sdkMcpServers=[SERVER] if self._spec.tools else [],
                appendSystemPrompt=self._spec.instructions,
                forwardSubagentText=True,
            )
        except RefusedError as error:
            raise AgentError("other", f"Claude Code would not start: {error}") from error
        if not greeting.get("hook_on_failure_supported") or greeting.get("hooks_applied") is False:
            raise AgentError("programMissing", "This Claude Code is too old to be held to a mode. Update it.")
        if self._subscription and not on_plan(greeting):
            raise AgentError("signedOut", failures.SIGNED_OUT)
        self._translator.list_commands(greeting.get("commands", ()))

    async def prompt(self, prompt: Prompt) -> None:
        self._open = True
        self._offer(prompt)

    async def steer(self, prompt: Prompt) -> None:
        if self._open and not self._stopping:
            self._offer(prompt)

    async def interrupt(self) -> None:
        if not self._open:
            return
        self._stopping = True
        for prompt_id, sending in self._unsent.items():
            sending.cancel()
            self._waiting.discard(prompt_id)
        self._tell("interrupt", cancel_queued=True)
        self._settle()

    async def stop_task(self, task_id: str) -> None:
        self._tell("stop_task", task_id=task_id)

    async def task_output(self, task_id: str) -> str | Path:
        if path := self._translator.consoles.get(task_id):
            return path
        with suppress(RefusedError), anyio.move_on_after(5):
            return str((await self._wire.ask("get_task_output", task_id=task_id)).get("output", ""))
        return ""

    def _tell(self, subtype: str, **fields: object) -> None:
        """Makes a request whose effect shows in the frames that follow."""

        async def tell() -> None:
            try:
                await self._wire.ask(subtype, **fields)
            except RefusedError as error:
                log.warning("Claude Code refused %s: %s", subtype, error)

        self._wire.tasks.start_soon(tell)

    def _offer(self, prompt: Prompt) -> None:
        self._waiting.add(prompt.id)
        sending = self._unsent[prompt.id] = anyio.CancelScope()
        self._wire.tasks.start_soon(self._send, prompt, sending)

    async def _send(self, prompt: Prompt, sending: anyio.CancelScope) -> None:
        async with self._in_order:
            try:
                with sending:
                    await self._adopt(prompt)
                    content = await content_blocks(prompt) if prompt.images else prompt.text
            except AgentError as error:
                sending.cancel()
                self._error = self._error if self._running else error
            del self._unsent[prompt.id]
            if sending.cancel_called:
                self._waiting.discard(prompt.id)
                self._settle()
            else:
                await self._wire.send(_message(prompt, content))

    async def _adopt(self, prompt: Prompt) -> None:
        """Each value is forgotten while it is being changed, as a Stop may leave the change half made."""
        model = (
            options.model_name(self._spec.config, prompt.model)
            if prompt.model or not self._running
            else self._model
        )
        mode = "plan" if prompt.mode == "plan" else "default"
        try:
            if model != self._model:
                self._model, self._measured = "", False
                await self._wire.ask("set_model", model=model)
                self._model = model
            if prompt.effort != self._effort:
                self._effort = ""
                await self._wire.ask("apply_flag_settings", settings={"effortLevel": prompt.effort})
                self._effort = prompt.effort
            if mode != self._mode:
                self._mode = ""
                await self._wire.ask("set_permission_mode", mode=mode)
                self._mode = mode
        except RefusedError as error:
            raise AgentError("other" if self._model else "badModel", str(error)) from error

    def _take(self, frame: Json) -> None:
        if frame["type"] == "stream_event":
            if not frame.get("parent_tool_use_id"):
                self._connected = True
                self._translator.stream(frame["event"])
            return
        match frame["type"], frame.get("subtype"):
            case "command_lifecycle", _:
                self._track(frame["command_uuid"], frame["state"])
            case "system", "init" if frame["session_id"] != self._calls.session_id:
                self._calls.session_id = frame["session_id"]
                self._host.emit(updates.Resumable(frame["session_id"]))
            case "system", "status" if frame.get("status") in ("requesting", "compacting"):
                self._begin()
            case "system", "api_retry":
                self._retrying(frame)
        try:
            self._translator.take(frame)
        finally:
            if frame["type"] == "result":
                self._finish(frame)

    def _track(self, prompt_id: str, state: str) -> None:
        if state == "queued" or prompt_id not in self._waiting:
            return
        self._waiting.remove(prompt_id)
        if state == "started":
            self._running = True
            self._host.emit(updates.Delivered(prompt_id))
            if self._stopping:
                self._tell("interrupt", cancel_queued=True)
            else:
                self._error = None
        self._settle()

    def _begin(self) -> None:
        self._running = True
        if not self._open:
            self._open = True
            self._host.emit(updates.TurnStarted())

    def _retrying(self, retry: Json) -> None:
        """Left alone, Claude Code retries even a bad key for three minutes."""
        status, attempt = retry.get("error_status"), retry["attempt"]
        # A login's token may only need renewing, and Claude Code gives up on that quickly.
        if status == 402 or (status == 401 and not self._subscription):
            self._give_up(failures.api_failure(status, ""))
        elif status is None and attempt >= _CONNECT_ATTEMPTS and not self._connected:
            self._give_up(failures.unreachable(options.base_url(self._spec.config)))
        else:
            cause = f"The server answered {status}" if status else "The connection failed"
            self._host.emit(updates.Activity(f"{cause}. Retrying ({attempt} of {retry['max_retries']})"))

    def _give_up(self, error: AgentError) -> None:
        if self._open and not self._stopping:
            self._error, self._stopping = error, True
            self._tell("interrupt", cancel_queued=True)

    def _finish(self, result: Json) -> None:
        reply, self._translator.error_reply = self._translator.error_reply, {}
        # After a restart, an empty result closes each background task that the last process left behind.
        if not self._running or (
            result.get("origin") and not result.get("num_turns") and not result.get("user_message_uuids")
        ):
            return
        self._running = False
        self._error = self._error or failures.result_failure(result, reply, subscription=self._subscription)
        self._settle()
        if not self._measured:
            self._measured = True
            self._wire.tasks.start_soon(self._measure)

    def _settle(self) -> None:
        if self._open and not self._running and not self._waiting:
            error, self._error = self._error, None
            self._open = self._stopping = self._connected = False
            self._host.emit(updates.TurnEnded(error))

    async def _measure(self) -> None:
        with suppress(RefusedError):
            self._translator.context_report = await self._wire.ask("get_context_usage", detail="summary")
            self._translator.report_context()


def on_plan(greeting: Json) -> bool:
    """Whether a claude.ai login pays, and no key."""
    account = greeting.get("account") or {}
    return (
        account.get("apiProvider") == "firstParty"
        and account.get("apiKeySource") in (None, "none")
        and account.get("tokenSource") in (None, "claude.ai")
    )


def _message(prompt: Prompt, content: str | list[Json]) -> Json:
    message: Json = {"type": "user", "uuid": prompt.id, "message": {"role": "user", "content": content}}
    # This also skips what Claude Code adds at the start of a turn, so it is used only where it matters.
    if prompt.verbatim and ("@" in prompt.text or prompt.text.lstrip().startswith("/")):
        message["client_composed"] = True
    return message
