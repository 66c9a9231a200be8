"""Failures, classified by status and code. Claude Code's own wording often points at the wrong cure."""

from collections.abc import Mapping

from oar_ls.protocol.conversation import FailureCode
from oar_ls.providers.base import Json
from oar_ls.providers.shapes import FAILURE_BY_STATUS
from oar_ls.providers.updates import AgentError

SIGNED_OUT = "Claude Code is not signed in to a claude.ai plan."

_BY_KIND: Mapping[str | None, FailureCode] = {
    "authentication_failed": "badKey",
    "billing_error": "noBalance",
    "rate_limit": "rateLimited",
    "overloaded": "overloaded",
    "model_not_found": "badModel",
}


def api_failure(
    status: int | None, text: str, *, kind: str | None = None, subscription: bool = False
) -> AgentError:
    code = FAILURE_BY_STATUS.get(status) or _BY_KIND.get(kind) or "other"
    if code == "badKey" and subscription:
        return AgentError("signedOut", "The claude.ai login is missing or has expired.")
    if code == "badKey":
        return AgentError(code, "The API key was refused.")
    if code == "noBalance":
        return AgentError(code, "The account's balance is too low.")
    return AgentError(code, text)


def unreachable(url: str | None) -> AgentError:
    return AgentError(
        "unreachable", f"Could not connect to {url}. Check the address, the network and any proxy."
    )


def result_failure(result: Json, reply: Json, *, subscription: bool) -> AgentError | None:
    """What went wrong in a turn. `reply` is the last message that Claude Code made up to report an error."""
    if not result.get("is_error") or str(result.get("terminal_reason")).startswith("aborted"):
        return None
    text = result.get("result") or "\n".join(result.get("errors") or ()) or "Claude Code gave no reason."
    limit = (reply.get("api_error_params") or {}).get("rate_limit_info") or {}
    if subscription and limit.get("status") == "rejected":
        return AgentError(
            "usageLimit", text, resets_at=limit.get("resetsAt") and int(limit["resetsAt"] * 1000)
        )
    return api_failure(
        result.get("api_error_status"), text, kind=reply.get("error"), subscription=subscription
    )


def exit_failure(status: int | None, complaint: str) -> AgentError:
    if "No conversation found" in complaint:
        return AgentError("sessionLost", "Claude Code no longer has this session.")
    how = f"signal {-status}" if status and status < 0 else f"exit status {status}"
    return AgentError("crashed", f"Claude Code ended unexpectedly ({how}). {complaint}".strip())
