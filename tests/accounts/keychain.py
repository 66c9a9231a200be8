"""A keychain for `keyring` that is a file in the throwaway home. It is locked while `locked` lies beside it."""

import json
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked


class Keychain(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        return self._read().get(f"{service} {username}")

    def set_password(self, service, username, password):
        self._write(self._read() | {f"{service} {username}": password})

    def delete_password(self, service, username):
        self._write({name: value for name, value in self._read().items() if name != f"{service} {username}"})

    def _read(self):
        if (Path.home() / "locked").exists():
            raise KeyringLocked
        return json.loads((Path.home() / "keychain").read_text())

    def _write(self, entries):
        (Path.home() / "keychain").write_text(json.dumps(entries))
