"""Reads the protocol's types and their docstrings into a form that any language can be written from."""

import ast
import importlib
import inspect
import itertools
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs
from attrs import frozen

import oar_ls.protocol
from oar_ls.protocol.convert import camel
from oar_ls.protocol.editor import ChatIntent, InitializationOptions
from oar_ls.protocol.errors import ErrorData
from oar_ls.protocol.methods import METHODS, Method

NOTICE = "Generated from oar_ls/protocol by `python -m oar_ls.protocol.generate`. Do not edit."


@frozen
class Shape:
    kind: Literal["primitive", "named", "constant", "array", "map", "union"]
    name: str = ""
    """A JSON Schema type or `any`, the name of a record or an alias, or the constant."""
    parts: tuple["Shape", ...] = ()


@frozen
class Field:
    name: str
    shape: Shape
    optional: bool
    doc: str
    default: object = None
    """What the server takes an omitted field for."""


@frozen
class Record:
    name: str
    doc: str
    fields: list[Field]


@frozen
class Alias:
    name: str
    doc: str
    shape: Shape


@frozen
class Protocol:
    methods: list[Method[Any, Any]]
    records: list[Record]
    aliases: list[Alias]


@frozen
class Notation:
    """How one language spells a shape. Each string is a template with one `{}`."""

    primitives: Mapping[str, str]
    named: Callable[[str], str]
    array: str
    map: str
    constant: str = '"{}"'
    either: str = " | "

    def spell(self, shape: Shape) -> str:
        parts = [self.spell(part) for part in shape.parts]
        match shape.kind:
            case "primitive":
                return self.primitives.get(shape.name, shape.name)
            case "named":
                return self.named(shape.name)
            case "constant":
                return self.constant.format(shape.name)
            case "array":
                return self.array.format(f"({parts[0]})" if shape.parts[0].kind == "union" else parts[0])
            case "map":
                return self.map.format(parts[0])
            case "union":
                return self.either.join(parts)


_PRIMITIVES = {str: "string", bool: "boolean", int: "integer", float: "number", Any: "any"}


def read_protocol() -> Protocol:
    methods = list(METHODS.values())
    from_client: list[type] = [InitializationOptions]
    from_server: list[type] = [ErrorData, ChatIntent]
    for method in methods:
        asks, answers = (
            (from_client, from_server) if method.sender == "client" else (from_server, from_client)
        )
        asks.append(method.params)
        answers.append(method.result)

    reader = _Reader()
    sent_by_client = _classes(from_client)
    classes = sorted(sent_by_client | _classes(from_server), key=lambda cls: cls.__name__)
    if len({cls.__name__ for cls in classes}) < len(classes):
        raise ValueError("Two of the protocol's types have the same name.")
    records = [reader.record(cls, may_omit_defaults=cls in sent_by_client) for cls in classes]
    return Protocol(methods, records, [reader.aliases[name] for name in sorted(reader.aliases)])


def _classes(kinds: Iterable[Any]) -> set[type]:
    """Every attrs class that these types lead to."""
    found: set[type] = set()
    for kind in kinds:
        if isinstance(kind, type) and attrs.has(kind):
            found |= {kind} | _classes(field.type for field in attrs.fields(kind))
        else:
            found |= _classes(get_args(kind))
    return found


def _assignments(body: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each name assigned in a module or a class, with the docstring that follows it."""
    for statement, following in itertools.zip_longest(body, body[1:]):
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                match following:
                    case ast.Expr(value=ast.Constant(value=str(doc))):
                        yield name, _one_line(doc)
                    case _:
                        yield name, ""


def _one_line(doc: str | None) -> str:
    return " ".join((doc or "").split())


class _Reader:
    def __init__(self) -> None:
        self.aliases: dict[str, Alias] = {}
        self._declared: dict[frozenset[Any], tuple[str, str]] = {}
        self._field_docs: dict[str, dict[str, str]] = {}
        for found in pkgutil.iter_modules(oar_ls.protocol.__path__, "oar_ls.protocol."):
            module = importlib.import_module(found.name)
            body = ast.parse(inspect.getsource(module)).body
            for name, doc in _assignments(body):
                value = getattr(module, name)
                if get_origin(value) in (Literal, UnionType):
                    self._declared[frozenset(get_args(value))] = (name, doc)
            for node in body:
                if isinstance(node, ast.ClassDef):
                    self._field_docs[node.name] = dict(_assignments(node.body))

    def record(self, cls: type, *, may_omit_defaults: bool) -> Record:
        docs: dict[str, str] = {}
        for base in reversed(cls.__mro__):
            docs |= self._field_docs.get(base.__name__, {})
        fields = []
        for field in attrs.fields(cls):
            omissible = may_omit_defaults and field.default is not attrs.NOTHING
            plain = omissible and isinstance(field.default, str | int | float)
            fields.append(
                Field(
                    camel(field.name),
                    self._shape(field.type),
                    optional=omissible or field.default is None,
                    doc=docs[field.name],
                    default=field.default if plain else None,
                )
            )
        return Record(cls.__name__, _one_line(cls.__doc__), fields)

    def _shape(self, kind: Any) -> Shape:
        origin = get_origin(kind)
        members = [member for member in get_args(kind) if member is not NoneType]
        if origin is None:
            return (
                Shape("primitive", _PRIMITIVES[kind])
                if kind in _PRIMITIVES
                else Shape("named", kind.__name__)
            )
        if origin in (list, dict):
            return Shape("array" if origin is list else "map", parts=(self._shape(members[-1]),))
        if origin is Literal:
            parts = tuple(Shape("constant", member) for member in members)
        elif origin in (Union, UnionType):
            parts = tuple(self._shape(member) for member in members)
        else:
            raise TypeError(f"The protocol has no form for {kind}.")
        shape = parts[0] if len(parts) == 1 else Shape("union", parts=parts)
        if declared := self._declared.get(frozenset(members)):
            name, doc = declared
            self.aliases[name] = Alias(name, doc, shape)
            return Shape("named", name)
        return shape
