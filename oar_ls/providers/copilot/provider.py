"""The Copilot agent's two providers. Each has its own runtime, so neither sees the other's credential."""

import importlib
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING

import anyio

from oar_ls.protocol.usage import Meter
from oar_ls.providers.base import Config, Host, Json, Session, SessionSpec, Status
from oar_ls.providers.copilot import account, extension
from oar_ls.providers.copilot.failures import SIGNED_OUT
from oar_ls.providers.copilot.link import Link, Listener, Refusal
from oar_ls.providers.copilot.locate import cli_environment
from oar_ls.providers.copilot.rows import CLI, OPENAI_URL, on_extension
from oar_ls.providers.copilot.runtime import Runtimes
from oar_ls.providers.copilot.session import Connect, run_session
from oar_ls.providers.programs import not_found
from oar_ls.providers.updates import AgentError

if TYPE_CHECKING:
    from oar_ls.providers.copilot.sdk import Connection

_AUTO = "auto"


class _Agent:
    _runtimes: Runtimes

    async def serve(self) -> None:
        await self._runtimes.serve()

    @asynccontextmanager
    async def _on_sdk(
        self, spec: SessionSpec, host: Host, model: str, provider: Json | None, listener: Listener
    ) -> AsyncIterator[Link]:
        async with self._runtimes.shared(spec.config, host.emit) as connection:
            if not provider and not (await connection.call("auth.getStatus")).get("isAuthenticated"):
                raise AgentError("signedOut", SIGNED_OUT)
            link = await connection.attach(spec, listener, model, provider)
            try:
                yield link
            finally:
                with anyio.move_on_after(2, shield=True):
                    await connection.detach(link)


class Copilot(_Agent):
    """On the CLI's own login, which only the CLI ever reads."""

    def __init__(self) -> None:
        self._runtimes = Runtimes(())
        self._login: str | None = None

    async def status(self, config: Config) -> Status:
        async with self._signed_in(config) as connection:
            models = []
            with suppress(Refusal):
                models = account.models(await connection.call("models.list"))
            return Status(text=f"Signed in as {self._login}" if self._login else "Signed in", models=models)

    async def usage(self, config: Config) -> list[Meter]:
        async with self._signed_in(config) as connection:
            quota = await connection.call("account.getQuota")
            user = (await connection.call("account.getCurrentAuth")).get("authInfo", {}).get("copilotUser")
        return account.meters(quota["quotaSnapshots"], (user or {}).get("quota_reset_date"))

    def open(self, spec: SessionSpec, host: Host) -> AbstractAsyncContextManager[Session]:
        if on_extension(spec.config):
            return run_session(partial(self._on_extension, spec), spec, host, _AUTO)
        return run_session(partial(self._on_sdk, spec, host, spec.model or _AUTO, None), spec, host, _AUTO)

    @asynccontextmanager
    async def _signed_in(self, config: Config) -> AsyncIterator["Connection"]:
        if not config.program:
            raise AgentError("programMissing", not_found(CLI))
        async with self._runtimes.private(config.program, config) as connection:
            try:
                auth = await connection.call("auth.getStatus")
                login = auth.get("login", "") if auth.get("isAuthenticated") else None
                if login != self._login:  # a running runtime would go on with the old account
                    self._login = login
                    self._runtimes.retire()
                if login is None:
                    raise AgentError("signedOut", SIGNED_OUT)
                yield connection
            except Refusal as refusal:
                raise AgentError("unreachable", f"GitHub did not answer: {refusal}") from refusal

    @asynccontextmanager
    async def _on_extension(self, spec: SessionSpec, listener: Listener) -> AsyncIterator[Link]:
        async with extension.connect(spec, cli_environment(spec.config), listener) as link:
            with suppress(Refusal):
                if not (await link.call("gitHubAuth.getStatus")).get("isAuthenticated"):
                    raise AgentError("signedOut", SIGNED_OUT)
            yield link


class OwnKey(_Agent):
    """On the user's key, which goes to the runtime by its pipe, or in a variable that it hides from shells."""

    def __init__(self) -> None:
        self._runtimes = Runtimes(("--no-auto-login",))

    async def status(self, config: Config) -> Status:
        endpoint = await _endpoint()
        models = await endpoint.chat_models(config)
        if on_extension(config) and not config.program:
            return Status(problem="programMissing", text=not_found(CLI), models=models)
        return Status(text=endpoint.connected(config), models=models)

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[Session]:
        provider, model = _provider(spec.config), spec.model or await _first_model(spec.config)
        connect: Connect = partial(self._on_sdk, spec, host, model, provider)
        if on_extension(spec.config):
            variables = {f"COPILOT_PROVIDER_{name.upper()}": str(value) for name, value in provider.items()}
            env = cli_environment(spec.config, **variables, COPILOT_MODEL=model, COPILOT_OFFLINE="true")
            connect = partial(extension.connect, spec, env)
        async with run_session(connect, spec, host, model, provider["base_url"]) as session:
            yield session


async def _endpoint() -> ModuleType:
    """A turn needs none of the `openai` package, and so does not wait for its import."""
    return await anyio.to_thread.run_sync(importlib.import_module, "oar_ls.providers.copilot.endpoint")


async def _first_model(config: Config) -> str:
    if not (models := await (await _endpoint()).chat_models(config)):
        raise AgentError("notConfigured", "The endpoint lists no models. Name one in the settings.")
    return str(models[0].id)


def _provider(config: Config) -> Json:
    url = config.base_url or OPENAI_URL
    wire = config.text("wire_api")
    if wire in (None, "auto"):
        wire = "responses" if url == OPENAI_URL else "completions"
    window = config.number("context_window")
    optional = {"api_key": config.api_key, "max_prompt_tokens": window and int(window)}
    return {"type": "openai", "base_url": url, "wire_api": wire} | {k: v for k, v in optional.items() if v}
