"""Providers as the user has set them up: settings, keys, statuses, models, CLIs and sign-in."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

import anyio
import anyio.to_thread

from oar_ls.core.accounts import buttons, editing
from oar_ls.core.accounts.adapters import Adapters
from oar_ls.core.accounts.checks import Checks
from oar_ls.core.accounts.clis import Clis
from oar_ls.core.accounts.jobs import Jobs
from oar_ls.core.accounts.pages import Pages, default_model
from oar_ls.core.accounts.settings import General
from oar_ls.core.accounts.setups import Setups, withheld
from oar_ls.core.background import Background
from oar_ls.core.exchange import Exchange
from oar_ls.protocol import methods
from oar_ls.protocol.common import Action, Capabilities, Empty
from oar_ls.protocol.conversation import FailureCode
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.provider import ConfigureParams, ProviderInfo, SettingsResult
from oar_ls.providers import catalog
from oar_ls.providers.base import Config, Model, Provider
from oar_ls.providers.row import Row
from oar_ls.providers.updates import AgentError
from oar_ls.store.cache import Cache
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic

_CHECK_PATIENCE_SECONDS = 8
_OF_THE_ACCOUNT = ("programMissing", "signedOut", "badKey", "noBalance")


class Listener(Protocol):
    """As much of a client as this package needs."""

    def notify(self, method: methods.Method[Empty, Any], params: Empty) -> None: ...

    def warn(self, message: str) -> None: ...


class Accounts:
    def __init__(
        self,
        store: Store,
        client: Listener,
        background: Background,
        exchange: Exchange,
        vacate: Callable[[str], Awaitable[None]],
    ) -> None:
        self._store = store
        self._cache = Cache(store.db)
        self._client = client
        self._background = background
        self._vacate = vacate
        self.setups = Setups(store)
        self.redact = self.setups.redact
        self._adapters = Adapters(background)
        self.checks = Checks(store, self.setups, self._adapters, background)
        self.clis = clis = Clis(store, background)
        self._pages = Pages(self.checks, clis)
        self.jobs = Jobs(store, background, exchange, self.setups, self.checks, clis)
        self._held = self._holds()

    async def run(self) -> None:
        self._background.start(self.setups.watch)
        self._background.start(self._follow_jobs)
        warned = None
        with self._store.signals.listen(Topic.PROVIDERS) as bell:
            while True:
                if self.setups.problem not in (None, warned):
                    self._client.warn(f"{self.setups.problem} No turn starts until this is mended.")
                warned = self.setups.problem
                await bell.wait()
                self.setups.look_again()
                self._client.notify(methods.PROVIDER_CHANGED, Empty())
                self._background.start(self._vacate_lost)

    @property
    def general(self) -> General:
        self.setups.refresh()
        return self.setups.settings.general

    def rows(self) -> list[Row]:
        self.setups.refresh()
        return list(self.setups.settings.rows)

    def row(self, provider: str) -> Row:
        return self.setups.get(provider).row

    def capabilities(self, provider: str, model: str) -> Capabilities:
        setup = self.setups.get(provider)
        return setup.row.capabilities(setup.config({}), model or default_model(setup))

    def models(self, provider: str) -> list[Model]:
        return self.checks.models(self.setups.get(provider))

    def default_model(self, provider: str) -> str:
        return default_model(self.setups.get(provider))

    async def adapter(self, provider: str) -> Provider:
        return await self._adapters.get(self.row(provider))

    async def config(self, provider: str) -> Config:
        self.setups.look_again(provider)
        return await self.setups.config(self.setups.get(provider))

    async def require(self, provider: str, *, has_agent: bool = False) -> Config:
        """The config to start a turn with. Raises `AgentError` for what is plainly missing.

        For an agent that is already running, the program is looked for again only if it has changed.
        """
        self.setups.refresh()
        if not (has_agent and self.setups.has_same_program(provider)):
            self.setups.look_again(provider)
        if self.setups.problem:
            raise AgentError("notConfigured", self.setups.problem)
        try:
            setup = self.setups.get(provider)
        except OarError as error:
            raise AgentError("notConfigured", error.message) from None
        name = setup.row.name
        if missing := setup.unconfigured():
            raise AgentError("notConfigured", f"{name} is not set up. {missing.text}")
        if not setup.enabled:
            raise AgentError("notConfigured", f"{name} is switched off.")
        # An adapter may have a way round a program that is not installed, but never round a named one.
        if "program" in setup.values and (missing := setup.program_missing()):
            raise AgentError("programMissing", missing.text)
        config = await self.setups.config(setup)
        if text := self.setups.problem or withheld(setup, config):
            raise AgentError("notConfigured", text)
        return config

    def info(self, provider: str, *, brief: bool = True) -> ProviderInfo:
        return self._pages.info(self.setups.get(provider), brief=brief)

    async def infos(self) -> list[ProviderInfo]:
        self.setups.look_again()
        await self.checks.settle(self.setups.all())
        if not any(self._pages.info(setup).ready for setup in self.setups.all()):
            # Nothing is gained by saying so quickly, and the user may since have signed in from a shell.
            await self.checks.confirm(self.setups.all())
        return [self._pages.info(setup, brief=True) for setup in self.setups.all()]

    def pages(self) -> SettingsResult:
        """At once. What is still being checked says so, and `oar/provider/changed` follows."""
        self.setups.look_again()
        jobs = {page: stored.job for page, stored in self.jobs.by_page().items()}
        setups = [setup for setup in self.setups.all() if not setup.row.page]
        for setup in setups:
            self.checks.start(setup.row.id)
        return SettingsResult(
            pages=[self._pages.page(setup, jobs.get(setup.row.id)) for setup in setups],
            path=str(self.setups.file.path),
            problem=self.setups.problem,
        )

    async def configure(self, params: ConfigureParams) -> ProviderInfo:
        """With nothing to change, it checks the provider again."""
        self.setups.look_again()
        if self.setups.problem:
            raise OarError("settings", f"{self.setups.problem} Nothing was saved.")
        edit = editing.plan(self.setups.get(params.provider), params)
        await anyio.to_thread.run_sync(edit.apply, self.setups)
        self.setups.look_again()
        checked = self.checks.start(params.provider, again=bool(edit.secrets) or not edit.settings)
        self._store.signals.broadcast(Topic.PROVIDERS)
        await self._vacate_lost()
        if checked:
            with suppress(AgentError):  # The check reports it.
                await self.adapter(params.provider)
            with anyio.move_on_after(_CHECK_PATIENCE_SECONDS):
                await checked.wait()
        return self.info(params.provider, brief=False)

    def default_provider(self) -> str:
        setups = self.setups.all()
        last = self._cache.get("last-used", str)
        if any(setup.row.id == last and setup.enabled and not setup.unconfigured() for setup in setups):
            return str(last)
        # Neither of these is a fit choice to make for someone: one only draws, and one works elsewhere.
        local = (info for info in map(self._pages.info, setups) if info.capabilities.local)
        return next((info.id for info in local if info.ready), catalog.DEFAULT.id)

    def used(self, provider: str) -> None:
        if self._cache.get("last-used", str) != provider:
            self._cache.put("last-used", provider)
        with suppress(OarError):
            if (reading := self.checks.reading(self.setups.get(provider))) and reading.problem:
                self.checks.start(provider)

    def fixes(self, provider: str, code: FailureCode) -> list[Action]:
        try:
            return buttons.fixes(self.setups.get(provider), code)
        except OarError:  # An agent that has been taken out of the settings file.
            return []

    def failed(self, provider: str, code: FailureCode) -> None:
        if code in _OF_THE_ACCOUNT:
            with suppress(OarError):
                self.checks.start(provider, again=True)

    async def finish_install(self) -> None:
        """Returns when this server runs no install. One that is cut short can leave a CLI broken."""
        if run := self.jobs.installing:
            await run.ended.wait()

    def _holds(self) -> set[tuple[str, str]]:
        """The switches and keys that, once gone, move a provider's unstarted conversations."""
        return {
            (setup.row.id, what)
            for setup in (self.setups.get(row.id) for row in self.rows() if row.vacated_by)
            for what in setup.row.vacated_by
            if (setup.enabled if what == "switch" else setup.has_key)
        }

    async def _vacate_lost(self) -> None:
        before, self._held = self._held, self._holds()
        for provider in sorted({provider for provider, _ in before - self._held}):
            await self._vacate(provider)

    async def _follow_jobs(self) -> None:
        """A dying server signals nothing, so while a job runs its server is looked at now and then."""
        with self._store.signals.listen(Topic.JOBS) as bell:
            seen = self.jobs.by_page()
            while True:
                await bell.wait(1 if any(each.job.status == "running" for each in seen.values()) else None)
                if (jobs := self.jobs.by_page()) != seen:
                    seen = jobs
                    self._client.notify(methods.PROVIDER_CHANGED, Empty())
