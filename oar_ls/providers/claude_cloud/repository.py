"""The Repository and Branch pickers, filled in from the folder's git remotes."""

import re
from collections.abc import Mapping
from pathlib import Path

from oar_ls.protocol.chat import Banner, Picker
from oar_ls.protocol.common import Choice
from oar_ls.providers.process import environment, output_of

_NAME = re.compile(
    r"(?:(?:\w+://)?(?:[^/@]+@)?github\.com(?::\d+/|[:/]))?(\w[\w-]*/[\w.-]+?)(?:\.git)?/?", re.I
)


def repository_name(text: str) -> str | None:
    """`owner/name`, from that or from any form of its GitHub address."""
    match = _NAME.fullmatch(text.strip())
    return match and match[1]


def pickers(
    repository: str, branch: str, repositories: list[str], branches: list[str], *, fixed: bool
) -> list[Picker]:
    return [
        Picker(
            id=label.lower(),
            label=label,
            value=value,
            choices=[Choice(id=each, label=each) for each in dict.fromkeys([value, *others]) if each],
            free_text=not fixed,
        )
        for label, value, others in (("Repository", repository, repositories), ("Branch", branch, branches))
    ]


async def survey(folder: Path, options: Mapping[str, str]) -> tuple[list[Picker], list[Banner]]:
    """The pickers, and a warning of work that the cloud's clone would lack."""
    remotes = {}
    for line in await _git(folder, "config", "--get-regexp", r"^remote\..*\.url$"):
        key, _, url = line.partition(" ")
        if "github.com" in url and (name := repository_name(url)):
            remotes[key.removeprefix("remote.").removesuffix(".url")] = name
    repository = options.get("repository") or remotes.get("origin") or next(iter(remotes.values()), "")
    remote = next((each for each, name in remotes.items() if name == repository_name(repository)), None)
    if remote is None:
        missing = Banner(text="This folder has no GitHub remote. Enter a Repository as owner/name.")
        found = pickers(repository, options.get("branch", ""), [*remotes.values()], [], fixed=False)
        return found, [] if repository else [missing]

    listed = await _git(folder, "for-each-ref", "--format=%(refname)", f"refs/remotes/{remote}/")
    names = [ref.removeprefix(f"refs/remotes/{remote}/") for ref in listed]
    branches = [name for name in names if name != "HEAD"]
    current = "".join(await _git(folder, "branch", "--show-current"))
    branch = options.get("branch") or (current if current in branches else "")
    found = pickers(repository, branch, [*remotes.values()], branches, fixed=False)
    if not (unpushed := await _unpushed(folder, remote)):
        return found, []
    return found, [Banner(text=f"The cloud works on what is on GitHub. It will not see your {unpushed}.")]


async def _unpushed(folder: Path, remote: str) -> str:
    counted = await _git(folder, "rev-list", "--count", "HEAD", "--not", f"--remotes={remote}")
    commits = int(counted[0]) if counted else 0
    # The folder may not be trusted, and `status` would run the programs that its configuration names.
    filters = await _git(folder, "config", "--name-only", "--get-regexp", r"^filter\.")
    changes = await _git(
        folder, "status", "--porcelain", "--ignore-submodules", blank=("core.fsmonitor", *filters)
    )
    counts = ((commits, "unpushed commit"), (len(changes), "uncommitted change"))
    return " and ".join(f"{count} {noun}{'s' * (count > 1)}" for count, noun in counts if count)


async def _git(folder: Path, *arguments: str, blank: tuple[str, ...] = ()) -> list[str]:
    """Its lines of output, with the `blank` settings emptied. Empty when there is no git or no repository."""
    env = environment(GIT_OPTIONAL_LOCKS="0", GIT_NO_LAZY_FETCH="1", GIT_CONFIG_COUNT=str(len(blank)))
    for number, key in enumerate(blank):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return (await output_of(["git", *arguments], env, folder, seconds=10)).splitlines()
