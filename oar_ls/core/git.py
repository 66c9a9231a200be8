"""Running git for our own needs. Everything here blocks, so call it in a thread."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

_INHERITED = ("PATH", "HOME", "USERPROFILE", "XDG_CONFIG_HOME", "SYSTEMROOT", "TMPDIR", "TEMP")
_HARMLESS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "protocol.allow": "never"}


class GitError(Exception):
    """The message is fit to show as a cause."""


class GitTimeout(GitError):
    pass


def git(
    cwd: Path,
    *arguments: str,
    stdin: bytes = b"",
    settings: Mapping[str, str] | None = None,
    variables: Mapping[str, str] | None = None,
    timeout: float = 10,
) -> bytes:
    """Runs with no `GIT_*` variable of the user's, and without hooks, a file monitor or the network."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(variables or {})}
    options = [f"{key}={value}" for key, value in {**_HARMLESS, **(settings or {})}.items()]
    command = ["git", *(word for option in options for word in ("-c", option)), *arguments]
    try:
        done = subprocess.run(
            command, cwd=cwd, env=environment, input=stdin, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise GitTimeout(f"git took more than {timeout:g} s") from None
    except OSError as error:
        raise GitError("git is not installed" if cwd.is_dir() else f"{cwd} is missing") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip() or f"git {arguments[0]} failed")
    return done.stdout


def fields(output: bytes) -> list[str]:
    """The entries of output that was asked for with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def repository_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def own_settings(folder: Path) -> list[str]:
    """The keys that the repository sets itself, as opposed to the user."""
    entries = fields(git(folder, "config", "--list", "--show-scope", "--name-only", "-z"))
    pairs = zip(entries[::2], entries[1::2], strict=True)
    return [key for scope, key in pairs if scope in ("local", "worktree")]


def unignored_files(folder: Path, stand_in: Path | None = None, *, strays: bool = False) -> list[str]:
    """The files under a folder that git does not ignore, those of nested repositories included.

    `stand_in` is an empty repository, for a folder that is in none. `strays` adds the ignored files that are not
    in an ignored directory.
    """
    variables = {"GIT_DIR": str(stand_in), "GIT_WORK_TREE": str(folder)} if stand_in else None

    def listed(*options: str) -> list[str]:
        return fields(git(folder, "ls-files", "-z", "--exclude-standard", *options, variables=variables))

    files: list[str] = []
    nested: list[str] = []
    for entry in listed("--stage"):
        (nested if entry.startswith("160000") else files).append(entry.partition("\t")[2])
    for name in listed("--others"):
        (nested if name.endswith("/") else files).append(name.rstrip("/"))
    if files and strays:
        files += [name for name in listed("--others", "--ignored", "--directory") if not name.endswith("/")]
    for name in nested:
        if name != "." and (folder / name / ".git").exists():
            files += [f"{name}/{inner}" for inner in unignored_files(folder / name, strays=strays)]
    return files
