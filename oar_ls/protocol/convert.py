"""Our types to JSON and back: camelCase, absent for None, and no value coerced into another type."""

import json
import math
from collections.abc import Callable
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
import cattrs.cols
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from oar_ls.protocol.errors import OarError

T = TypeVar("T")


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _expect(value: Any, kinds: tuple[type, ...], name: str) -> Any:
    if type(value) not in kinds:
        raise TypeError(f"expected {name}")
    return value


def _number(value: Any, _: Any) -> float:
    if not math.isfinite(_expect(value, (int, float), "a number")):
        raise TypeError("expected a finite number")
    return float(value)


def _integer(value: Any, _: Any) -> int:
    if abs(_expect(value, (int,), "an integer")) > 2**53:
        raise TypeError("expected a smaller integer")
    return int(value)


def _literal(value: Any, kind: Any) -> Any:
    if value not in get_args(kind):
        raise TypeError(f"expected one of {', '.join(get_args(kind))}")
    return value


def _guarded(hook: Callable[[Any, Any], Any], kind: type, name: str) -> Callable[[Any, Any], Any]:
    # Lua cannot tell an empty object from an empty array.
    return lambda value, cls: hook(_expect(kind() if value in ([], {}) else value, (kind,), name), cls)


def _of_origin(origin: object) -> Callable[[object], bool]:
    return lambda cls: get_origin(cls) is origin


def _make_converter() -> cattrs.Converter:
    converter = cattrs.Converter()

    def renames(cls: type) -> dict[str, Any]:
        return {
            field.name: override(rename=camel(field.name), omit_if_default=field.default is None)
            for field in attrs.fields(cls)
        }

    converter.register_unstructure_hook_factory(
        attrs.has, lambda cls: make_dict_unstructure_fn(cls, converter, **renames(cls))
    )
    converter.register_structure_hook_factory(
        attrs.has,
        lambda cls: _guarded(make_dict_structure_fn(cls, converter, **renames(cls)), dict, "an object"),
    )
    converter.register_structure_hook_factory(
        _of_origin(list),
        lambda cls: _guarded(cattrs.cols.list_structure_factory(cls, converter), list, "an array"),
    )
    converter.register_structure_hook_factory(
        _of_origin(dict),
        lambda cls: _guarded(cattrs.cols.mapping_structure_factory(cls, converter), dict, "an object"),
    )
    converter.register_structure_hook_func(_of_origin(Literal), _literal)
    converter.register_structure_hook(str, lambda value, _: _expect(value, (str,), "a string"))
    converter.register_structure_hook(bool, lambda value, _: _expect(value, (bool,), "true or false"))
    converter.register_structure_hook(int, _integer)
    converter.register_structure_hook(float, _number)
    converter.register_structure_hook(
        str | list[str],
        lambda value, _: value if type(value) is str else converter.structure(value, list[str]),
    )
    return converter


_converter = _make_converter()


def _describe(error: BaseException, _: type | None) -> str:
    return "required" if isinstance(error, KeyError) else str(error)


def structure(data: Any, cls: type[T]) -> T:
    """Raises `OarError("invalid")`, naming each field that is wrong."""
    try:
        return _converter.structure(data, cls)
    except (cattrs.BaseValidationError, TypeError) as error:
        faults = (fault.rpartition(" @ ") for fault in cattrs.transform_error(error, "", _describe))
        causes = (f"{camel(path.lstrip('.')) or 'params'}: {cause}" for cause, _, path in faults)
        raise OarError("invalid", "; ".join(causes)) from None


def unstructure(value: object) -> Any:
    return _converter.unstructure(value)


def dumps(value: object) -> str:
    return json.dumps(unstructure(value), separators=(",", ":"))


def loads(text: str, cls: type[T]) -> T:
    return structure(json.loads(text), cls)
