"""The adapter for Claude, Claude API and DeepSeek."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from oar_ls.protocol.usage import Meter
from oar_ls.providers.base import Config, Host, Json, Model, SessionSpec, Status
from oar_ls.providers.claude import account, failures, metering, options
from oar_ls.providers.claude.launch import choose_program, launch
from oar_ls.providers.claude.rows import DEEPSEEK
from oar_ls.providers.claude.session import ClaudeSession, on_plan
from oar_ls.providers.claude.wire import RefusedError
from oar_ls.providers.updates import AgentError

_PATIENCE = 45
_BARE = ("--setting-sources=", "--strict-mcp-config")


class ClaudeProvider:
    async def status(self, config: Config) -> Status:
        if options.on_subscription(config):
            return _plan_status(await _enquire(config))
        if not config.api_key:
            return Status(problem="notConfigured", text="There is no API key.")
        if config.provider == DEEPSEEK.id:
            await choose_program(config)
            return Status(text="Using an API key", models=await account.deepseek_models(config))
        by_version = await account.anthropic_models(config)
        return Status(text="Using an API key", models=_models(await _enquire(config)) + by_version)

    async def usage(self, config: Config) -> list[Meter]:
        if config.provider == DEEPSEEK.id:
            return await account.deepseek_balance(config)
        if not options.on_subscription(config):
            return []
        if limits := (await _enquire(config, "get_usage")).get("rate_limits"):
            return metering.reported_windows(limits)
        raise AgentError("other", "Claude Code could not read the plan's usage.")

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[ClaudeSession]:
        async with launch(spec) as wire:
            session = ClaudeSession(wire, spec, host)
            await session.start()
            yield session


async def _enquire(config: Config, question: str | None = None) -> Json:
    """The greeting of a Claude Code that loads none of the user's additions, or its answer to one request."""

    async def refuse(request: Json) -> Json:
        raise ValueError(f"oar-ls does not answer {request['subtype']} here")

    spec = SessionSpec(config=config, folder=config.data, files=config.data, trusted=False, model="")
    try:
        with anyio.fail_after(_PATIENCE):
            async with launch(spec, *_BARE, online=bool(question)) as wire:
                wire.listen(lambda _: None, refuse)
                greeting = await wire.ask("initialize")
                return await wire.ask(question, skip_behaviors=True) if question else greeting
    except TimeoutError:
        raise AgentError("other", "Claude Code did not answer.") from None
    except RefusedError as error:
        raise AgentError("other", str(error)) from error


def _plan_status(greeting: Json) -> Status:
    if not on_plan(greeting):
        return Status(problem="signedOut", text=failures.SIGNED_OUT)
    who = [greeting["account"].get(key) for key in ("email", "subscriptionType")]
    return Status(text=", ".join(filter(None, who)) or "Signed in", models=_models(greeting))


def _models(greeting: Json) -> list[Model]:
    return [
        Model(
            id=model["value"],
            name=model["displayName"],
            description=model.get("description"),
            efforts=model.get("supportedEffortLevels", []),
        )
        for model in greeting.get("models", ())
    ]
