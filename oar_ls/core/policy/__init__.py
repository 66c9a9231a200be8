"""The one policy that decides, for every provider, whether a tool call runs, asks or is refused."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from oar_ls.core.policy import needs, rules
from oar_ls.core.policy.needs import Need
from oar_ls.core.policy.places import Folder, is_secret
from oar_ls.protocol.common import Mode
from oar_ls.providers.requests import ToolCall

__all__ = ["Ruling", "is_secret", "judge"]

_MOST_REASONS = 3
_IN_PLAN = "Plan mode changes nothing, and runs only evidently read-only commands. Put this step in the plan."


@frozen
class Ruling:
    outcome: Literal["allow", "ask", "refuse"]
    reason: str = ""
    """For the model when it is refused. For the user when it asks, and empty if the call speaks for itself."""
    remember: Sequence[tuple[str, str]] = ()
    """The pattern and label of each rule that Always allow would add. Empty when rules cannot allow the call."""
    writes: bool = False
    """The call may change files."""


def judge(
    call: ToolCall,
    *,
    mode: Mode,
    folder: Path,
    patterns: Collection[str],
    readable: Sequence[Path] = (),
    own: Sequence[Path] = (),
) -> Ruling:
    """Blocks on the disk and on git. The agent may read our files in `readable`, and no others in `own`."""
    if call.kind in ("internal", "subagent"):
        return Ruling("allow")
    writes = call.kind not in ("read", "network")
    try:
        root = folder.resolve()
        place = Folder(root, root, [path.resolve() for path in readable], [path.resolve() for path in own])
        place = evolve(place, cwd=place.resolve(call.cwd or "."))
        if call.kind == "command":
            writes = not needs.only_reads(call, place)
        wanted = [] if mode == "autopilot" else _needs(call, mode, place)
    except (OSError, ValueError, RecursionError):
        unchecked = Need("It names a path that cannot be checked", only_reads=not writes)
        wanted = [] if mode == "autopilot" else [unchecked]

    if mode == "plan" and (writes or not all(need.only_reads for need in wanted)):
        cause = _reasons([need for need in wanted if not need.only_reads])
        return Ruling("refuse", f"{_IN_PLAN} {cause}".strip(), (), writes)
    unmet = [need for need in wanted if mode == "plan" or not (need.rule and need.rule.pattern in patterns)]
    if not unmet:
        return Ruling("allow", writes=writes)
    granting = [need.rule for need in unmet if need.rule]
    can_remember = mode != "plan" and len(granting) == len(unmet)
    remember = list(dict.fromkeys(granting)) if can_remember else []
    return Ruling("ask", _reasons(unmet), remember, writes)


def _reasons(unmet: Sequence[Need]) -> str:
    reasons = list(dict.fromkeys(f"{need.reason}." for need in unmet if need.reason))
    more = len(reasons) - _MOST_REASONS
    return " ".join(reasons[:_MOST_REASONS]) + (f" And {more} more." if more > 0 else "")


def _needs(call: ToolCall, mode: Mode, folder: Folder) -> list[Need]:
    match call.kind:
        case "read":
            return list(needs.of_read(call, folder))
        case "edit":
            wanted = list(needs.of_edit(call, folder))
            return wanted or ([Need()] if mode == "ask" else [])
        case "command":
            wanted = list(needs.of_command(call, folder))
            if mode == "ask" and not wanted:
                return [Need(rule=rules.READ_ONLY)]
            return wanted
        case _:
            return list(needs.of_tool(call, folder))
