"""Keeps an agent from expanding `/command` and `@path` in a prompt. The protocol has no switch for that."""

import os
import re
from pathlib import Path

_JOINER = "\N{WORD JOINER}"
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=(\S+))")
_PATH_END = re.compile(r"[:#]|$")


def defuse(text: str, folder: Path) -> str:
    """Adds an invisible character only where something would expand: `@property` in code stays as it is."""
    ends = set()
    for mention in _MENTION.finditer(text):
        word = mention[1][:4096]
        for end in _PATH_END.finditer(word):
            path = word[: end.start()]
            if path and os.path.lexists(folder / os.path.expanduser(path)):  # noqa: PTH111
                ends.add(mention.end() + len(path))
    cuts = [0, *sorted(ends), len(text)]
    text = _JOINER.join(text[cuts[n] : cuts[n + 1]] for n in range(len(cuts) - 1))
    return _JOINER + text if text.lstrip().startswith("/") else text
