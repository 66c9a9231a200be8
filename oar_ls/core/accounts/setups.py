"""Every provider's setup, kept in step with the settings file and the saved keys."""

import time

import anyio
import anyio.to_thread

from oar_ls.core.accounts.redaction import Redactor
from oar_ls.core.accounts.settings import Reader, Settings
from oar_ls.core.accounts.setup import Setup, assemble
from oar_ls.protocol.errors import OarError
from oar_ls.providers import programs
from oar_ls.providers.base import Config
from oar_ls.store import files
from oar_ls.store.secrets import Secret, Secrets
from oar_ls.store.settings import SettingsFile
from oar_ls.store.shared import Store
from oar_ls.store.signals import Bell, Topic

_SAVING_SECONDS = 1


class Setups:
    """While a file is broken its last good contents stand, so a cap goes on holding."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.file = SettingsFile(store.paths)
        self.secrets = Secrets(store.paths)
        self.settings = Settings()
        self.problem: str | None = None
        self.redact = Redactor()
        self._listed: dict[str, Secret] = {}
        self._fetched: dict[Secret, str] = {}
        self._setups: dict[str, Setup] = {}
        self._stamps = self._stamp()
        self._blank_since: float | None = None
        self._load()

    def refresh(self) -> None:
        """Costs two `stat` calls, so nothing needs to trust that the watcher has been quick."""
        if (stamps := self._stamp()) == self._stamps:
            self._blank_since = None
        elif not self._is_being_saved():
            self._stamps = stamps
            self._load()
            self._store.signals.send(Topic.PROVIDERS, [self._store.servers.me])

    async def watch(self) -> None:
        bell = Bell()
        async with anyio.create_task_group() as group:
            group.start_soon(self.file.watch, bell.ring)
            while True:
                await bell.wait(_SAVING_SECONDS / 4 if self._blank_since else None)
                self.refresh()

    def look_again(self, provider: str | None = None) -> None:
        """For programs too, which come and go unannounced."""
        self.refresh()
        programs.widen_path()
        if provider:
            self._setups.pop(provider, None)
        else:
            self._setups.clear()

    def has_same_program(self, provider: str) -> bool:
        return provider in self._setups and self._setups[provider].has_same_program()

    def get(self, provider: str) -> Setup:
        self.refresh()
        if provider not in self._setups:
            rows = {row.id: row for row in self.settings.rows}
            if provider not in rows:
                raise OarError(
                    "notFound", f"There is no provider `{provider}`. These are: {', '.join(rows)}."
                )
            self._setups[provider] = assemble(
                rows[provider], self.settings, self._listed, self._store.paths.data
            )
        return self._setups[provider]

    def all(self) -> list[Setup]:
        self.refresh()
        return [self.get(row.id) for row in self.settings.rows]

    async def config(self, setup: Setup) -> Config:
        """Lacks a saved key that the keychain does not give, and every key while the settings are broken."""
        secrets = {}
        for name, credential in ({} if self.problem else setup.credentials).items():
            value = credential.inherited
            if saved := credential.saved:
                value = (
                    saved.value
                    or self._fetched.get(saved)
                    or await self._fetch(setup.places[name].name, saved)
                )
            if value:
                secrets[name] = value
        self.redact.learn(secrets.values())
        return setup.config(secrets)

    async def _fetch(self, name: str, secret: Secret) -> str | None:
        if value := await anyio.to_thread.run_sync(self.secrets.fetch, name, secret, abandon_on_cancel=True):
            self._fetched[secret] = value
        return value

    def _is_being_saved(self) -> bool:
        """Editors empty the file, or move it away, before they write it. That must not read as no settings."""
        if self.settings.tables and self.file.is_blank():
            self._blank_since = self._blank_since or time.monotonic()
            if time.monotonic() - self._blank_since < _SAVING_SECONDS:
                return True
        self._blank_since = None
        return False

    def _stamp(self) -> object:
        return files.stamp(self.file.path), files.stamp(self.secrets.path), self.file.path.is_symlink()

    def _load(self) -> None:
        try:
            self.settings, self._listed, self.problem = Reader(self.file).read(), self.secrets.listed(), None
        except OarError as error:
            self.problem = error.message
        self.redact.learn(self.settings.agent_secrets)
        self.redact.learn(secret.value for secret in self._listed.values() if secret.value)
        self._setups.clear()
        programs.widen_path()


def withheld(setup: Setup, config: Config) -> str | None:
    """Says so if a saved key did not come out of the keychain."""
    if any(each.saved and name not in config.secrets for name, each in setup.credentials.items()):
        return "The system's keychain did not give the saved key. Unlock it, or enter the key again."
    return None
