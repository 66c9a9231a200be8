"""The protocol as annotations for the Lua language server."""

from oar_ls.protocol.generate.model import NOTICE, Notation, Protocol

_NOTATION = Notation({}, "oar.{}".format, array="{}[]", map="table<string, {}>", either="|")


def render(protocol: Protocol) -> str:
    lines = ["---@meta", f"-- {NOTICE}"]
    for alias in protocol.aliases:
        lines += ["", *_doc(alias.doc), f"---@alias oar.{alias.name} {_NOTATION.spell(alias.shape)}"]
    for record in protocol.records:
        lines += ["", *_doc(record.doc), f"---@class oar.{record.name}"]
        for field in record.fields:
            lines += _doc(field.doc)
            lines.append(f"---@field {field.name}{'?' * field.optional} {_NOTATION.spell(field.shape)}")
    lines += ["", "---@alias oar.Method"]
    lines += [f'---| "{method.name}" # {method.doc}' for method in protocol.methods]
    return "\n".join(lines) + "\n"


def _doc(text: str) -> list[str]:
    return [f"--- {text}"] if text else []
