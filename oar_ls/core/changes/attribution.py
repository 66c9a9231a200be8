"""Deciding which steps were the turn's doing, and joining each file's into one change."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from oar_ls.core.changes.copies import MAX_FILE_BYTES, Copies, Version
from oar_ls.core.changes.observer import MAX_KEPT_FILES
from oar_ls.core.changes.records import SLACK, ChangedFile, Progress, Record, Step
from oar_ls.core.changes.text import Difference, is_binary, merge
from oar_ls.store.changes import Write

Verdict = Literal["ours", "doubtful", "theirs"]


def conclude(progress: Progress, copies: Copies, conversation_id: str, writes: Sequence[Write]) -> Record:
    folder = Path(progress.folder)
    of_files: defaultdict[Path, list[Write]] = defaultdict(list)
    own: list[Write] = []
    others: list[Write] = []
    for write in writes:
        is_own = write.conversation == conversation_id
        if write.command is not None:
            (own if is_own else others).append(write)
        elif not is_own:
            of_files[write.path].append(write)

    by_path: defaultdict[str, list[tuple[Step, Verdict]]] = defaultdict(list)
    for step in progress.steps:
        path = folder / step.path
        rivals = [write for write in others if path.is_relative_to(write.path)]
        by_path[step.path].append((step, _judge(step, of_files.get(path, ()), own, rivals)))
    files = [file for steps in by_path.values() if (file := _join(steps, copies))]
    for name in set(progress.missed) - by_path.keys():
        why = "It is ignored by git, and was written before a copy could be kept."
        now = progress.named[name]
        files.append(ChangedFile(path=name, before=now, after=now, skipped=why))
    return Record(folder=progress.folder, files=sorted(files, key=lambda file: file.path))


def _judge(step: Step, of_file: Sequence[Write], own: Sequence[Write], rivals: Sequence[Write]) -> Verdict:
    """`of_file` are others' writes of this very file; `own` and `rivals` are commands."""
    start, end = step.since, step.until
    if step.changed and start - SLACK <= step.changed <= end:
        start = end = step.changed

    def explains(write: Write) -> bool:
        if write.conversation is None:
            return write.started == step.changed
        return write.started - SLACK <= end and start <= write.ended

    if any(map(explains, of_file)):
        return "doubtful" if step.cause == "edit" else "theirs"
    rivals = [write for write in rivals if explains(write)]
    if step.cause == "gap":
        return "theirs" if rivals else "doubtful"
    if step.uncertain or any(write.started <= step.until and step.since <= write.ended for write in of_file):
        return "doubtful"
    # Undoing a move from an ignored place, or from outside, would delete the only copy.
    if step.arrived and any(re.search(r"\bmv\b", write.command or "") for write in filter(explains, own)):
        return "doubtful"
    if step.cause == "edit" or not rivals:
        return "ours"
    # Two commands ran at once. It is ours if ours alone names the file.
    name = step.path.rpartition("/")[2]
    ours, theirs = (any(name in (w.command or "") for w in side) for side in (filter(explains, own), rivals))
    return "ours" if ours and not theirs else "doubtful"


def _join(judged: Sequence[tuple[Step, Verdict]], copies: Copies) -> ChangedFile | None:
    """The turn's steps as one change, as though everyone else's had come first."""
    steps = [(step, verdict) for step, verdict in judged if verdict != "theirs"]
    steps = [(step, verdict) for step, verdict in steps if step.cause != "gap"] or steps
    if not steps:
        return None
    doubtful = any(verdict == "doubtful" for _, verdict in steps)
    file = ChangedFile(path=steps[0][0].path, before=steps[0][0].before, after=steps[0][0].before)
    for step, _ in steps:
        if step.before != file.after and not _rebase(file, step.before, copies):
            doubtful = True
        file.after = step.after
    if file.before == file.after:
        return None
    file.doubtful = doubtful
    sides = [side for side in (file.before, file.after) if side]
    if any(side.is_huge for side in sides):
        file.skipped = f"It is larger than {MAX_FILE_BYTES >> 20} MB."
    elif not all(map(copies.has, sides)):
        file.skipped = f"The turn changed more than {MAX_KEPT_FILES:,} files."
    else:
        before, after = copies.get(file.before), copies.get(file.after)
        file.binary = is_binary(before) or is_binary(after)
        if not file.binary:
            difference = Difference(before, after)
            file.added, file.removed = difference.added, difference.removed
            file.hunks = max(1, len(difference.hunks))
    return file


def _rebase(file: ChangedFile, found: Version | None, copies: Copies) -> bool:
    """Takes someone else's change, from `file.after` to `found`, into `file.before`. False when they meet."""
    if file.before in (file.after, found):
        file.before = found
        return True
    if not (file.before and file.after and found):
        return False
    sides = (file.after, found, file.before)
    if any(side.is_link or not copies.has(side) for side in sides):
        return False
    if (merged := merge(*map(copies.get, sides))) is None:
        return False
    file.before = Version(
        copies.put(merged), file.before.mode if found.mode == file.after.mode else found.mode
    )
    return True
