"""Loads lsprotocol without building its 550 classes, and makes its converter likewise."""

import functools

import attrs
import cattrs

from oar_ls.deferral import deferred


def _build(cls: type) -> None:
    attrs.resolve_types(attrs.define(cls, slots=False), types.ALL_TYPES_MAP, {})


with deferred(attrs, "define", package="lsprotocol.", fields="__attrs_attrs__", build=_build):
    from lsprotocol import types


@functools.cache
def converter() -> cattrs.Converter:
    from lsprotocol import _hooks, converters

    _hooks._resolved_forward_references = True  # Each class's are resolved as it is built.
    return converters.get_converter()
