"""Turning a `configure` request into changes to the settings file and the keys."""

from collections.abc import Mapping

from attrs import frozen

from oar_ls.core.accounts.settings import table_of
from oar_ls.core.accounts.setup import Place, Setup
from oar_ls.core.accounts.setups import Setups
from oar_ls.core.accounts.values import BadValueError, clean, origin
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.provider import ConfigureParams
from oar_ls.providers.base import Value
from oar_ls.store.settings import Key

_NAMED = ("enabled", "api_key", "base_url", "model", "monthly_cap_usd")


@frozen
class Edit:
    settings: Mapping[Key, Value | None]
    secrets: Mapping[str, str]
    origin: str

    def apply(self, setups: Setups) -> None:
        """Blocks. The key goes first: if the file then cannot be written, it waits unused for its host."""
        if self.secrets:
            setups.secrets.save(self.secrets, self.origin)
        if self.settings:
            setups.file.write(self.settings)


def plan(setup: Setup, params: ConfigureParams) -> Edit:
    """Checks all of the request before any of it is saved."""
    given: dict[str, object] = dict(params.values or {})
    given |= {name: getattr(params, name) for name in _NAMED if getattr(params, name) is not None}
    if "enabled" not in setup.places and str(given.pop("enabled", True)).lower() != "true":
        raise OarError("invalid", f"{setup.row.name} cannot be switched off.")
    values = {name: _clean(setup, name, value) for name, value in given.items()}

    address = setup.values.get("base_url")
    if "base_url" in values:
        address = values["base_url"] or setup.places["base_url"].setting.default
    secrets = {
        setup.places[name].name: str(values[name] or "") for name in values if name in setup.credentials
    }
    settings = {
        _key(setup.places[name]): _plain(values[name]) for name in values if name not in setup.credentials
    }
    if values.get("api_key") or (
        setup.row.keyless and values.get("base_url") and "enabled" not in setup.given
    ):
        owner = setup.places["api_key"].owner  # Never a row that only borrows the key.
        settings.setdefault((*table_of(owner), "enabled"), True)
    return Edit(settings, secrets, origin(address))


def _clean(setup: Setup, name: str, value: object) -> Value | None:
    if name not in setup.places:
        known = ", ".join(setup.places)
        raise OarError("invalid", f"{setup.row.name} has no setting `{name}`. It has: {known}.")
    try:
        return clean(setup.places[name].setting, value)
    except BadValueError as error:
        raise OarError("invalid", f"{setup.places[name].setting.label} {error}.") from None


def _key(place: Place) -> Key:
    return (*table_of(place.owner), place.setting.id)


def _plain(value: Value | None) -> Value | None:
    return int(value) if isinstance(value, float) and value.is_integer() else value
