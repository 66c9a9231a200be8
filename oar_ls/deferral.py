"""Builds a generated module's classes when they are first used.

lsprotocol and the Copilot SDK define thousands, which is most of the time that they take to import. We use a few.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

_building = threading.RLock()


@contextmanager
def deferred(
    library: ModuleType, decorator: str, *, package: str, fields: str, build: Callable[[type], object]
) -> Iterator[None]:
    """While the block runs, `library.decorator` leaves the plain classes of `package` for `build` to finish.

    `build` must change the class in place, and set its attribute `fields`.
    """
    original = getattr(library, decorator)

    def decorate(cls: type | None = None, /, **options: object) -> Any:
        if cls and not options and cls.__module__.startswith(package) and cls.__bases__ == (object,):
            return _Unbuilt(cls, fields, build).cls
        return original(cls, **options)

    setattr(library, decorator, decorate)
    try:
        yield
    finally:
        setattr(library, decorator, original)


class _Unbuilt:
    """Stands in for a class's fields. Reading them, or making an instance, builds the class."""

    def __init__(self, cls: Any, fields: str, build: Callable[[type], object]) -> None:
        self.cls = cls
        self._fields = fields
        self._build = build
        self._is_built = False
        setattr(cls, fields, self)
        cls.__new__ = staticmethod(self._new)

    def __get__(self, instance: object, owner: type) -> object:
        self._finish()
        return vars(self.cls)[self._fields]

    def _new(self, cls: type, /, *_: object, **__: object) -> object:
        self._finish()
        return object.__new__(cls)

    def _finish(self) -> None:
        with _building:
            if not self._is_built:
                self._is_built = True
                self._build(self.cls)
