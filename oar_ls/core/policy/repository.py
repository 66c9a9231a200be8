"""The git commands that only read, provided that the repository makes them run nothing and they print no secret."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from oar_ls.core.git import GitError, fields, git, own_settings
from oar_ls.core.policy.options import Arguments, split
from oar_ls.core.policy.places import Folder
from oar_ls.core.policy.shell import NotUnderstood

_SUMMARIES = ("--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "-s", "--no-patch")
_PATCHES = ("-p", "--patch", "-U", "--unified")
_DIFF = "--stat? --shortstat --numstat --name-only --name-status -s --no-patch -p --patch -U? --unified? -w "
_DIFF += "--no-color --color? --no-ext-diff -M? --diff-filter="
_LOG = f"{_DIFF} -# -n= --max-count= --oneline --graph --decorate? --all --pretty? --format? --date= "
_LOG += "--abbrev-commit --author= --since= --until= --grep= --no-merges --first-parent --reverse "
_LOG += "--after= --before= --merges --skip= --follow -S= -G= -i"
_OPTIONS = {
    "blame": "-L= -w -s -e",
    "branch": "-a -r -v --all --remotes --list --show-current --no-color",
    "diff": f"{_DIFF} --cached --staged",
    "log": _LOG,
    "ls-files": "-c -m -o -d --cached --modified --others --deleted --exclude-standard",
    "merge-base": "--is-ancestor",
    "rev-list": "-# -n= --max-count= --count --all --left-right",
    "rev-parse": "--abbrev-ref --short? --verify --show-toplevel --is-inside-work-tree",
    "show": _LOG,
    "stash": "",
    "status": "-s -b -u? --short --branch --porcelain? --untracked-files? --ignored",
    "tag": "-l --list --sort=",
}
SUBCOMMANDS = frozenset(_OPTIONS)

_RUNS_A_PROGRAM = re.compile(
    r"core\.(fsmonitor|pager|alternaterefscommand)|(pager|filter|hook)\..*|gpg\.(.*\.)?program|blame\..*file"
    r"|diff\.(external|.*\.command|.*\.textconv)|extensions\.partialclone|remote\..*\.promisor"
)


@frozen
class GitReading:
    subcommand: str
    arguments: Arguments
    words: Sequence[str]

    def concern(self, folder: Folder) -> str | None:
        for operand in self.arguments.operands:
            for path in {operand, operand.rpartition(":")[2]}:  # HEAD:path
                if concern := folder.reading(path):
                    return concern
        try:
            top = Path(os.fsdecode(git(folder.cwd, "rev-parse", "--show-toplevel")).removesuffix("\n"))
            if setting := _configured_program(top):
                return f"Git would run a program that this repository names ({setting})"
            return next(
                filter(None, (folder.reading(str(top / name)) for name in self._printed(folder))), None
            )
        except GitError:
            return "What git would print could not be checked"

    def _printed(self, folder: Folder) -> list[str]:
        """The files whose content it prints, from the top of the repository."""
        by_default = self.subcommand in ("diff", "show") and not self.arguments.has(*_SUMMARIES)
        if not (by_default or self.arguments.has(*_PATCHES)):
            return []
        operands = self.arguments.operands
        if self.subcommand != "log":
            named = [operand for operand in operands if ":" in operand]
            objects = "".join(f"{operand}\n" for operand in operands if operand not in named)
            kinds = git(folder.cwd, "cat-file", "--batch-check=%(objecttype)", stdin=objects.encode())
            if b"blob" in kinds.splitlines():
                raise GitError("a file that is named by its hash could be any")
            if self.subcommand == "show" and named == operands != []:
                return [name.rpartition(":")[2] for name in named]
        shaping = (*_SUMMARIES, *_PATCHES, "--pretty", "--format", "--oneline", "--graph", "--color", "-M")
        words = [word for word in self.words if not word.startswith(shaping)]
        listing = ["--name-only", "-z", "--no-renames", "--no-relative"]
        listing += ["--format="] if self.subcommand != "diff" else []
        settings = {"diff.autoRefreshIndex": "false", "log.showSignature": "false"}
        return fields(git(folder.cwd, self.subcommand, *listing, *words, settings=settings, timeout=5))


def git_reading(words: Sequence[str]) -> GitReading:
    """Raises `NotUnderstood` unless the command does nothing but read."""
    subcommand, *rest = (words[1:] if words and words[0] == "--no-pager" else words) or [""]
    if subcommand not in _OPTIONS:
        raise NotUnderstood
    arguments = split(rest, _OPTIONS[subcommand])
    creates = subcommand in ("branch", "tag") and arguments.operands and not arguments.has("-l", "--list")
    if creates or (subcommand == "stash" and rest != ["list"]):
        raise NotUnderstood
    return GitReading(subcommand, arguments, rest)


def _configured_program(top: Path) -> str | None:
    """What would make a reading command run a program, in this repository or a submodule."""
    settings = own_settings(top)
    if key := next((key for key in settings if _RUNS_A_PROGRAM.fullmatch(key.lower())), None):
        return key
    hooks = [Path(os.fsdecode(git(top, "rev-parse", "--git-common-dir")).removesuffix("\n")) / "hooks"]
    if "core.hookspath" in settings:
        paths = fields(git(top, "config", "-z", "--type=path", "--get-all", "core.hooksPath"))
        hooks += map(Path, paths)
    if any((top / folder / "post-index-change").exists() for folder in hooks):
        return "the post-index-change hook"
    for name in re.findall(rb"(?:^|\0)160000 [^\t]*\t([^\0]*)", git(top, "ls-files", "--stage", "-z")):
        submodule = top / os.fsdecode(name)
        is_checked_out = not submodule.is_symlink() and (submodule / ".git").exists()
        if is_checked_out and (key := _configured_program(submodule)):
            return key
    return None
