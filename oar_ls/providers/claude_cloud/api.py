"""The Managed Agents API, in plain dictionaries and with our own errors."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import anthropic
import httpx2

from oar_ls.providers.base import Config, Json, Prompt
from oar_ls.providers.claude import failures, options
from oar_ls.providers.claude_cloud import agent
from oar_ls.providers.updates import AgentError

_NAME = "oar-ls"
"""Of the agent and the environment in the user's Console, which all their sessions share."""

_SILENCE = 120
"""Seconds after which a stream is taken for dead, and opened again."""


class Api:
    def __init__(self, config: Config) -> None:
        """Blocks, as the SDK loads its parts on first use."""
        self._config = config
        self._url = options.base_url(config)
        # The SDK would add these, which the editor's environment meant for some other endpoint.
        inherited = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
        headers: Any = {line.partition(":")[0].strip(): anthropic.omit for line in inherited}
        self._client = anthropic.AsyncAnthropic(
            api_key=config.api_key or "",
            base_url=self._url,
            default_headers=headers | {"Authorization": f"Bearer {config.api_key}"},
            timeout=anthropic.Timeout(_SILENCE, connect=10),
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        beta = self._client.beta
        self._agents, self._environments = beta.agents, beta.environments
        self._sessions, self._events = beta.sessions, beta.sessions.events
        self._events_once = self._client.with_options(max_retries=0).beta.sessions.events

    async def close(self) -> None:
        await self._client.close()

    async def create(self, prompt: Prompt, repository: str, branch: str, *, ask: bool) -> Json:
        model: Any = {"id": prompt.model} | ({"effort": prompt.effort} if prompt.effort else {})
        clone: Any = {
            "type": "github_repository",
            "url": f"https://github.com/{repository}",
            "authorization_token": self._config.secrets.get("github_token", ""),
        } | ({"checkout": {"type": "branch", "name": branch}} if branch else {})
        with self._errors():
            session = await self._sessions.create(
                agent={
                    "type": "agent_with_overrides",
                    "id": await self._agent(prompt.model),
                    "model": model,
                    "system": agent.INSTRUCTIONS,
                    "tools": agent.tools(ask=ask),
                },
                environment_id=await self._environment(),
                resources=[clone],
                title=f"{_NAME}: {repository}",
                budget=anthropic.omit if prompt.budget_usd is None else _budget(0, prompt.budget_usd),
            )
        return _plain(session)

    async def session(self, session_id: str) -> Json:
        with self._errors(about_session=True):
            return _plain(await self._sessions.retrieve(session_id))

    async def set_budget(self, session_id: str, spent_cents: int, left_usd: float | None) -> None:
        with self._errors(about_session=True):
            await self._sessions.update(
                session_id, budget=None if left_usd is None else _budget(spent_cents, left_usd)
            )

    async def set_approvals(self, session_id: str, *, ask: bool) -> None:
        with self._errors(about_session=True):
            await self._sessions.update(session_id, agent={"tools": agent.tools(ask=ask)})

    async def send(self, session_id: str, *events: Any) -> None:
        """Is never retried here: a request that failed may still have arrived."""
        with self._errors(about_session=True):
            await self._events_once.send(session_id, events=events)

    async def events_after(self, session_id: str, last_id: str | None) -> list[Json]:
        newest_first = []
        with self._errors(about_session=True):
            async for event in self._events.list(session_id, order="desc", limit=100):
                if event.id == last_id:
                    break
                newest_first.append(_plain(event))
        return newest_first[::-1]

    @asynccontextmanager
    async def stream(self, session_id: str) -> AsyncIterator[AsyncIterator[Json]]:
        """Events from now on."""
        with self._errors(about_session=True):
            async with await self._events.stream(session_id, event_deltas=["agent.message"]) as stream:
                yield (_plain(event) async for event in stream)

    async def _agent(self, model: str) -> str:
        async for each in self._agents.list(limit=100):
            if each.name == _NAME:
                return each.id
        return (await self._agents.create(name=_NAME, model=model)).id

    async def _environment(self) -> str:
        async for each in self._environments.list(limit=100):
            if each.name == _NAME:
                return each.id
        return (await self._environments.create(name=_NAME, config={"type": "cloud"})).id

    @contextmanager
    def _errors(self, *, about_session: bool = False) -> Iterator[None]:
        try:
            yield
        except anthropic.APIStatusError as error:
            status = error.status_code
            detail = error.body.get("error") if isinstance(error.body, dict) else None
            detail = detail if isinstance(detail, dict) else {}
            text = detail.get("message") or f"The server answered {status}."
            if status == 404 and about_session:
                raise AgentError("sessionLost", "Anthropic no longer has this session.") from error
            # An error inside a stream comes with the stream's own status.
            if status >= 500 or status == 200:
                raise AgentError("overloaded", text) from error
            broke = detail.get("type") == "billing_error" or "credit balance" in text
            raise failures.api_failure(status, text, kind="billing_error" if broke else None) from error
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            raise failures.unreachable(self._url) from error


def _budget(spent_cents: int, left_usd: float) -> Any:
    cents = spent_cents + max(1, int(round(left_usd * 100, 6)))
    return {"type": "limit", "max_list_cost": {"amount": str(cents), "currency": "USD"}}


def _plain(model: anthropic.BaseModel) -> Json:
    return model.to_dict(warnings=False)
