"""Windows batch launchers, whose arguments `cmd.exe` would read as commands."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

Argv = Sequence[str | os.PathLike[str]]

_TARGET = re.compile(r'"%~?dp0%?\\?([^"%]+)"\s+%\*')


def real_command(argv: Argv) -> list[str]:
    """`argv`, with a launcher that npm wrote replaced by the program that it starts."""
    program, *arguments = (os.fspath(word) for word in argv)
    if _is_batch(program) and (match := _TARGET.search(Path(program).read_text(errors="replace"))):
        folder = Path(program).parent
        target = folder.joinpath(*match[1].split("\\"))
        if target.suffix.lower() == ".exe":
            return [str(target), *arguments]
        if node := shutil.which("node.exe", path=folder) or shutil.which("node"):
            return [node, str(target), *arguments]
    return [program, *arguments]


def command_line(argv: Argv) -> list[str] | str:
    """What to start: a list, or a quoted line for the shell when only a batch file will do."""
    words = real_command(argv)
    if not _is_batch(words[0]):
        return words
    if any(re.search(r'["%\r\n]', word) for word in words):
        raise OSError(f"{words[0]} is a batch file, which cannot take quotes, percent signs or line breaks")
    return " ".join(f'"{word}"' for word in words)


def _is_batch(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))
