"""What Always allow remembers. A rule applies to a call that would have made the very same rule."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from oar_ls.core.policy import readers, repository
from oar_ls.core.policy.places import Folder

_EXACT_ONLY = re.compile(
    # Interpreters
    r"(ba|da|z|k|c|tc|fi|a)?sh|(python|pypy|ruby|perl|php|lua|luajit|node|nodejs|tclsh)[\d.]*|py|deno|bun|tsx"
    r"|ts-node|java|rscript|r|julia|osascript|pwsh|powershell|cmd|[gmn]?awk|sqlite3|psql|mysql|n?vim?|emacs|gdb"
    # Wrappers
    r"|env|sudo|doas|su|xargs|parallel|time|timeout|nice|ionice|nohup|setsid|stdbuf|watch|flock|strace|chroot"
    r"|exec|eval|source|\.|command|builtin|busybox|script|npx|pnpx|bunx|uvx|ssh|tmux|screen|xvfb-run|wsl|fd"
    # What changes the shell for later commands
    r"|cd|pushd|popd|alias|set|shopt|trap|hash|enable|read|printf|printenv"
    # What deletes, or copies whole folders, or sends files
    r"|rm|dd|ln|cp|mv|chmod|chown|kill|pkill|killall|tar|zip|rsync|scp|curl|wget|nc|ag|ack|[ef]grep"
)
_RUNNING_SUBCOMMANDS = {"exec", "x", "dlx", "eval", "shell", "config", "submodule", "bisect", "grep", "api"}
_RUNNING_SUBCOMMANDS |= {"cat-file", "archive", "difftool", "filter-branch", "tool", "compose"}
_RUNNING_OPTION = re.compile(
    r"--?[\w-]*(exec|eval|command|shell|upload-pack|receive-pack|config)[\w-]*(=.*)?", re.S
)
_EXACT_GIT = {*repository.SUBCOMMANDS, "checkout", "clean", "rebase", "reset", "restore", "rm"}
_FORCING_GIT = re.compile(r"--(force.*|delete|mirror|prune|discard-changes|no-verify)|-\w*[CdDf]\w*|[+:]\S+")
_GROUPS = {
    "cache",
    "container",
    "env",
    "image",
    "mod",
    "network",
    "pip",
    "reflog",
    "remote",
    "state",
    "system",
}
_GROUPS |= {"volume", "workspace", "worktree"}
"""Subcommands whose next word tells listing from deleting."""
_SCRIPT_RUNNERS = {"npm", "pnpm", "yarn"}
_GROUPED = {"gh", "aws", "az", "gcloud"}
_NEED_A_SUBCOMMAND = {"git", "cargo", "go", "docker", "podman", "kubectl", "uv", "pip", "poetry"}
_NEED_A_SUBCOMMAND |= _SCRIPT_RUNNERS | _GROUPED
_HAVE_NO_SUBCOMMAND = {"mkdir", "touch", "rmdir", "pytest"}


class Rule(NamedTuple):
    pattern: str
    label: str


READ_ONLY = Rule(json.dumps(["read-only"]), "Evidently read-only commands")


def exact(line: str, folder: Folder) -> Rule:
    where = folder.show(folder.cwd)
    label = f"Exactly: {line}" if where == "." else f"Exactly, in {where}: {line}"
    return Rule(json.dumps(["exact", where, line]), label)


def prefix(words: Sequence[str], folder: Folder) -> Rule | None:
    """None for a command that is too open-ended, or that names a path which a prefix must not unlock."""
    head = _head(words)
    if not head or not folder.cwd.is_relative_to(folder.root):
        return None
    for word in words[1:]:
        # A path may also follow `--option=`, `-o`, `@` or `revision:`.
        paths = {word, *re.split(r"[=:@,]", word), word[2:] if word.startswith("-") else word}
        if _RUNNING_OPTION.fullmatch(word) or any(folder.editing(path) for path in paths if len(path) < 1024):
            return None
    shown = " ".join(head)
    if "/" in head[0]:
        head[0] = str(folder.cwd / head[0])
    return Rule(json.dumps(["prefix", *head]), f"Commands that start with: {shown}")


def _head(words: Sequence[str]) -> list[str] | None:
    """The program and its subcommand."""
    program = words[0].rpartition("/")[2].lower().removesuffix(".exe")
    if _EXACT_ONLY.fullmatch(program) or program in readers.PROGRAMS:
        return None
    names = [word if re.fullmatch(r"[a-z][\w:-]{0,60}", word) else "" for word in (*words[1:3], "", "")]
    first, second = names[:2]
    if first in _RUNNING_SUBCOMMANDS:
        return None
    if program == "git" and (first in _EXACT_GIT or any(map(_FORCING_GIT.fullmatch, words))):
        return None
    is_group = program in _GROUPED or (first in _GROUPS and program not in _HAVE_NO_SUBCOMMAND)
    if is_group or (first == "run" and program in _SCRIPT_RUNNERS):
        return [words[0], first, second] if first and second else None
    if program in _NEED_A_SUBCOMMAND or first == "run":
        return [words[0], first] if first not in ("", "run") else None
    if first and program not in _HAVE_NO_SUBCOMMAND:
        return [words[0], first]
    return [words[0]]


def search(secret: str) -> Rule:
    return Rule(json.dumps(["search", secret]), f"Searches that take in {secret}")


def host(url: str) -> Rule | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    # Parsers disagree about the host of an address with a user name or a backslash.
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII):
        return None
    return Rule(json.dumps(["host", parts.netloc.lower()]), f"Requests to {parts.netloc.lower()}")


def tool(name: str) -> Rule:
    return Rule(json.dumps(["tool", name]), f"The tool {name}")
