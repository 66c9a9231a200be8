"""Reviewing and undoing what a turn changed."""

from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.chat import TurnRef


@frozen(kw_only=True)
class Hunk:
    id: str
    """Unique within the turn."""
    line: int
    """Where it starts in the file as the turn left it, from 1."""
    patch: str
    undone: bool = False


@frozen(kw_only=True)
class FileChange:
    path: str
    """Relative to the conversation's folder."""
    change: Literal["added", "modified", "deleted"]
    added: int = 0
    removed: int = 0
    hunks: list[Hunk] = field(factory=list)
    binary: bool = False
    doubtful: bool = False
    """Perhaps not the turn's doing. It is undone only when named in `paths` or `hunks`."""
    skipped: str | None = None
    """Why it was not kept, and so cannot be undone."""
    undone: bool = False


@frozen(kw_only=True)
class ChangesResult:
    files: list[FileChange]


@frozen(kw_only=True)
class VersionsParams(TurnRef):
    path: str


@frozen(kw_only=True)
class VersionsResult:
    """A text file on either side of the turn. A side is absent where the file was."""

    before: str | None = None
    after: str | None = None


@frozen(kw_only=True)
class UndoParams(TurnRef):
    """With neither `paths` nor `hunks`, the whole turn."""

    paths: list[str] | None = None
    hunks: list[str] | None = None


@frozen(kw_only=True)
class UndoResult:
    restored: list[str]
    conflicts: list[str]
    """Files that have since changed in the same places. They are left as they are."""
