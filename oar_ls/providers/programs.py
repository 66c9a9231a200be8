"""Finding a vendor's CLI, and asking it about itself."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from oar_ls.providers.process import environment, output_of
from oar_ls.providers.row import Command, Program

if sys.platform == "win32":
    _ENDINGS: Sequence[str] = (".exe", ".cmd", "")
    _USUAL: Sequence[str] = (
        "~/.local/bin",
        "~/AppData/Roaming/npm",
        "~/AppData/Local/Microsoft/WinGet/Links",
        "~/scoop/shims",
        "C:/Program Files/nodejs",
    )
else:
    _ENDINGS = ("",)
    _USUAL = (
        "~/.local/bin",
        "~/bin",
        "~/.npm-global/bin",
        "~/.bun/bin",
        "~/.volta/bin",
        "~/.local/share/pnpm",
        "~/.local/share/mise/shims",
        "~/.asdf/shims",
        "~/.local/share/fnm/aliases/default/bin",
        "~/.nix-profile/bin",
        "/opt/homebrew/bin",
        "/home/linuxbrew/.linuxbrew/bin",
        "/usr/local/bin",
    )
_NVM = "~/.nvm/versions/node"
_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?(?:-[\w.]*\w)?")


def expand(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (the method raises for an unknown `~name`)


def _on_path() -> list[Path]:
    """Without relative entries, which would run a project's own file as the vendor's program."""
    return [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]


def _usual() -> list[Path]:
    nodes = expand(_NVM).glob("v*/bin")
    newest = sorted(nodes, key=lambda folder: [*map(int, re.findall(r"\d+", folder.parent.name))])[-1:]
    return [*map(expand, _USUAL), *newest]


def widen_path() -> None:
    """An editor started from an icon has a bare PATH, on which a launcher would not even find `node`."""
    present = _on_path()
    if added := [str(folder) for folder in _usual() if folder not in present and folder.is_dir()]:
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), *added])


def _folders(places: Iterable[str]) -> list[Path]:
    return list(dict.fromkeys([*_on_path(), *map(expand, places), *_usual()]))


def find(name: str, places: Iterable[str] = ()) -> Path | None:
    """The program at a full path, or of a bare name on the PATH or in the usual places."""
    path = expand(name)
    bases = [path] if path.is_absolute() else [folder / path for folder in _folders(places)]
    for base in bases:
        for ending in _ENDINGS:
            if os.access(candidate := Path(f"{base}{ending}"), os.X_OK) and candidate.is_file():
                return candidate
    return None


def not_found(program: Program, named: str | None = None) -> str:
    """Says where we looked."""
    name = named or program.executable
    if expand(name).is_absolute():
        return f"{program.name} was not found: {name} is not a program."
    places = ", ".join(dict.fromkeys([*program.places, *_USUAL, _NVM]))
    return f"{program.name} was not found. Looked for `{name}` on the PATH and in {places}."


async def version(program: Program, path: Path) -> str | None:
    match = _VERSION.search(await output_of([path, "--version"], environment(*program.variables)))
    return match[0] if match else None


async def is_offered(program: Program, path: Path, command: Command) -> bool:
    if command.offered_if is None:
        return True
    arguments, pattern = command.offered_if
    return bool(re.search(pattern, await output_of([path, *arguments], environment(*program.variables))))


def job_variables(program: Program) -> list[str]:
    return [*program.variables, "npm_config_*", "NPM_CONFIG_*"]


async def folder_written(program: Program, command: Command, runner: Path) -> str:
    """The folder that an install changes. `runner` is what its first word was found to be."""
    if (named := expand(command.writes)).is_absolute():
        return str(named)
    if command.argv[0] == program.executable:
        return str(runner.resolve().parent)
    if command.argv[0] == "npm":
        prefix = await output_of([runner, "prefix", "-g"], environment(*job_variables(program)))
        return prefix.strip() or command.writes
    return command.writes
