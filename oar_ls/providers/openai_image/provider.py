"""Each prompt is one call to the Images API: an edit if it has images, else a generation."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import openai
from anyio.abc import TaskGroup

from oar_ls.providers.base import Config, Extras, Host, Json, Model, Prompt, Session, SessionSpec, Status
from oar_ls.providers.copilot import endpoint
from oar_ls.providers.lifetime import session_tasks
from oar_ls.providers.openai_image.options import pickers, size
from oar_ls.providers.openai_image.pictures import Pictures
from oar_ls.providers.openai_image.rows import MODELS
from oar_ls.providers.updates import Activity, AgentError, Delivered, Picture, Spend, Spent, TurnEnded

_SECONDS_TO_DRAW = 600
_PARTIAL_IMAGES = 2
_RETRY_PAUSES = (1, 4)


class OpenAIImage:
    async def status(self, config: Config) -> Status:
        names = await endpoint.model_names(config)
        known = {model.id: model for model in MODELS}
        models = [known.get(name) or Model(id=name, name=name) for name in names if "image" in name]
        return Status(text=endpoint.connected(config), models=models)

    async def extras(self, config: Config, folder: Path, options: Mapping[str, str], started: bool) -> Extras:
        return Extras(pickers=pickers(options))

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[Session]:
        client = await endpoint.client(spec.config, _SECONDS_TO_DRAW)
        async with client, session_tasks() as group:
            yield _Session(client, spec, host, group)


class _Session:
    def __init__(self, client: openai.AsyncOpenAI, spec: SessionSpec, host: Host, group: TaskGroup) -> None:
        self._client = client
        self._config = spec.config
        self._host = host
        self._group = group
        self._pictures = Pictures(spec.files / "images")
        self._turn = anyio.CancelScope()

    async def prompt(self, prompt: Prompt) -> None:
        self._turn = anyio.CancelScope()
        self._group.start_soon(self._run, prompt, self._turn)

    async def interrupt(self) -> None:
        self._turn.cancel()

    async def _run(self, prompt: Prompt, turn: anyio.CancelScope) -> None:
        failure = None
        with turn:
            try:
                await self._draw(prompt, await self._start(prompt))
            except AgentError as error:
                failure = error
            except OSError as error:
                failure = AgentError("other", f"An image could not be read or saved: {error}")
        self._host.emit(TurnEnded(failure))

    async def _start(self, prompt: Prompt) -> openai.AsyncStream[Any]:
        """Tries again only after a refusal, which costs nothing. A lost answer may have been paid for."""
        request: Json = {
            "model": prompt.model or MODELS[0].id,
            "prompt": prompt.text,
            "quality": prompt.options.get("quality") or "auto",
            "size": size(prompt.options),
            "stream": True,
            "partial_images": _PARTIAL_IMAGES,
        }
        if prompt.images:
            request["image"], state = await anyio.to_thread.run_sync(self._pictures.uploads, prompt.images)
            request["encrypted_edit_state"] = state or openai.omit
        images = self._client.images
        call: Callable[..., Awaitable[Any]] = images.edit if prompt.images else images.generate
        pauses = list(_RETRY_PAUSES)
        while True:
            self._host.emit(Activity("Drawing"))
            try:
                with endpoint.translated(self._config):
                    stream: openai.AsyncStream[Any] = await call(**request)
                return stream
            except AgentError as error:
                if error.code not in ("rateLimited", "overloaded") or not pauses:
                    raise
                self._host.emit(Activity(f"Retrying: {error.message}"))
                await anyio.sleep(pauses.pop(0))

    async def _draw(self, prompt: Prompt, stream: openai.AsyncStream[Any]) -> None:
        draft: Path | None = None
        async with stream:
            with endpoint.translated(self._config):
                async for result in _results(stream):
                    is_final = not result.get("type", "").endswith("partial_image")
                    if is_final and (usage := result.get("usage")):
                        self._book(prompt, usage)
                    picture = (
                        result["b64_json"],
                        result.get("output_format"),
                        result.get("encrypted_edit_state"),
                    )
                    path = await anyio.to_thread.run_sync(self._pictures.save, *picture, is_final)
                    if not draft:  # only now, so that Retry after a failure sends the same prompt
                        self._host.emit(Delivered(prompt.id))
                    self._host.emit(Picture(prompt.id, path, final=is_final))
                    if draft and draft != path:
                        draft.unlink(missing_ok=True)
                    draft = path
                    if is_final:
                        return
        raise AgentError("other", "The endpoint's answer ended without a finished image.")

    def _book(self, prompt: Prompt, usage: Json) -> None:
        sent, drawn = usage.get("input_tokens") or 0, usage.get("output_tokens") or 0
        spend = Spend(model=prompt.model or MODELS[0].id, input=sent, output=drawn)
        self._host.emit(Spent(prompt.id, spend))


async def _results(stream: openai.AsyncStream[Any]) -> AsyncIterator[Json]:
    """An endpoint that cannot stream answers with the whole result."""
    if "json" in stream.response.headers.get("content-type", ""):
        whole = json.loads(await stream.response.aread())
        if (images := whole.get("data")) and images[0].get("b64_json"):
            yield whole | images[0]
        return
    async for event in stream:
        if getattr(event, "b64_json", None):
            yield event.to_dict(warnings=False)
