"""The protocol as a page of the manual."""

import json
from collections.abc import Iterator

from oar_ls.protocol import VERSION
from oar_ls.protocol.generate.model import NOTICE, Notation, Protocol, Record

_INTRODUCTION = f"""# Protocol reference

<!-- {NOTICE} -->

Every method and type of protocol version {VERSION}. [The protocol](protocol.md) shows them in use, and
[protocol.schema.json](protocol.schema.json) holds the same as JSON Schema.

A field marked `?` may be absent, and none is ever `null`. Times are milliseconds since the epoch."""

_SECTIONS = [
    ("Requests to the server", "client", True),
    ("Notifications to the server", "client", False),
    ("Requests to the client", "server", True),
    ("Notifications to the client", "server", False),
]


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


_NOTATION = Notation({}, _link, array="array of {}", map="map of {}", constant="`{}`", either=" or ")


def render(protocol: Protocol) -> str:
    lines = [_INTRODUCTION]
    for title, sender, is_request in _SECTIONS:
        lines += ["", f"## {title}", ""]
        lines += _heading(["Method", "Params", *["Result"] * is_request, "Meaning"])
        for method in protocol.methods:
            if (method.sender, method.is_request) == (sender, is_request):
                types = [method.params, *[method.result] * is_request]
                lines.append(_row([f"`{method.name}`", *(_link(cls.__name__) for cls in types), method.doc]))
    lines += ["", "## Types"]
    bodies = {record.name: [record.doc, "\n".join(_fields(record))] for record in protocol.records}
    bodies |= {alias.name: [f"{_NOTATION.spell(alias.shape)}.", alias.doc] for alias in protocol.aliases}
    for name in sorted(bodies):
        lines += ["", "\n\n".join([f"### {name}", *filter(None, bodies[name])])]
    return "\n".join(lines) + "\n"


def _fields(record: Record) -> Iterator[str]:
    if record.fields:
        yield from _heading(["Field", "Type", "Meaning"])
    for field in record.fields:
        default = "" if field.default is None else f" Default: `{json.dumps(field.default)}`."
        name = f"`{field.name}`{'?' * field.optional}"
        yield _row([name, _NOTATION.spell(field.shape), (field.doc + default).strip()])


def _heading(cells: list[str]) -> list[str]:
    return [_row(cells), "|---" * len(cells) + "|"]


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
