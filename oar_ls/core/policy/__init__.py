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


@frozen
class Ruling:
    outcome: Literal["allow", "ask", "refuse"]
    reason: str = ""
    """A sentence: for the user when it asks, and for the model when it is refused."""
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
        wanted = (
            []
            if mode == "autopilot"
            else [Need("it names a path that cannot be checked", only_reads=not writes)]
        )

    if mode == "plan" and (writes or not all(need.only_reads for need in wanted)):
        cause = (
            "it edits a file"
            if call.kind == "edit"
            else next((need.reason for need in wanted if not need.only_reads), "it may change something")
        )
        return Ruling(
            "refuse", f"Plan mode changes nothing, and {cause}. Put this step in the plan.", (), writes
        )
    unmet = [need for need in wanted if mode == "plan" or not (need.rule and need.rule.pattern in patterns)]
    if not unmet:
        return Ruling("allow", writes=writes)
    granting = [need.rule for need in unmet if need.rule]
    can_remember = mode != "plan" and len(granting) == len(unmet)
    remember = list(dict.fromkeys(granting)) if can_remember else []
    return Ruling("ask", f"This needs approval: {unmet[0].reason}.", remember, writes)


def _needs(call: ToolCall, mode: Mode, folder: Folder) -> list[Need]:
    match call.kind:
        case "read":
            return list(needs.of_read(call, folder))
        case "edit":
            wanted = list(needs.of_edit(call, folder))
            return wanted or ([Need("in ask mode every edit asks")] if mode == "ask" else [])
        case "command":
            wanted = list(needs.of_command(call, folder))
            if mode == "ask" and not wanted:
                return [Need("in ask mode every command asks", rules.READ_ONLY)]
            return wanted
        case _:
            return list(needs.of_tool(call, folder))
