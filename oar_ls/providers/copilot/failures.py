"""The runtime's failures, classed by status and code, and in our own words."""

import json
from contextlib import suppress

from attrs import frozen

from oar_ls.providers.base import Json
from oar_ls.providers.updates import AgentError

SIGNED_OUT = "You are not signed in to GitHub Copilot."
NO_BALANCE = frozenset({"insufficient_quota", "quota_exceeded", "billing_hard_limit_reached"})


@frozen
class Failures:
    endpoint: str | None
    """The base URL, when the user's own key pays."""

    def final(self, error: Json) -> AgentError:
        """For `session.error`, and for one failed model call."""
        status, said = error.get("statusCode") or 0, _said(error)
        name = self.endpoint or "GitHub Copilot"
        if status == 402 or error.get("errorCode") in NO_BALANCE or error.get("errorType") == "quota":
            return AgentError("noBalance", f"{name} has no quota or balance left for you: {said}")
        if status == 401 or error.get("remediation") == "sign_in":
            if self.endpoint:
                return AgentError("badKey", f"{name} did not accept the API key.")
            return AgentError("signedOut", "GitHub did not accept your Copilot login.")
        if status == 429:
            return AgentError("rateLimited", f"{name} is limiting your requests: {said}")
        if status == 404 or error.get("errorCode") in ("model_not_found", "model_not_supported"):
            return AgentError("badModel", f"{name} does not offer this model, or this API.")
        if status >= 500:
            return AgentError("overloaded", f"{name} failed with status {status}: {said}")
        if "ECONNREFUSED" in said:
            return AgentError("unreachable", f"{name} refused the connection.")
        if error.get("failureKind") == "transport" or "error sending request" in said:
            return AgentError("unreachable", f"{name} could not be reached: {said}")
        return AgentError("other", said or "The Copilot agent failed.")

    def incurable(self, failure: Json) -> AgentError | None:
        """The runtime would retry these for up to a minute. A login, unlike a key, may be renewed on a retry."""
        error = self.final(failure)
        return error if error.code in ("badKey", "noBalance") or "ECONNREFUSED" in _said(failure) else None

    def retrying(self, failure: Json) -> str | None:
        if self.final(failure).code in ("badModel", "other"):
            return None
        cause = f"status {failure['statusCode']}" if failure.get("statusCode") else "a lost connection"
        return f"Retrying after {cause} (try {failure.get('retryAttempt', 0) + 2})"


def _said(error: Json) -> str:
    """A failed call carries the endpoint's error as JSON in a string."""
    text = error.get("message") or error.get("errorMessage") or ""
    with suppress(ValueError):
        parsed = json.loads(text)
        text = parsed.get("message", text) if isinstance(parsed, dict) else parsed
    return str(text)
