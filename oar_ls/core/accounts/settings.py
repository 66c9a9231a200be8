"""What the settings file may say. Anything else is a fault: a misspelt cap must not pass for no cap."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from oar_ls.core.accounts.values import BadValueError, clean
from oar_ls.providers import catalog
from oar_ls.providers.base import Value
from oar_ls.providers.row import Row, Setting
from oar_ls.store.settings import Key, SettingsFile

SHARED_WITH_KEY = ("api_key", "base_url", "monthly_cap_usd")

_GENERAL = (
    Setting(id="linger_minutes", label="", kind="number"),
    Setting(id="idle_workers", label="", kind="number"),
)
_PRICE = [
    Setting(id=name, label="", kind="number") for name in ("input", "output", "cache_read", "cache_write")
]
_AGENT_ID = re.compile(r"[a-z0-9][a-z0-9_-]*", re.IGNORECASE)


@frozen
class General:
    linger_minutes: float = 30
    idle_workers: int = field(default=2, converter=int)


@frozen
class Settings:
    general: General = General()
    rows: Sequence[Row] = catalog.ROWS
    tables: Mapping[str, Mapping[str, Value]] = field(factory=dict)
    """What the file sets, by provider."""
    prices: Mapping[str, Mapping[str, float]] = field(factory=dict)
    """Dollars for a million tokens, by model and kind of token."""
    agent_secrets: Collection[str] = field(default=(), repr=False)


def own_settings(row: Row) -> list[Setting]:
    """The keys of a row's own table, in the order of its page."""
    switch = Setting(id="enabled", label="Enabled", kind="switch", default=is_agent(row))
    model = Setting(id="model", label="Default model", default=row.default_model or None)
    program = Setting(id="program", label="Program", description="The CLI's full path, if it is not found.")
    shared = SHARED_WITH_KEY if row.key_of else ()
    settings = [
        *([] if row.always_on or row.page else [switch]),
        *(setting for setting in row.settings if setting.id not in shared),
    ]
    added = [model, *([program] if row.program and not is_agent(row) else [])]
    return settings + [setting for setting in added if all(setting.id != own.id for own in settings)]


def is_agent(row: Row) -> bool:
    return all(row.id != known.id for known in catalog.ROWS)


def table_of(row: Row) -> Key:
    return ("agents" if is_agent(row) else "providers", row.id)


class Reader:
    def __init__(self, file: SettingsFile) -> None:
        self._file = file

    def read(self) -> Settings:
        document = self._file.read()
        sections = {
            name: self._table((name,), document.pop(name, {})) for name in ("providers", "agents", "prices")
        }
        general: Any = self._values((), document, _GENERAL, also=sections)
        rows = {row.id: row for row in catalog.ROWS}
        tables = {}
        for name, table in sections["providers"].items():
            if name not in rows:
                raise self._unknown(("providers", name), rows)
            tables[name] = self._values(("providers", name), table, own_settings(rows[name]))
        secrets = []
        for name, table in sections["agents"].items():
            rows[name] = self._agent(name, table)
            also = ("name", "command", "env")
            tables[name] = self._values(("agents", name), table, own_settings(rows[name]), also=also)
            secrets += [
                value
                for variable, value in table.get("env", {}).items()
                if re.search("KEY|TOKEN|SECRET|PASSWORD", variable.upper())
            ]
        prices = {model: self._price(model, table) for model, table in sections["prices"].items()}
        return Settings(General(**general), list(rows.values()), tables, prices, secrets)

    def _table(self, key: Key, value: object) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self._file.fault(key, f"`{key[-1]}` must be a table, written [{'.'.join(key)}]")
        return value

    def _values(
        self, key: Key, table: object, settings: Sequence[Setting], also: Collection[str] = ()
    ) -> dict[str, Value]:
        known = {setting.id: setting for setting in settings}
        values = {}
        for name, given in self._table(key, table).items():
            if name in also:
                continue
            if name not in known:
                raise self._unknown((*key, name), [*known, *also])
            if known[name].kind == "secret":
                advice = "Remove the line, and enter it under Settings → Providers"
                raise self._file.fault((*key, name), f"keys are not kept in this file. {advice}")
            try:
                if (value := clean(known[name], given)) is not None:
                    values[name] = value
            except BadValueError as error:
                raise self._file.fault((*key, name), f"`{name}` {error}") from None
        return values

    def _unknown(self, key: Key, known: Collection[str]) -> Exception:
        return self._file.fault(key, f"`{key[-1]}` is not known here. These are: {', '.join(known)}")

    def _agent(self, name: str, value: object) -> Row:
        key = ("agents", name)
        table = self._table(key, value)
        if not _AGENT_ID.fullmatch(name) or any(name.lower() == row.id for row in catalog.ROWS):
            cause = "an agent's id has only letters, digits, - and _, and is not that of a built-in provider"
            raise self._file.fault(key, cause)
        command = table.get("command")
        if not (isinstance(command, list) and command and command[0] and _all_text(command)):
            where = (*key, "command") if "command" in table else key
            raise self._file.fault(where, '`command` must be a list of words, such as ["my-agent", "--acp"]')
        env = self._table((*key, "env"), table.get("env", {}))
        if not _all_text(env.values()):
            raise self._file.fault((*key, "env"), "the values of `env` must be text, in quotes")
        if not isinstance(label := table.get("name", name), str):
            raise self._file.fault((*key, "name"), "`name` must be text, in quotes")
        return catalog.agent_row(name, label.strip() or name, command, env)

    def _price(self, model: str, table: object) -> dict[str, float]:
        key = ("prices", model)
        if any(isinstance(value, dict) for value in self._table(key, table).values()):
            raise self._file.fault(key, 'put a model id that has a dot in quotes, as in [prices."model-1.5"]')
        price = {name: float(value) for name, value in self._values(key, table, _PRICE).items()}
        if not {"input", "output"} <= price.keys():
            raise self._file.fault(key, "a price needs `input` and `output`")
        return {"cache_read": price["input"], "cache_write": price["input"], **price}


def _all_text(values: Collection[object]) -> bool:
    return all(isinstance(value, str) and "\0" not in value for value in values)
