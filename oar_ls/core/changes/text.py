"""Hunks and three-way merges, over lines of bytes so that nothing is ever re-encoded."""

import io
import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

_CONTEXT = 3
_MAX_TABLE = 10**9
"""Past this many pairs of lines, use the measure whose memory does not grow with their product."""


class Edit(NamedTuple):
    """The old lines `start:end` became the new lines `new_start:new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:8000]


def _lines(content: bytes) -> list[bytes]:
    return io.BytesIO(content).readlines()


def _edits(old: Sequence[bytes], new: Sequence[bytes]) -> list[Edit]:
    from rapidfuzz.distance import Indel, Levenshtein

    numbers: dict[bytes, int] = {}
    left, right = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    opcodes = Indel.opcodes if len(left) * len(right) < _MAX_TABLE else Levenshtein.opcodes
    edits = []
    for is_equal, group in itertools.groupby(opcodes(left, right), key=lambda step: step.tag == "equal"):
        if not is_equal:
            steps = list(group)
            edits.append(Edit(steps[0].src_start, steps[-1].src_end, steps[0].dest_start, steps[-1].dest_end))
    return edits


def _spliced(lines: Sequence[bytes], changes: Iterable[tuple[int, int, Sequence[bytes]]]) -> bytes:
    parts: list[bytes] = []
    position = 0
    for start, end, replacement in changes:
        parts += [*lines[position:start], *replacement]
        position = end
    return b"".join([*parts, *lines[position:]])


class Difference:
    """Two texts, and the hunks between them."""

    def __init__(self, before: bytes, after: bytes) -> None:
        self._old, self._new = _lines(before), _lines(after)
        edits = _edits(self._old, self._new)
        self.added = sum(edit.new_end - edit.new_start for edit in edits)
        self.removed = sum(edit.end - edit.start for edit in edits)
        self.hunks: list[list[Edit]] = []
        for edit in edits:
            if self.hunks and edit.start - self.hunks[-1][-1].end <= 2 * _CONTEXT:
                self.hunks[-1].append(edit)
            else:
                self.hunks.append([edit])

    def without(self, hunks: Collection[int]) -> bytes:
        """The text after, had these hunks not been made."""
        kept = (edit for number, hunk in enumerate(self.hunks) if number not in hunks for edit in hunk)
        return _spliced(self._old, ((e.start, e.end, self._new[e.new_start : e.new_end]) for e in kept))

    def patch(self, number: int) -> str:
        hunk = self.hunks[number]
        lead = min(_CONTEXT, hunk[0].start)
        start, new_start = hunk[0].start - lead, hunk[0].new_start - lead
        rows: list[bytes] = []
        position = start
        for edit in hunk:
            rows += (b" " + line for line in self._old[position : edit.start])
            rows += (b"-" + line for line in self._old[edit.start : edit.end])
            rows += (b"+" + line for line in self._new[edit.new_start : edit.new_end])
            position = edit.end
        rows += (b" " + line for line in self._old[position : position + _CONTEXT])
        old, new = (sum(not row.startswith(mark) for row in rows) for mark in (b"+", b"-"))
        body = b"".join(
            row if row.endswith(b"\n") else row + b"\n\\ No newline at end of file\n" for row in rows
        )
        return f"@@ -{start + bool(old)},{old} +{new_start + bool(new)},{new} @@\n{body.decode(errors='replace')}"


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sets of changes to `base`, or None when they meet."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if any(map(is_binary, (base, ours, theirs))):
        return None
    lines = _lines(base)
    changes = sorted(
        {
            (edit.start, edit.end, tuple(side[edit.new_start : edit.new_end]))
            for side in (_lines(ours), _lines(theirs))
            for edit in _edits(lines, side)
        }
    )
    # Changes that touch are a conflict, as in git: their order would be a guess.
    if any(later[0] <= earlier[1] for earlier, later in itertools.pairwise(changes)):
        return None
    return _spliced(lines, changes)
