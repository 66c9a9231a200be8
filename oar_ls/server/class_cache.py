"""Bytecode for the methods that attrs writes. Without it, every start compiles those of all our classes."""

import marshal
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from types import CodeType

import attr._make

Compiled = dict[tuple[str, str], CodeType]
_SALT = re.compile(r"hash\(\(\s*-?\d+,")
"""attrs mixes a number into each `__hash__`. It differs in every process, and any will do."""


@contextmanager
def cached_classes(path: Path | None = None) -> Iterator[None]:
    """The cache lies with our own bytecode and is keyed by the whole source, so it cannot go stale."""
    path = path or Path(cache_from_source(__file__, optimization=f"attrs{MAGIC_NUMBER.hex()}"))
    known: Compiled = {}
    with suppress(OSError, EOFError, ValueError, TypeError):
        known = dict(marshal.loads(path.read_bytes()))
    used: Compiled = {}

    def cached_compile(source: str, filename: str, mode: str) -> CodeType:
        key = _SALT.sub("hash((", source), filename
        used[key] = known.get(key) or compile(source, filename, mode)
        return used[key]

    vars(attr._make)["compile"] = cached_compile
    try:
        yield
    finally:
        del vars(attr._make)["compile"]
    if used.keys() - known.keys() and not sys.dont_write_bytecode:
        with suppress(OSError):
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(marshal.dumps(used))
            draft.replace(path)
