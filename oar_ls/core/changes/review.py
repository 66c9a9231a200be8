"""Showing, undoing and redoing a finished turn's changes. Everything here blocks."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from oar_ls.core.changes.copies import Copies, identify, is_direct, read, replace
from oar_ls.core.changes.records import ChangedFile, Record
from oar_ls.core.changes.text import Difference, merge
from oar_ls.protocol.changes import FileChange, Hunk, UndoParams, UndoResult, VersionsResult
from oar_ls.protocol.errors import OarError

_MAX_PATCH = 100_000
_MAX_PATCHES = 5_000_000
"""Characters of patch text in one hunk and in one list. Beyond them a hunk has its header alone."""

State = tuple[bytes, int] | None
"""A file's content and mode."""


def shown(path: str) -> str:
    """A name that is not UTF-8 has its odd bytes spelled out."""
    return os.fsencode(path).decode(errors="backslashreplace")


def describe(record: Record, copies: Copies) -> list[FileChange]:
    changes = []
    room = _MAX_PATCHES
    for file in record.files:
        hunks = []
        if not (file.skipped or file.binary):
            difference = Difference(copies.get(file.before), copies.get(file.after))
            for number, edits in enumerate(difference.hunks):
                patch = difference.patch(number)
                if len(patch) > min(room, _MAX_PATCH):
                    patch = patch[: patch.index("\n") + 1]
                room -= len(patch)
                line, is_undone = edits[0].new_start + 1, number in file.undone
                hunks.append(Hunk(id=_hunk_id(file, number), line=line, patch=patch, undone=is_undone))
        change = FileChange(
            path=shown(file.path),
            change="added" if not file.before else "modified" if file.after else "deleted",
            added=file.added,
            removed=file.removed,
            hunks=hunks,
            binary=file.binary,
            doubtful=file.doubtful,
            skipped=file.skipped,
            undone=file.is_undone,
        )
        changes.append(change)
    return changes


def versions(record: Record, copies: Copies, path: str) -> VersionsResult:
    file = _find(record, path)
    if file.skipped or file.binary:
        raise OarError("unsupported", f"{path} cannot be shown. {file.skipped or 'It is not text.'}")
    before, after = (
        copies.get(side).decode("utf-8-sig", errors="replace") if side else None
        for side in (file.before, file.after)
    )
    return VersionsResult(before=before, after=after)


def select(record: Record, params: UndoParams, *, undo: bool) -> dict[str, set[int]]:
    """The hunks that a request means, by path."""
    if params.paths is None and params.hunks is None:
        files = (file for file in record.files if not file.skipped and not (undo and file.doubtful))
        return {file.path: set(range(file.hunks)) for file in files}
    chosen = {}
    for file in (_find(record, path) for path in params.paths or ()):
        if file.skipped:
            raise OarError("unsupported", f"{shown(file.path)} was not kept. {file.skipped}")
        chosen[file.path] = set(range(file.hunks))
    known = {_hunk_id(f, n): (f.path, n) for f in record.files if not f.skipped for n in range(f.hunks)}
    for hunk in params.hunks or ():
        if hunk not in known:
            raise OarError("notFound", f"This turn has no hunk {hunk}.")
        chosen.setdefault(known[hunk][0], set()).add(known[hunk][1])
    return chosen


def apply(
    record: Record, copies: Copies, chosen: Mapping[str, set[int]], unsaved: Collection[str], *, undo: bool
) -> UndoResult:
    """Changes the files, and marks them in the record."""
    moves = []
    for file in record.files:
        hunks = chosen.get(file.path, set())
        undone = hunks | set(file.undone) if undo else set(file.undone) - hunks
        if undone != set(file.undone):
            moves.append((file, undone))
    result = UndoResult(restored=[], conflicts=[])
    # Removals go first, as a file may have taken the place of a directory.
    for file, undone in sorted(
        moves, key=lambda move: (move[0].before if undo else move[0].after) is not None
    ):
        is_moved = False
        if file.path not in unsaved:
            with suppress(OSError):
                states = (_state(file, copies, hunks) for hunks in (file.undone, undone))
                is_moved = _move(Path(record.folder), file.path, *states)
        if is_moved:
            file.undone = sorted(undone)
        (result.restored if is_moved else result.conflicts).append(shown(file.path))
    return UndoResult(restored=sorted(result.restored), conflicts=sorted(result.conflicts))


def _hunk_id(file: ChangedFile, number: int) -> str:
    return f"{shown(file.path)}:{number + 1}"


def _find(record: Record, path: str) -> ChangedFile:
    wanted = path.removeprefix(record.folder + os.sep).replace(os.sep, "/")
    for file in record.files:
        if shown(file.path) == wanted:
            return file
    raise OarError("notFound", f"This turn did not change {path}.")


def _state(file: ChangedFile, copies: Copies, undone: Collection[int]) -> State:
    """The file as the turn would have left it without these hunks."""
    side = file.before if len(undone) == file.hunks else file.after
    if not side:
        return None
    if len(undone) in (0, file.hunks):
        return copies.get(side), side.mode
    return Difference(copies.get(file.before), copies.get(file.after)).without(undone), side.mode


def _move(folder: Path, name: str, expected: State, wanted: State) -> bool:
    """Takes a file from one state to the other, keeping what has changed in it since. False on a conflict."""
    path = folder / name
    if not is_direct(path):
        return False
    version, content = read(path)
    if version and version.id != identify(content):
        return False
    found = (content, version.mode) if version else None
    if found == wanted:
        return True
    if found != expected:
        if (
            not (found and expected and wanted)
            or len({state[1] >> 12 for state in (found, expected, wanted)}) > 1
        ):
            return False
        if (merged := merge(expected[0], content, wanted[0])) is None:
            return False
        wanted = merged, wanted[1] if found[1] == expected[1] else found[1]
    if wanted:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace(path, *wanted)
        return True
    path.unlink()
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
    return True
