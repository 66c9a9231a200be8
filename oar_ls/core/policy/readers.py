"""The short list of commands that only read, and what each of them reads."""

import re
from collections.abc import Sequence

from attrs import frozen

from oar_ls.core.policy.options import split
from oar_ls.core.policy.places import Search
from oar_ls.core.policy.shell import NotUnderstood


@frozen
class Reading:
    paths: Sequence[str] = ()
    search: Search | None = None


_SEARCH = "-i -n -v -w -x -c -l -o -q -s -F -P -H -a -e= -m= -A= -B= -C= --color? --count --ignore-case "
_SEARCH += "--line-number --files-with-matches --fixed-strings --word-regexp --invert-match --max-count= "
_SEARCH += "--context= --after-context= --before-context= --only-matching --with-filename --regexp="
_ENDS = "-# -n= -c= -q -v --lines= --bytes="
_OF_FILES = {
    "cat": "-n -b -s -A -E -T -v -e -t",
    "cmp": "-s -l",
    "cut": "-d= -f= -c= -b= -s",
    "diff": "-u -q -w -b -B -i -s -U= --brief",
    "du": "-a -c -h -k -m -s -d= --max-depth=",
    "file": "-b -i --mime --mime-type",
    "head": _ENDS,
    "ls": "-1 -a -A -d -F -G -h -i -l -n -p -r -R -s -S -t --all --color? --group-directories-first",
    "md5sum": "",
    "nl": "-b= -w=",
    "realpath": "",
    "sha256sum": "",
    "sort": "-b -f -g -h -n -r -u -V -k= -t=",
    "stat": "-c= --format=",
    "tail": _ENDS,
    "tree": "-a -d -f -F -L= -I= --dirsfirst --gitignore",
    "uniq": "-c -d -i -u",
    "wc": "-c -l -m -w -L",
}
_OF_WORDS = {"basename": "", "dirname": "", "pwd": "-L -P", "tr": "-c -d -s", "true": "", "which": "-a"}
_OF_WORDS |= {"uname": "-a -m -r -s", "whoami": ""}
_FIND_ALONE = {"-print", "-print0", "-empty", "-prune", "-not", "-o", "-or", "-a", "-and", "!", "(", ")"}
_FIND_VALUED = {"-name", "-iname", "-path", "-ipath", "-type", "-maxdepth", "-mindepth", "-size", "-mtime"}
_FIND_VALUED |= {"-mmin", "-regex", "-iregex"}
_SED_PLACE = r"(\d+|\$|/[^/\\\[\n]+/)"
_SED_PRINT = rf"{_SED_PLACE}(,({_SED_PLACE}|\+\d+))?p"

PROGRAMS = frozenset({*_OF_FILES, *_OF_WORDS, "echo", "find", "grep", "rg", "sed", "test"})


def reading(program: str, words: Sequence[str]) -> Reading:
    """Raises `NotUnderstood` unless the command does nothing but read."""
    if program in _OF_FILES:
        operands = split(words, _OF_FILES[program]).operands
        if program == "uniq" and len(operands) > 1:  # The second is written.
            raise NotUnderstood
        return Reading(operands or ["."], Search(ignored=True, hidden=True) if program == "diff" else None)
    if program in _OF_WORDS:
        split(words, _OF_WORDS[program])
        return Reading()
    match program:
        case "echo":
            return Reading()
        case "test" if len(words) == 2 and words[0] in ("-d", "-e", "-f", "-s"):
            return Reading(words[1:])
        case "find":
            return _find(words)
        case "grep" | "rg":
            return _search(program, words)
        case "sed" if (
            len(words) > 1 and words[0] == "-n" and re.fullmatch(f"{_SED_PRINT}(; ?{_SED_PRINT})*", words[1])
        ):
            return Reading(split(words[2:], "").operands)
    raise NotUnderstood


def _find(words: Sequence[str]) -> Reading:
    rest = list(words)
    paths = []
    while rest and not rest[0].startswith(("-", "!", "(")):
        paths.append(rest.pop(0))
    while rest:
        word = rest.pop(0)
        if word in _FIND_VALUED and rest:
            rest.pop(0)
        elif word not in _FIND_ALONE:
            raise NotUnderstood
    return Reading(paths or ["."])


def _search(program: str, words: Sequence[str]) -> Reading:
    if program == "grep":
        found = split(words, f"{_SEARCH} -# -E -h -I -L -r --recursive --include= --exclude= --exclude-dir=")
        only = (
            () if found.has("--exclude") else found.values("--include")
        )  # Together they take in the rest too.
        search = Search(ignored=True, hidden=True, only=only, skipped=found.values("--exclude-dir"))
        if not found.has("-r", "--recursive"):
            return Reading(found.operands[0 if found.has("-e", "--regexp") else 1 :])
    else:
        known = "-S -N -U -t= -T= -g= --glob= --type= --smart-case --no-heading --hidden --no-ignore --files"
        known += " --sort="
        found = split(words, f"{_SEARCH} {known}")
        globs = found.values("-g", "--glob")
        if found.has("--files"):
            return Reading(found.operands or ["."])
        hidden = found.has("--hidden", "-t", "--type")  # A type, too, takes in dotfiles.
        search = Search.by_ripgrep(globs, hidden=hidden, ignored=found.has("--no-ignore"))
    return Reading(found.operands[0 if found.has("-e", "--regexp") else 1 :] or ["."], search)
