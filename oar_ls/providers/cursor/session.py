"""One Cursor agent, on a bridge of its own."""

import dataclasses
import os
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self

import anyio
import cursor_sdk as sdk
from attrs import evolve

from oar_ls.protocol.convert import camel
from oar_ls.providers.base import AgentTool, Host, Json, Prompt, SessionSpec
from oar_ls.providers.cursor import translate
from oar_ls.providers.cursor.bridge import Bridge, launch
from oar_ls.providers.cursor.models import selection
from oar_ls.providers.cursor.stream import Stream
from oar_ls.providers.overwrites import overwritten
from oar_ls.providers.questions import ask_user
from oar_ls.providers.requests import FileEdit, Permission, ToolCall
from oar_ls.providers.shapes import with_instructions
from oar_ls.providers.updates import AgentError, Delivered, Resumable, TurnEnded, Update
from oar_ls.providers.waits import Waits

_WEB_TOOLS = ["webSearch", "webFetch"]
"""These run at Cursor, where the hook does not see them, so only autopilot has them."""

_ANNOUNCEMENT = 1
"""Seconds to wait for a call to show in the stream, which comes by another way than the hook."""


class CursorSession:
    _bridge: Bridge
    _agent: sdk.AsyncAgent

    def __init__(self, spec: SessionSpec, host: Host) -> None:
        self._spec = spec
        self._host = host
        self._home = spec.files / "cursor"
        self._waits = Waits(host)
        self._models: list[sdk.SDKModel] = []
        self._instructions = "" if spec.resume else spec.instructions
        self._has_web = False
        self._stream: Stream | None = None
        """Set while a turn is open."""
        self._run: sdk.AsyncRun | None = None
        self._stopping = False
        self._cancelling = anyio.Lock(fast_acquire=True)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        async with launch(self._spec.folder, self._home, self._on_hook) as self._bridge:
            try:
                self._models = list(await self._bridge.client.list_models(api_key=self._spec.config.api_key))
                await self._attach(self._spec.resume)
            except sdk.NotFoundError as error:
                raise AgentError("sessionLost", "Cursor no longer has this session.") from error
            except sdk.CursorSDKError as error:
                raise translate.failure(error.message, error.code, error.status) from error
            try:
                yield self
            finally:
                self._waits.withdraw()

    async def _attach(self, agent_id: str | None) -> None:
        spec = self._spec
        options = sdk.AgentOptions(
            model=selection(self._models, "", None),
            api_key=spec.config.api_key,
            disallowed_tools=None if self._has_web else _WEB_TOOLS,
            local=sdk.LocalAgentOptions(
                cwd=spec.folder,
                setting_sources=["user", "mdm", *(["project"] if spec.trusted else [])],
                custom_tools={tool.name: self._custom(tool) for tool in (*spec.tools, ask_user(self._host))},
            ),
        )
        client = self._bridge.client
        self._agent = await (
            client.resume_agent(agent_id, options) if agent_id else client.create_agent(options)
        )

    def _custom(self, tool: AgentTool) -> sdk.CustomTool:
        async def execute(arguments: Mapping[str, Any], context: object) -> str:
            return await self._waits.run_tool(tool, dict(arguments))

        return sdk.CustomTool(execute=execute, description=tool.description, input_schema=tool.schema)

    async def prompt(self, prompt: Prompt) -> None:
        self._stopping = False
        self._bridge.tasks.start_soon(self._turn, prompt)

    async def interrupt(self) -> None:
        self._stopping = True
        if run := self._run:
            async with self._cancelling:
                with suppress(sdk.CursorSDKError):
                    await run.cancel()
        self._waits.withdraw()

    async def _turn(self, prompt: Prompt) -> None:
        error = None
        try:
            await self._converse(prompt)
        except AgentError as problem:
            error = problem
        except sdk.CursorSDKError as problem:
            with suppress(sdk.CursorSDKError):
                await self._bridge.client.ping()
                error = translate.failure(problem.message, problem.code, problem.status)
            if error is None:
                raise AgentError("crashed", "Cursor stopped unexpectedly.") from problem
        stream, self._stream, self._run = self._stream, None, None
        self._waits.withdraw()
        self._emit([*(stream.end() if stream else ()), TurnEnded(None if self._stopping else error)])

    async def _converse(self, prompt: Prompt) -> None:
        model = selection(self._models, prompt.model, prompt.effort)
        if self._has_web != (prompt.mode == "autopilot"):
            self._has_web = not self._has_web
            await self._agent.close()
            await self._attach(self._agent.agent_id)
        message = await self._message(prompt)
        if self._stopping:
            return
        stream = self._stream = Stream(model.id, planning=prompt.mode == "plan")
        options = sdk.SendOptions(
            model=model,
            mode="plan" if prompt.mode == "plan" else "agent",
            local={"force": True},  # A run that was killed still counts as active.
            on_delta=lambda _: None,
        )
        run = self._run = await self._agent.send(message, options)
        if self._stopping:
            await self.interrupt()
        delivered = False
        async for event in run.events():
            if event.interaction_update:
                if not delivered:
                    delivered, self._instructions = True, ""
                    self._emit([Resumable(self._agent.agent_id), Delivered(prompt.id)])
                self._emit(stream.read(_wire(event.interaction_update)))
        result = await run.wait()
        if result.status in ("error", "expired"):
            raise translate.failure(result.error_message or "The run failed.", result.error_code)
        if not delivered and not self._stopping:
            self._emit([Resumable(self._agent.agent_id), Delivered(prompt.id)])

    async def _message(self, prompt: Prompt) -> sdk.UserMessage:
        images = [{"data": await image.base64(), "mimeType": image.mime_type} for image in prompt.images]
        return sdk.UserMessage(text=with_instructions(self._instructions, prompt.text), images=images)

    async def _on_hook(self, request: Json) -> Json:
        if not (stream := self._stream) or self._stopping:
            return await self._deny("The turn has ended.")
        arguments, changed = request.get("tool_input") or {}, {}
        if str(path := arguments.get("file_path", "")).startswith("~"):
            # The bridge would look in the home folder that we gave it.
            changed = {"updated_input": {"file_path": os.path.expanduser(path)}}  # noqa: PTH111
            request = {**request, "tool_input": {**arguments, **changed["updated_input"]}}
        call = await anyio.to_thread.run_sync(_with_old_text, translate.hooked(request), self._spec.folder)
        with anyio.move_on_after(_ANNOUNCEMENT):
            while not stream.announcement(call):  # noqa: ASYNC110
                await anyio.sleep(0.005)
        call = stream.judged(call)
        verdict = None if self._stopping else await self._waits.decide(Permission(call))
        if verdict and verdict.allowed:
            stream.allowed(call)
            return {"permission": "allow", **changed}
        return await self._deny(verdict.reason if verdict else "The call was not approved.")

    async def _deny(self, reason: str) -> Json:
        async with self._cancelling:  # A refusal that overtook Stop would be taken to the model.
            return {"permission": "deny", "user_message": reason}

    def _emit(self, updates: Iterable[Update]) -> None:
        for update in updates:
            self._host.emit(update)


def _wire(update: Any) -> Json:
    """An update as the bridge sent it. The SDK renames the fields of some, but not those of a subagent's."""
    if isinstance(update, sdk.UnknownInteractionUpdate):
        return {"type": update.type, **update.update}
    return {camel(field.name): getattr(update, field.name) for field in dataclasses.fields(update)}


def _with_old_text(call: ToolCall, folder: Path) -> ToolCall:
    return evolve(call, edits=[FileEdit(e.path, overwritten(folder / e.path), e.after) for e in call.edits])
