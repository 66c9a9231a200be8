"""Keys: in the system's keychain, or in an owner-only file where there is none.

The file lists every key either way, so that knowing whether one is saved never wakes the keychain.
"""

import logging
import uuid
from collections.abc import Mapping
from contextlib import suppress

from attrs import evolve, field, frozen

from oar_ls.protocol.convert import dumps, loads
from oar_ls.protocol.errors import OarError
from oar_ls.store import files
from oar_ls.store.locks import Lock
from oar_ls.store.paths import Paths

_SERVICE = "oar-ls"
log = logging.getLogger(__name__)


@frozen(kw_only=True)
class Secret:
    origin: str = ""
    """The only place that it may be sent to. Empty for the vendor's own, where its row names none."""
    revision: str | None = None
    """Absent once it has been removed."""
    value: str | None = field(default=None, repr=False)
    """Absent when the keychain has it."""


def _account(name: str, secret: Secret) -> str:
    return f"{name} {secret.origin}".rstrip()


class Secrets:
    def __init__(self, paths: Paths) -> None:
        self.path = paths.data / "secrets.json"
        self._lock = paths.locks / "secrets"
        self._portable = paths.portable

    def listed(self) -> dict[str, Secret]:
        try:
            return loads(self.path.read_text("utf-8-sig"), dict[str, Secret])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, OarError):
            advice = "Move it away and enter your keys again."
            raise OarError("settings", f"The list of keys in {self.path} cannot be read. {advice}") from None

    def fetch(self, name: str, secret: Secret) -> str | None:
        """From the keychain, which may block on a dialog. None when it does not give the key."""
        import keyring

        try:
            return keyring.get_password(_SERVICE, _account(name, secret))
        except Exception as error:  # Each backend has errors of its own.
            log.warning("The keychain did not give %s: %s", name, type(error).__name__)
            return None

    def save(self, values: Mapping[str, str], origin: str) -> None:
        """An empty value removes its key. Blocks."""
        with Lock(self._lock):
            listed = self.listed()
            for name, value in values.items():
                if (old := listed.get(name)) and old.revision and old.value is None:
                    _delete_from_keychain(_account(name, old))
                new = Secret(origin=origin, revision=uuid.uuid4().hex, value=value) if value else Secret()
                if value and not self._portable and _add_to_keychain(_account(name, new), value):
                    new = evolve(new, value=None)
                listed[name] = new
            try:
                files.replace(self.path, dumps(listed).encode(), keep_mode=False)
            except OSError as error:
                raise OarError("storage", f"{self.path} cannot be written ({error.strerror}).") from None


def _add_to_keychain(account: str, value: str) -> bool:
    import keyring

    try:
        keyring.set_password(_SERVICE, account, value)
        return (
            keyring.get_password(_SERVICE, account) == value
        )  # The null backend takes it and keeps nothing.
    except Exception as error:
        log.info("No keychain took %s: %s", account, type(error).__name__)
        return False


def _delete_from_keychain(account: str) -> None:
    import keyring

    with suppress(Exception):
        keyring.delete_password(_SERVICE, account)
