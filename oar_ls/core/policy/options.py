"""Splitting a command's arguments into the options that we know and its operands."""

import re
from collections.abc import Sequence

from attrs import frozen

from oar_ls.core.policy.shell import NotUnderstood


@frozen
class Arguments:
    options: list[tuple[str, str]]
    operands: list[str]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]


def split(words: Sequence[str], known: str) -> Arguments:
    """Raises `NotUnderstood` for an option that `known` does not list.

    There `-a` stands alone, `-n=` takes a value, `--color?` may have one attached, and `-#` is a number.
    """
    kinds = {name.rstrip("=?"): name[-1] for name in known.split()}
    found = Arguments([], [])
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if word == "--":
            found.operands.extend(reversed(rest))
            break
        if word == "-" or not word.startswith("-"):
            found.operands.append(word)
            continue
        if "-#" in kinds and re.fullmatch(r"-\d+", word):
            continue
        is_long = word.startswith("--")
        name, _, value = word.partition("=") if is_long else (word[:2], "", word[2:])
        if name not in kinds:
            raise NotUnderstood
        if kinds[name] == "=" and word == name:
            if not rest:
                raise NotUnderstood
            value = rest.pop()
        elif kinds[name] not in "=?" and value:
            if is_long or value.startswith("-"):
                raise NotUnderstood
            rest.append(f"-{value}")
            value = ""
        found.options.append((name, value))
    return found
