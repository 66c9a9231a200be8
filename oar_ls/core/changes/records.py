"""What is kept for one turn: its progress while it runs, and then its list of changed files."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Literal, TypeVar

import cattrs
from attrs import define, field, frozen

from oar_ls.core.changes.copies import Copies, Version, replace
from oar_ls.core.changes.snapshots import Snapshot
from oar_ls.protocol.conversation import ChangeSummary

T = TypeVar("T")

SLACK = 20 * 10**6
"""How far a file's time may lag behind the clock, in nanoseconds."""

Cause = Literal["edit", "command", "gap"]
"""What the turn was doing: editing that very file, running something that may write anywhere, or neither."""


@frozen(kw_only=True)
class Step:
    """A change to one file between two looks. Times are nanoseconds since the epoch."""

    path: str
    before: Version | None
    after: Version | None
    cause: Cause
    since: int
    until: int
    changed: int | None
    """The file's own time of change."""
    uncertain: bool = False
    """It may not be new, but only no longer ignored."""
    arrived: bool = False
    """It is new here, yet was written earlier and is no file that went away: it was moved in, or unpacked."""


@define(kw_only=True)
class Progress:
    folder: str
    started: int
    looked: int
    snapshot: Snapshot | None = None
    named: dict[str, Version | None] = field(factory=dict)
    """The files that edit tools named, as last seen. They are watched whether or not git ignores them."""
    missed: list[str] = field(factory=list)
    """Ignored files that were written before we heard of it."""
    steps: list[Step] = field(factory=list)


@define(kw_only=True)
class ChangedFile:
    path: str
    before: Version | None
    after: Version | None
    doubtful: bool = False
    skipped: str | None = None
    binary: bool = False
    added: int = 0
    removed: int = 0
    hunks: int = 1
    """A change that is not one of lines counts as one."""
    undone: list[int] = field(factory=list)

    @property
    def is_undone(self) -> bool:
        return len(self.undone) == self.hunks


@define(kw_only=True)
class Record:
    folder: str
    files: list[ChangedFile]

    def summary(self) -> ChangeSummary:
        return ChangeSummary(
            files=len(self.files),
            added=sum(file.added for file in self.files),
            removed=sum(file.removed for file in self.files),
            undone=sum(file.is_undone for file in self.files),
        )


def safe_name(identifier: str) -> str:
    return hashlib.sha256(identifier.encode(errors="replace")).hexdigest()[:24]


class TurnFiles:
    """The directory of one turn. It exists only once the turn has been about to write."""

    def __init__(self, root: Path, conversation_id: str, turn_id: str) -> None:
        self.path = root / safe_name(conversation_id) / safe_name(turn_id)
        self.copies = Copies(self.path / "copies")

    def load(self, kind: type[T]) -> T | None:
        try:
            return cattrs.structure(json.loads(self._file(kind).read_bytes()), kind)
        except (FileNotFoundError, ValueError):
            return None

    def save(self, value: Progress | Record) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace(self._file(type(value)), json.dumps(cattrs.unstructure(value)).encode())

    def conclude(self, record: Record) -> None:
        """Replaces the progress with the record, and drops the copies that it does not need."""
        if not record.files:
            shutil.rmtree(self.path, ignore_errors=True)
            return
        self.save(record)
        self._file(Progress).unlink(missing_ok=True)
        self.copies.keep_only(
            {side.id for file in record.files for side in (file.before, file.after) if side}
        )

    def _file(self, kind: type) -> Path:
        return self.path / f"{kind.__name__.lower()}.json"
