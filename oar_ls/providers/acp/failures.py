"""An agent's refusals, as failures that the user can act on."""

from acp import RequestError

from oar_ls.protocol.conversation import FailureCode
from oar_ls.providers.updates import AgentError

_BY_CODE: dict[int, FailureCode] = {-32000: "signedOut", -32003: "rateLimited", -32004: "overloaded"}
_BY_STATUS: dict[object, FailureCode] = {
    401: "signedOut",
    402: "noBalance",
    404: "badModel",
    429: "rateLimited",
    **dict.fromkeys((500, 502, 503, 504, 529), "overloaded"),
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
    if error.code == -32000:
        return AgentError(code, f"{name} is not signed in.")
    return AgentError(code, f"{name}: " + text.partition("\n\n")[0])


def is_lost(error: RequestError) -> bool:
    """Whether the agent says that it does not have the session."""
    details = f"{error} {error.data}".lower()
    return error.code == -32002 or any(words in details for words in ("unknown session", "session not found"))
