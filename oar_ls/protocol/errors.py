"""The errors that a request can end in."""

from collections.abc import Sequence
from typing import Literal

from attrs import field, frozen

from oar_ls.protocol.common import Action

REQUEST_FAILED = -32803
"""The JSON-RPC code of every `OarError`."""

ErrorCode = Literal[
    "notFound",
    "invalid",
    "busy",
    "unsupported",
    "confirmationNeeded",
    "unknownCommand",
    "providerLocked",
    "cardClosed",
    "attachmentMissing",
    "attachmentRefused",
    "outsideFolder",
    "tooLarge",
    "unreachable",
    "settings",
    "storage",
]
"""On `confirmationNeeded`, put the message to the user and, on a yes, send again with `confirmed: true`."""


@frozen(kw_only=True)
class ErrorData:
    """The `data` of an error with the code -32803."""

    code: ErrorCode
    actions: list[Action] = field(factory=list)


class OarError(Exception):
    """A refusal whose message is fit to show to the user."""

    def __init__(self, code: ErrorCode, message: str, actions: Sequence[Action] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.data = ErrorData(code=code, actions=list(actions))


def first_cause(error: BaseException) -> BaseException:
    """The error itself, out of the groups that task groups have wrapped it in."""
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
