"""The settings file, as TOML. What its keys mean is the core's business."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import anyio

from oar_ls.protocol.errors import OarError
from oar_ls.store import files
from oar_ls.store.locks import Lock
from oar_ls.store.paths import Paths
from oar_ls.store.watching import watch

Key = tuple[str, ...]


class SettingsFile:
    """Every fault is an `OarError("settings")` that names the file."""

    def __init__(self, paths: Paths) -> None:
        self.path = paths.config / "settings.toml"
        self._lock = paths.locks / "settings"

    def read(self) -> dict[str, Any]:
        return self._parse(self._text())

    def fault(self, key: Key, cause: str) -> OarError:
        """For a key that is good TOML and a bad setting."""
        lines = self._text().split("\n")
        named = (number for number, line in enumerate(lines, 1) if key[-1] in line)
        line = next((number for number in named if _defines(lines[:number], key)), None)
        return self._error(cause, line)

    def write(self, changes: Mapping[Key, Any]) -> None:
        """Sets each key, or removes it for None, and keeps the rest as it was typed. Blocks."""
        with Lock(self._lock):
            text = before = self._text()
            for key, value in changes.items():
                wanted = self._parse(text)
                if _put(wanted, key, value):
                    # tomlkit can misplace a key in an unusual layout, so its work is read back.
                    edited = next((each for each in _edits(text, key, value) if _says(each, wanted)), None)
                    if edited is None:
                        raise self._error(f"`{'.'.join(key)}` cannot be set in this layout. Set it by hand")
                    text = edited
            if text != before:
                self._save(text)

    def is_blank(self) -> bool:
        return not any(files.stamp(self.path)[-1:])

    async def watch(self, changed: Callable[[], None]) -> None:
        """Until cancelled. A link's target is watched too."""
        paths = {self.path, self.path.resolve()}
        names = {path.name for path in paths}

        async def watch_folder(folder: Path) -> None:
            await watch(
                folder,
                lambda _: changed(),
                watch_filter=lambda _, name: Path(name).name in names,
                recursive=False,
            )

        async with anyio.create_task_group() as group:
            for folder in {path.parent.resolve() for path in paths if path.parent.is_dir()}:
                group.start_soon(watch_folder, folder)

    def _text(self) -> str:
        try:
            return self.path.read_text("utf-8-sig")
        except FileNotFoundError:
            if self.path.is_symlink():
                raise self._error("it links to a file that does not exist") from None
            return ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._error("this is not UTF-8 text. Save the file as UTF-8", line) from None
        except OSError as error:
            raise self._error(f"it cannot be read ({error.strerror})") from None

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            number = re.search(r"\d+", place)
            line = int(number[0]) if number else text.rstrip("\n").count("\n") + 1
            if pasted := re.search("[\u00a0\u2018\u2019\u201c\u201d]", text.split("\n")[line - 1]):
                cause = f"it has a {unicodedata.name(pasted[0]).lower()}"
            raise self._error(f"this is not valid TOML ({cause})", line) from None

    def _save(self, text: str) -> None:
        try:
            if self.path.exists() and b"\r\n" in self.path.read_bytes():
                text = text.replace("\n", "\r\n")
            files.replace(self.path, text.encode(), keep_mode=True)
        except OSError as error:
            raise self._error(f"it cannot be written ({error.strerror})") from None

    def _error(self, cause: str, line: int | None = None) -> OarError:
        return OarError("settings", f"{self.path}{f', line {line}' if line else ''}: {cause}.")


def _put(table: Any, key: Key, value: Any) -> bool:
    """Whether there was anything to do."""
    name, *rest = key
    if rest and name in table:
        return _put(table[name], tuple(rest), value)
    if value is None:
        return not rest and table.pop(name, None) is not None
    for inner in reversed(rest):
        value = {inner: value}
    table[name] = value
    return True


def _edits(text: str, key: Key, value: Any) -> Iterator[str]:
    """As a new table at the end, and failing that in place."""
    import tomlkit

    if _put(addition := dict[str, Any](), key, value):
        yield (f"{text.rstrip()}\n\n" if text.strip() else "") + tomlkit.dumps(addition)
    _put(document := tomlkit.parse(text), key, value)
    yield document.as_string()


def _says(text: str, wanted: Mapping[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False


def _defines(lines: Sequence[str], key: Key) -> bool:
    """tomllib keeps no positions, so a key's line is the end of the shortest start that holds it."""
    try:
        table = tomllib.loads("\n".join(lines))
        for name in key:
            table = table[name]
    except tomllib.TOMLDecodeError:  # The line opens a value that goes on below.
        return lines[-1].lstrip().startswith(key[-1])
    except (KeyError, TypeError):
        return False
    return True
