"""A Copilot plan's models and quota."""

from datetime import UTC, datetime

from oar_ls.protocol.usage import Meter
from oar_ls.providers.base import Json, Model

_LABELS = {"premium_interactions": "Premium requests", "chat": "Chat messages", "completions": "Completions"}


def models(listed: Json) -> list[Model]:
    return [
        Model(
            id=model["id"],
            name=model.get("name") or model["id"],
            description=_rate((model.get("billing") or {}).get("multiplier")),
            efforts=model.get("supportedReasoningEfforts") or [],
        )
        for model in listed["models"]
        if (model.get("policy") or {}).get("state") != "disabled"
    ]


def meters(snapshots: Json, reset_date: str | None = None) -> list[Meter]:
    found = []
    for name, quota in sorted(snapshots.items(), key=lambda entry: entry[0] != "premium_interactions"):
        label = _LABELS.get(name) or name.replace("_", " ").capitalize()
        if quota.get("isUnlimitedEntitlement"):
            found.append(Meter(label=label, text="Unlimited"))
        elif allowed := quota.get("entitlementRequests"):
            used, extra = quota.get("usedRequests", 0), quota.get("overage")
            text = f"{used:g} of {allowed:g} used" + (f", and {extra:g} beyond the plan" if extra else "")
            resets_at = _moment(quota.get("resetDate") or reset_date)
            found.append(Meter(label=label, text=text, fraction=min(1, used / allowed), resets_at=resets_at))
    return found


def quota_note(requests: float, snapshots: Json) -> str | None:
    """What a turn has taken from the plan, and what is left."""
    parts = [premium(requests)] if requests else []
    quota = snapshots.get("premium_interactions") or {}
    if "remainingPercentage" in quota and not quota.get("isUnlimitedEntitlement"):
        parts.append(f"{quota['remainingPercentage']:.0f}% of the quota left")
    return ", ".join(parts) or None


def premium(requests: float) -> str:
    return f"{requests:g} premium request{'' if requests == 1 else 's'}"


def _rate(multiplier: float | None) -> str | None:
    if multiplier is None:
        return None
    return f"{premium(multiplier)} a message" if multiplier else "Included in your plan"


def _moment(text: str | None) -> int | None:
    if not text:
        return None
    moment = datetime.fromisoformat(text)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
