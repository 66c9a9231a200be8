"""An agent's refusals, as failures that the user can act on."""

from acp import RequestError

from oar_ls.protocol.conversation import FailureCode
from oar_ls.providers.shapes import FAILURE_BY_STATUS
from oar_ls.providers.updates import AgentError

_SIGNED_OUT, _NOT_FOUND = -32000, -32002
_BY_CODE: dict[int, FailureCode] = {_SIGNED_OUT: "signedOut", -32003: "rateLimited", -32004: "overloaded"}
_BY_STATUS: dict[int | None, FailureCode] = {
    **FAILURE_BY_STATUS,
    401: "signedOut",
    404: "badModel",
    **dict.fromkeys((500, 502, 504), "overloaded"),
}

STOP_REASONS = {
    "max_tokens": "The reply was cut off at the model's output limit.",
    "max_turn_requests": "The agent reached its limit of model calls for one turn.",
    "refusal": "The model declined to continue.",
}


def failure(name: str, error: RequestError) -> AgentError:
    data = error.data if isinstance(error.data, dict) else {"message": error.data}
    text = str(data.get("message") or data.get("details") or error).removeprefix("Internal error: ")
    code = _BY_CODE.get(error.code) or _BY_STATUS.get(data.get("http_status"), "other")
    if error.code == _SIGNED_OUT:
        return AgentError(code, f"{name} is not signed in.")
    return AgentError(code, f"{name}: " + text.partition("\n\n")[0])


def is_lost(error: RequestError) -> bool:
    """Whether the agent says that it does not have the session."""
    details = f"{error} {error.data}".lower()
    return error.code == _NOT_FOUND or any(
        words in details for words in ("unknown session", "session not found")
    )
