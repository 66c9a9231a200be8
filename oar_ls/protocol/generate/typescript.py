"""The protocol as TypeScript types."""

from collections.abc import Iterator

from oar_ls.protocol import VERSION
from oar_ls.protocol.errors import REQUEST_FAILED
from oar_ls.protocol.generate.model import NOTICE, Notation, Protocol, Record

_NOTATION = Notation({"integer": "number", "any": "unknown"}, str, array="{}[]", map="Record<string, {}>")
_MAPS = [
    ("ClientRequests", "client", True),
    ("ClientNotifications", "client", False),
    ("ServerRequests", "server", True),
    ("ServerNotifications", "server", False),
]


def render(protocol: Protocol) -> str:
    lines = [f"// {NOTICE}", "", f"export const PROTOCOL_VERSION = {VERSION};", ""]
    lines += [*_doc("The code of an error whose `data` is an `ErrorData`.")]
    lines += [f"export const REQUEST_FAILED = {REQUEST_FAILED};"]
    for name, sender, is_request in _MAPS:
        lines += ["", f"export interface {name} {{"]
        for method in protocol.methods:
            if (method.sender, method.is_request) == (sender, is_request):
                params, result = method.params.__name__, method.result.__name__
                shape = f"{{ params: {params}; result: {result} }}" if is_request else params
                lines += [*_doc(method.doc, "  "), f'  "{method.name}": {shape};']
        lines.append("}")
    for alias in protocol.aliases:
        lines += ["", *_doc(alias.doc), f"export type {alias.name} = {_NOTATION.spell(alias.shape)};"]
    for record in protocol.records:
        lines += ["", *_doc(record.doc), *_record(record)]
    return "\n".join(lines) + "\n"


def _record(record: Record) -> Iterator[str]:
    if not record.fields:
        yield f"export type {record.name} = Record<string, never>;"
        return
    yield f"export interface {record.name} {{"
    for field in record.fields:
        yield from _doc(field.doc, "  ")
        yield f"  {field.name}{'?' * field.optional}: {_NOTATION.spell(field.shape)};"
    yield "}"


def _doc(text: str, indent: str = "") -> Iterator[str]:
    if text:
        escaped = text.replace("*/", "*\\/")
        yield f"{indent}/** {escaped} */"
