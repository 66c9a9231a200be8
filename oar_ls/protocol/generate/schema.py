"""The protocol as JSON Schema: every type under `$defs`, and each method's types under `methods`."""

import json
from typing import Any

from oar_ls.protocol import VERSION
from oar_ls.protocol.generate.model import NOTICE, Protocol, Record, Shape

Schema = dict[str, Any]


def render(protocol: Protocol) -> str:
    methods = {
        method.name: {
            "description": method.doc,
            "sender": method.sender,
            "params": _reference(method.params.__name__),
            **({"result": _reference(method.result.__name__)} if method.is_request else {}),
        }
        for method in protocol.methods
    }
    types = {alias.name: _described(_shape(alias.shape), alias.doc) for alias in protocol.aliases}
    types |= {record.name: _record(record) for record in protocol.records}
    document = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": NOTICE,
        "title": f"The oar-ls protocol, version {VERSION}",
        "methods": methods,
        "$defs": types,
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _record(record: Record) -> Schema:
    properties = {
        field.name: _described(_shape(field.shape), field.doc)
        | ({} if field.default is None else {"default": field.default})
        for field in record.fields
    }
    required = [field.name for field in record.fields if not field.optional]
    return _described({"type": "object", "properties": properties, "required": required}, record.doc)


def _shape(shape: Shape) -> Schema:
    parts = [_shape(part) for part in shape.parts]
    match shape.kind:
        case "primitive":
            return {} if shape.name == "any" else {"type": shape.name}
        case "named":
            return _reference(shape.name)
        case "constant":
            return {"const": shape.name}
        case "array":
            return {"type": "array", "items": parts[0]}
        case "map":
            return {"type": "object", "additionalProperties": parts[0]}
        case "union" if all("const" in part for part in parts):
            return {"enum": [part["const"] for part in parts]}
        case "union":
            return {"anyOf": parts}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _described(schema: Schema, doc: str) -> Schema:
    return {"description": doc, **schema} if doc else schema
