"""One provider's settings, keys and program, put together without loading anything."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from attrs import field, frozen

from oar_ls.core.accounts.settings import SHARED_WITH_KEY, Settings, is_agent, own_settings
from oar_ls.core.accounts.values import BadValueError, clean, origin
from oar_ls.providers import programs
from oar_ls.providers.base import Config, Status, Value
from oar_ls.providers.row import Row, Setting
from oar_ls.store import files
from oar_ls.store.secrets import Secret

_OURS_ALONE = ("enabled", "monthly_cap_usd", "monthly_budget_usd")


@frozen
class Place:
    """A setting, and the row whose table holds it."""

    setting: Setting
    owner: Row

    @property
    def name(self) -> str:
        return f"{self.owner.id}/{self.setting.id}"


@frozen
class Credential:
    """What there is for one secret setting. At most one of the fields is set."""

    saved: Secret | None = None
    inherited: str | None = field(default=None, repr=False)
    """The value of its usual variable."""
    elsewhere: Secret | None = None
    """Saved for another host."""

    @property
    def usable(self) -> bool:
        return bool(self.saved or self.inherited)


@frozen(kw_only=True)
class Setup:
    row: Row
    page: Row
    program_page: Row
    """The row whose page installs the program."""
    places: Mapping[str, Place]
    given: Mapping[str, Value]
    """What the file sets."""
    values: Mapping[str, Value]
    """That, over the defaults."""
    credentials: Mapping[str, Credential]
    program: Path | None
    program_stamp: str
    data: Path

    @property
    def enabled(self) -> bool:
        return bool(self.values.get("enabled", True))

    @property
    def at_default_address(self) -> bool:
        place = self.places.get("base_url")
        return not place or origin(self.values.get("base_url")) == origin(place.setting.default)

    @property
    def has_key(self) -> bool:
        return self.credentials.get("api_key", Credential()) != Credential()

    @property
    def payer(self) -> str:
        return self.row.key_of or self.page.id

    def has_same_program(self) -> bool:
        return self.program_stamp == _stamp(self.program)

    def number(self, setting: str) -> float | None:
        return float(self.values[setting]) if setting in self.values else None

    def config(self, secrets: Mapping[str, str]) -> Config:
        values = {name: value for name, value in self.values.items() if name not in _OURS_ALONE}
        if self.program:  # So that an update in place makes for a new session too.
            values["program_stamp"] = self.program_stamp
        return Config(
            provider=self.row.id,
            values={**values, **self.row.fixed},
            secrets=secrets,
            program=self.program,
            data=self.data,
        )

    def fingerprint(self) -> str:
        """Of all that a status depends on."""
        keys = [(each.saved and each.saved.revision, each.inherited) for each in self.credentials.values()]
        return hashlib.sha256(repr((self.config({}), keys)).encode()).hexdigest()

    def unconfigured(self) -> Status | None:
        """The first required setting that is absent."""
        for name, place in self.places.items():
            excused = name == "model" or (
                name == "api_key" and self.row.keyless and not self.at_default_address
            )
            credential = self.credentials.get(name, Credential())
            if place.setting.required and not (excused or name in self.values or credential.usable):
                where = "" if place.owner is self.page else f" in the {place.owner.name} settings"
                text = self.key_elsewhere(name) or f"Enter the {noun(place.setting)}{where}."
                return Status(problem="notConfigured", text=text)
        return None

    def key_elsewhere(self, name: str) -> str | None:
        if not (secret := self.credentials.get(name, Credential()).elsewhere):
            return None
        old, new = (each or "the vendor's own address" for each in (secret.origin, self.origin))
        return f"The saved {noun(self.places[name].setting)} is for {old}. Enter it again for {new}."

    @property
    def origin(self) -> str:
        return origin(self.values.get("base_url"))

    def program_missing(self) -> Status | None:
        """Unless the SDK has a copy, which never stands in for a program that the user named."""
        program, named = self.row.program, self.values.get("program")
        if program is None or self.program or (program.fallback and not named):
            return None
        key = "command" if is_agent(self.row) else "program"
        advice = f"The `{key}` setting can name its full path."
        text = f"{programs.not_found(program, str(named) if named else None)} {advice}"
        return Status(problem="programMissing", text=text)


def noun(setting: Setting) -> str:
    """A label, as it reads inside a sentence."""
    first = setting.label.partition(" ")[0]
    return setting.label[0].lower() + setting.label[1:] if first.istitle() else setting.label


def assemble(row: Row, settings: Settings, secrets: Mapping[str, Secret], data: Path) -> Setup:
    rows = {each.id: each for each in settings.rows}
    page = rows[row.page or row.id]
    places = {setting.id: Place(setting, owner) for owner in (page, row) for setting in own_settings(owner)}
    if row.key_of:
        lender = rows[row.key_of]
        places |= {
            each.id: Place(each, lender) for each in own_settings(lender) if each.id in SHARED_WITH_KEY
        }
    given = {
        name: table[name]
        for name, place in places.items()
        if name in (table := settings.tables.get(place.owner.id, {}))
    }
    values = {
        name: place.setting.default for name, place in places.items() if place.setting.default is not None
    }
    values |= given
    program_page = next(
        (each for each in settings.rows if each.shows_program and each.program == row.program), row
    )
    program = None
    if row.program:
        if named := settings.tables.get(program_page.id, {}).get("program"):
            values.setdefault("program", named)
        program = programs.find(str(values.get("program", row.program.executable)), row.program.places)
    address = origin(values.get("base_url"))
    is_default = "base_url" not in places or address == origin(places["base_url"].setting.default)
    return Setup(
        row=row,
        page=page,
        program_page=program_page,
        places=places,
        given=given,
        values=values,
        credentials={
            name: _credential(place.setting, secrets.get(place.name), address, is_default)
            for name, place in places.items()
            if place.setting.kind == "secret"
        },
        program=program,
        program_stamp=_stamp(program),
        data=data / "providers" / row.id,
    )


def _stamp(program: Path | None) -> str:
    return f"{os.path.realpath(program)} {files.stamp(program)[:2]}" if program else ""


def _credential(setting: Setting, secret: Secret | None, address: str, is_default: bool) -> Credential:
    if secret and secret.revision:
        return Credential(saved=secret) if secret.origin == address else Credential(elsewhere=secret)
    if secret is None and is_default and setting.variable:
        with suppress(BadValueError):
            if value := clean(setting, os.environ.get(setting.variable, "")):
                return Credential(inherited=str(value))
    return Credential()
