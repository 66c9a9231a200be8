"""Providers' statuses and models: answered from the last reading, and taken again only when due.

A check loads an SDK and may start a program, so the windows share readings and take turns.
"""

import logging

import anyio
from attrs import frozen

from oar_ls.core.accounts.adapters import Adapters
from oar_ls.core.accounts.setup import Setup
from oar_ls.core.accounts.setups import Setups, withheld
from oar_ls.core.background import Background
from oar_ls.protocol.common import now
from oar_ls.protocol.conversation import FailureCode
from oar_ls.providers.base import Model, Status
from oar_ls.providers.updates import AgentError
from oar_ls.store.cache import Cache
from oar_ls.store.locks import Lock
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic

_GOOD_FOR_MS = 6 * 3_600_000
_PROBLEM_GOOD_FOR_MS = 60_000
_LIMIT_SECONDS = 45
log = logging.getLogger(__name__)


@frozen(kw_only=True)
class Reading:
    fingerprint: str
    begun_at: int
    ended_at: int
    problem: FailureCode | None = None
    text: str = ""

    @property
    def is_stale(self) -> bool:
        return not 0 <= now() - self.ended_at < (_PROBLEM_GOOD_FOR_MS if self.problem else _GOOD_FOR_MS)


class Checks:
    def __init__(self, store: Store, setups: Setups, adapters: Adapters, background: Background) -> None:
        self._store = store
        self._cache = Cache(store.db)
        self._setups = setups
        self._adapters = adapters
        self._background = background
        self._own: dict[str, Reading] = {}
        """Another window may have another PATH or key variable, and so store readings that are not ours."""
        self._running: dict[str, anyio.Event] = {}
        self._not_before: dict[str, int] = {}
        self._started_at = now()

    def obstacle(self, setup: Setup) -> Status | None:
        """A problem that is plain without asking the vendor."""
        if self._setups.problem:
            return Status(problem="notConfigured", text=self._setups.problem)
        if not setup.enabled:
            return Status(problem="notConfigured", text="Switched off.")
        return setup.unconfigured() or setup.program_missing()

    def reading(self, setup: Setup) -> Reading | None:
        fingerprint = setup.fingerprint()
        readings = (self._cache.get(f"status/{setup.row.id}", Reading), self._own.get(setup.row.id))
        found = next((each for each in readings if each and each.fingerprint == fingerprint), None)
        if found:
            self._own[setup.row.id] = found
        return found

    def models(self, setup: Setup) -> list[Model]:
        return self._cache.get(f"models/{setup.row.id}", list[Model]) or list(setup.row.models)

    def start(self, provider: str, *, again: bool = False) -> anyio.Event | None:
        """Starts a check if one is due, or with `again` in any case. Returns what marks its end."""
        if again:
            self._not_before[provider] = now()
        if provider not in self._running and self._due(self._setups.get(provider)):
            self._running[provider] = anyio.Event()
            self._background.start(self._run, provider)
        return self._running.get(provider)

    def is_running(self, setup: Setup) -> bool:
        return setup.row.id in self._running

    async def settle(self, setups: list[Setup]) -> None:
        """Starts what is due, and waits only for those of which nothing is known."""
        started = [(setup, self.start(setup.row.id)) for setup in setups]
        for setup, ended in started:
            if ended and not self.reading(setup):
                await ended.wait()

    async def confirm(self, setups: list[Setup]) -> None:
        """Waits for readings no older than this server."""
        for setup in setups:
            self._not_before.setdefault(setup.row.id, self._started_at)
        doubted = [
            setup for setup in setups if (last := self.reading(setup)) and last.begun_at < self._started_at
        ]
        for ended in filter(None, [self.start(setup.row.id) for setup in doubted]):
            await ended.wait()

    def _due(self, setup: Setup) -> bool:
        if self.obstacle(setup):
            return False
        reading = self.reading(setup)
        return not reading or reading.is_stale or reading.begun_at < self._not_before.get(setup.row.id, 0)

    async def _run(self, provider: str) -> None:
        try:
            with anyio.move_on_after(2 * _LIMIT_SECONDS):
                while not (lock := Lock.attempt(self._store.paths.locks / f"check-{provider}")):  # noqa: ASYNC110
                    await anyio.sleep(0.1)
                with lock:
                    while self._due(setup := self._setups.get(provider)):
                        await self._check(setup)
        finally:
            self._running.pop(provider).set()

    async def _check(self, setup: Setup) -> None:
        provider, begun_at = setup.row.id, now()
        status = await self._ask(setup)
        self._own[provider] = reading = Reading(
            fingerprint=setup.fingerprint(),
            begun_at=begun_at,
            ended_at=now(),
            problem=status.problem,
            text=self._setups.redact(status.text),
        )
        self._cache.put(f"status/{provider}", reading)
        if status.models:
            self._cache.put(f"models/{provider}", status.models)
        self._store.signals.broadcast(Topic.PROVIDERS)

    async def _ask(self, setup: Setup) -> Status:
        try:
            with anyio.fail_after(_LIMIT_SECONDS):
                config = await self._setups.config(setup)
                if text := withheld(setup, config):
                    return Status(problem="notConfigured", text=text)
                return await (await self._adapters.get(setup.row)).status(config)
        except AgentError as error:
            return Status(problem=error.code, text=error.message)
        except TimeoutError:
            return Status(problem="unreachable", text=f"{setup.row.name} did not answer in time.")
        except Exception as error:
            log.exception("The check of %s failed", setup.row.id)
            return Status(problem="other", text=f"{setup.row.name} could not be checked: {error}")
