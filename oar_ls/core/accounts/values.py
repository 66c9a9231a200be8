"""One reading of a setting's value, whether it was typed on a page or in the file."""

import math
import re
from urllib.parse import urlsplit

from oar_ls.providers.base import Value
from oar_ls.providers.row import Setting

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_NUMBER = re.compile(r"\$?\s*(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)\s*([km]?)", re.IGNORECASE)
_FACTORS = {"": 1, "k": 1_000, "m": 1_000_000}
_PORTS = {"http": 80, "https": 443}


class BadValueError(Exception):
    """Its text completes a sentence that begins with the setting's name. It never quotes a secret."""


def clean(setting: Setting, given: object) -> Value | None:
    """None stands for the default."""
    if isinstance(given, str):
        given = _INVISIBLE.sub("", given).strip()
        if not given:
            return None
    if setting.kind == "switch":
        return _switch(given)
    if setting.kind == "number":
        return _number(given, setting.minimum)
    if not isinstance(given, str):
        raise BadValueError("must be text, in quotes")
    if setting.kind == "secret":
        return _secret(given)
    if setting.kind == "choice":
        return _choice(setting, given)
    if not given.isprintable():
        raise BadValueError("holds a control character (in the file, put a Windows path in single quotes)")
    text = given.strip(_QUOTES).strip()
    return _address(text) if setting.id == "base_url" else text or None


def shown(value: Value | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else str(value)


def origin(address: Value | None) -> str:
    """The scheme, host and port, in one spelling."""
    if not address:
        return ""
    parts = urlsplit(str(address))
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def _switch(given: object) -> bool:
    word = str(given).lower()
    if word not in ("true", "false"):
        raise BadValueError("must be true or false")
    return word == "true"


def _number(given: object, minimum: float) -> float:
    if isinstance(given, str) and (match := _NUMBER.fullmatch(given)):
        given = float(match[1].replace(",", "")) * _FACTORS[match[2].lower()]
    if isinstance(given, bool) or not isinstance(given, int | float) or not abs(given) < 1e15:
        raise BadValueError("must be a number, such as 20 or 12.50")
    if math.isnan(given) or given < minimum:
        raise BadValueError(f"must be at least {minimum:,.10g}")
    return float(given)


def _secret(given: str) -> str:
    """A key has no blanks, so those in a paste come from wrapping."""
    key = "".join(given.strip(_QUOTES).removeprefix("Bearer ").split())
    if not (key and key.isascii() and key.isprintable()):
        raise BadValueError("holds a character that no key has. Copy it again")
    return key


def _choice(setting: Setting, given: str) -> str:
    for choice in setting.choices:
        if given.casefold() in (choice.id.casefold(), choice.label.casefold()):
            return choice.id
    raise BadValueError(f"must be one of {', '.join(choice.id for choice in setting.choices)}")


def _address(text: str) -> str:
    try:
        parts = urlsplit(text)
        valid = parts.scheme in _PORTS and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    # Parsers disagree on where the host ends in an address with these, so a key could go to another.
    if not valid or re.search(r"[\s\\]", text):
        raise BadValueError("must be an address that starts with https:// or http://")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadValueError("must have no user name, password, query or fragment")
    return origin(text) + parts.path.rstrip("/")
