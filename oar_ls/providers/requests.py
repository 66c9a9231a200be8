"""What an agent can wait on the core for, through `Host.decide`."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from attrs import frozen

from oar_ls.protocol.items import Question, ToolKind

Answer_co = TypeVar("Answer_co", covariant=True)


class Request(Generic[Answer_co]):
    """Something to decide, and the type of the decision."""


@frozen
class FileEdit:
    """One change to a file: the whole text or a fragment on each side, or else a ready `patch`."""

    path: str
    before: str = ""
    after: str = ""
    patch: str | None = None


@frozen(kw_only=True)
class ToolCall:
    """A tool call in the policy's terms. What an adapter does not recognise has the kind `other`."""

    id: str
    name: str
    kind: ToolKind
    title: str = ""
    """One line for the transcript. By default the command, or the name and paths."""
    paths: Sequence[str] = ()
    """Every file, folder or file pattern that it reads or edits, absolute or relative to the folder."""
    command: str | None = None
    cwd: str | None = None
    """Where the command runs, if not in the conversation's folder."""
    url: str | None = None
    detail: str | None = None
    edits: Sequence[FileEdit] = ()
    parent_id: str | None = None
    """The call that started the subagent which makes this one."""

    @property
    def files(self) -> list[str]:
        """Its paths and those of its edits, each once."""
        return list(dict.fromkeys([*self.paths, *(edit.path for edit in self.edits)]))


@frozen
class Verdict:
    allowed: bool
    reason: str = ""
    """For the model, when it is not allowed."""


@frozen
class Permission(Request[Verdict]):
    """May this call run? Asked before every call. A second request with the same content is not put to the user."""

    call: ToolCall


Answers = Mapping[str, Sequence[str]]
"""By question id: choice ids or free text. Empty when the user declined."""


@frozen
class Questions(Request[Answers]):
    questions: Sequence[Question]
    title: str = ""
