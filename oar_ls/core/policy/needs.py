"""What a tool call needs beyond reading and editing in the folder, whatever the mode."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from oar_ls.core.policy import readers, rules
from oar_ls.core.policy.places import Folder, Search, is_pattern
from oar_ls.core.policy.readers import Reading
from oar_ls.core.policy.repository import GitReading, git_reading
from oar_ls.core.policy.rules import Rule
from oar_ls.core.policy.shell import Command, NotUnderstood, parse
from oar_ls.providers.requests import ToolCall

_SEARCH_TOOL = re.compile(r"grep|search|\brg\b", re.IGNORECASE)
_LISTING_TOOL = re.compile(r"glob|list|find|\bls\b", re.IGNORECASE)
_MAX_SEARCH_RULES = 10


@frozen
class Need:
    reason: str = ""
    """A sentence without its full stop. Empty when the call itself says all that there is to say."""
    rule: Rule | None = None
    """The rule that grants it, if one can."""
    only_reads: bool = False


def of_read(call: ToolCall, folder: Folder) -> Iterator[Need]:
    patterns = [path for path in call.paths if is_pattern(path) and not os.path.lexists(folder.cwd / path)]
    paths = [path for path in call.paths if path not in patterns]
    for concern in filter(None, map(folder.matching, patterns)):
        yield Need(concern, only_reads=True)
    if _SEARCH_TOOL.search(call.name) or (patterns and not _LISTING_TOOL.search(call.name)):
        roots = [re.split(r"[^/]*[*?\[{]", pattern)[0] or "." for pattern in patterns]
        search = Search.by_ripgrep(patterns, hidden=True)  # As agents' own search tools are.
        yield from _of_reading(Reading(paths or roots or ["."], search), folder, None)
    else:
        yield from _of_reading(Reading(paths or ["."]), folder, None)


def of_edit(call: ToolCall, folder: Folder) -> Iterator[Need]:
    if not call.files:
        yield Need("It does not say which file it changes")
    yield from map(Need, filter(None, map(folder.editing, call.files)))


def of_tool(call: ToolCall, folder: Folder) -> Iterator[Need]:
    """A network call, an MCP tool or an unknown one."""
    is_network = call.kind == "network"
    if is_network:
        rule = rules.host(call.url) if call.url else rules.tool(call.name)
        yield Need(rule=rule, only_reads=True)
    else:
        is_named = re.fullmatch(r"[\w.:/-]+", call.name) and call.name != call.kind and not call.command
        yield Need(rule=rules.tool(call.name) if is_named else None)
    for concern in filter(None, map(folder.editing, call.paths)):
        yield Need(concern, only_reads=is_network)


def only_reads(call: ToolCall, folder: Folder) -> bool:
    """Whether a command is on the short list. It looks into no directory tree or repository."""
    try:
        return all(_reading(command, words) for command, words, _ in _chain(call, folder))
    except NotUnderstood:
        return False


def of_command(call: ToolCall, folder: Folder) -> Iterator[Need]:
    whole = rules.exact(call.command, folder) if call.command else None
    try:
        chain = _chain(call, folder)
    except NotUnderstood:
        yield Need(rule=whole)
        return
    is_fed = False
    for command, words, here in chain:
        redirections = [*(f"< {path}" for path in command.inputs), *command.outputs]
        line = " ".join([*map(_assignment, command.assignments), shlex.join(words), *redirections])
        # What a command does with piped input depends on all that comes before it.
        exact = whole if is_fed else rules.exact(line, here)
        is_fed = command.then == "|"
        reading = _reading(command, words)
        if reading is None:
            is_plain = not (command.assignments or redirections)
            rule = rules.prefix(words, here) if is_plain else None
            yield Need(f"`{line[:80]}` is not evidently read-only" if len(chain) > 1 else "", rule or exact)
            continue
        yield from _of_reading(Reading([".", *command.inputs]), here, exact)
        if isinstance(reading, Reading):
            yield from _of_reading(reading, here, exact)
        elif concern := reading.concern(here):
            yield Need(concern, exact, only_reads=True)


def _assignment(text: str) -> str:
    name, _, value = text.partition("=")
    return f"{name}={shlex.quote(value)}"


def _chain(call: ToolCall, folder: Folder) -> list[tuple[Command, list[str], Folder]]:
    """Each command, with its words as the program will get them and the directory that it runs in."""
    if not call.command or re.search("powershell|pwsh", call.name, re.IGNORECASE):
        raise NotUnderstood
    commands = parse(call.command)
    first = commands[0]
    if first.words[0].text == "cd" and first == Command(first.words[:2], then=first.then):
        target = first.words[-1]
        real = folder.resolve(target.text)
        is_certain = len(first.words) == 2 and first.then in ("&&", ";") and not target.is_pattern
        is_direct = str(real) == os.path.normpath(folder.cwd / target.text) and target.text[:1] not in "-+"
        if not (is_certain and is_direct and os.path.isdir(real)):  # noqa: PTH112 - it never raises
            raise NotUnderstood
        folder = evolve(folder, cwd=real)
        first.words = [evolve(target, text="pwd")]
    chain = []
    for command in commands:
        words: list[str] = []
        for word in command.words:
            if (expanded := folder.expand(word.text) if word.is_pattern else [word.text]) is None:
                raise NotUnderstood
            words += expanded
        if words[0] in ("cd", "pushd", "popd") or command.words[0].is_pattern:
            raise NotUnderstood
        chain.append((command, words, folder))
    return chain


def _reading(command: Command, words: Sequence[str]) -> Reading | GitReading | None:
    if command.assignments or command.outputs:
        return None
    try:
        return git_reading(words[1:]) if words[0] == "git" else readers.reading(words[0], words[1:])
    except NotUnderstood:
        return None


def _of_reading(reading: Reading, folder: Folder, rule: Rule | None) -> Iterator[Need]:
    search = reading.search
    for path in reading.paths:
        if concern := folder.reading(path):
            yield Need(concern, rule, only_reads=True)
        elif search and os.path.isdir(folder.resolve(path)):  # noqa: PTH112 - it never raises
            secrets = folder.secrets_under(path, search)
            for_all = rule or rules.search(f"any secret file under {folder.show(folder.resolve(path))}")
            if secrets is None:
                yield Need(f"{path} has too many files to check for secrets", for_all, only_reads=True)
                continue
            for name in secrets:
                granting = rules.search(name) if len(secrets) <= _MAX_SEARCH_RULES else for_all
                yield Need(f"The search takes in {name}, which may hold secrets", granting, only_reads=True)
