"""The Grok CLI: how it is started, and its account."""

import os
import tomllib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from acp import RequestError

from oar_ls.protocol.usage import Meter
from oar_ls.providers.acp.failures import failure
from oar_ls.providers.acp.generic import refuse
from oar_ls.providers.acp.grok import usage
from oar_ls.providers.acp.grok.session import GrokSession
from oar_ls.providers.acp.link import Link, connect
from oar_ls.providers.acp.rows import GROK_VARIABLES
from oar_ls.providers.base import Config, Host, Json, Model, Session, SessionSpec, Status
from oar_ls.providers.process import environment
from oar_ls.providers.updates import AgentError

_EFFORTS = ["low", "medium", "high", "xhigh"]


class GrokProvider:
    async def status(self, config: Config) -> Status:
        async with _asking(config) as (link, agent):
            account = await link.offer("_x.ai/auth/info") or {}
        meta = agent.get("_meta", {})
        models = [_model(each) for each in meta.get("modelState", {}).get("availableModels", ())]
        logins = {method["id"] for method in agent.get("authMethods", ())}
        if not logins & {"cached_token", "xai.api_key"}:
            return Status(problem="signedOut", text="Grok is not signed in.", models=models)
        email = account.get("email")
        return Status(text=f"Signed in as {email}" if email else "Signed in", models=models)

    async def usage(self, config: Config) -> list[Meter]:
        async with _asking(config) as (link, _):
            return usage.meters(await link.request("_x.ai/billing"))

    @asynccontextmanager
    async def open(self, spec: SessionSpec, host: Host) -> AsyncIterator[Session]:
        if not spec.trusted and await anyio.to_thread.run_sync(_trusted_by_grok, spec.folder):
            raise AgentError(
                "untrusted",
                "The Grok CLI trusts this folder and would load its hooks and settings. "
                "Trust it here too, or run /hooks-untrust in the Grok CLI.",
            )
        session = GrokSession(spec, host)
        async with session.running(*_command(spec.config, spec.trusted), fails_open=session.is_at_work):
            yield session


def _command(config: Config, trusted: bool) -> tuple[list[str], dict[str, str]]:
    """Trust is given to this process alone: Grok would save it for good if it asked and we said yes."""
    if config.program is None:
        raise AgentError("programMissing", "The Grok CLI is not installed.")
    variables = environment(
        *GROK_VARIABLES,
        GROK_FOLDER_TRUST="0" if trusted else "1",
        GROK_ASK_USER_QUESTION_TIMEOUT_ENABLED="0",
        GROK_BACKEND_SEARCH="0",  # A search that runs at xAI would pass no hook.
        GROK_DISABLE_AUTOUPDATER="1",
        GROK_TURN_SUMMARY="0",
        GROK_TITLE_REFRESH="0",
    )
    return [str(config.program), "agent", "--no-leader", "stdio"], variables


@asynccontextmanager
async def _asking(config: Config) -> AsyncIterator[tuple[Link, Json]]:
    await anyio.Path(config.data).mkdir(parents=True, exist_ok=True)
    try:
        async with connect("Grok", *_command(config, trusted=False), config.data, refuse) as link:
            yield link, await link.initialize({})
    except RequestError as error:
        raise failure("Grok", error) from error


def _model(listed: Json) -> Model:
    meta = listed.get("_meta") or {}
    efforts = [each.get("id") or each["value"] for each in meta.get("reasoningEfforts") or ()] or _EFFORTS
    return Model(
        id=listed["modelId"],
        name=listed.get("name") or listed["modelId"],
        description=listed.get("description"),
        efforts=efforts if meta.get("supportsReasoningEffort") else [],
    )


def _trusted_by_grok(folder: Path) -> bool:
    """A grant covers the folders below it, as far as another repository. Nothing switches it off."""
    path = Path(os.environ.get("GROK_HOME") or Path.home() / ".grok", "trusted_folders.toml")
    try:
        grants = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("folders", {})
    except (OSError, ValueError):
        return False
    folder = folder.resolve()
    for place in (folder, *folder.parents):
        if str(place) in grants:
            return bool(grants[str(place)].get("trusted"))
        if (place / ".git").exists():
            break
    return False
