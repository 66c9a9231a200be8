"""Runs oar-ls and each peer in turn against one scripted model, and compares the medians."""

import itertools
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from benchmarks.contenders import CONTENDERS, ClaudeCode, Contender
from benchmarks.model import CHUNKS, LONG, REPLIES, SHORT, Model, scripted_model
from benchmarks.report import clock, megabytes, number, progress, table, timed, tree
from tests.support.home import Home

LIST = "Spawn to conversation list, ms"
COLD = "Spawn to first text, ms"
NEW = "Create a chat and send, to first text, 3 s after the last, ms"
NEXT = "Next message to first text, ms"
STREAM = f"A reply of {CHUNKS:,} chunks, ms"
NOTIFICATIONS = "Notifications for that reply"
REOPEN = "Reopen a 100-turn chat after a restart, ms"
MEMORY = "Ten chats, whole process tree, MB"
FIGURES = [LIST, COLD, NEW, NEXT, STREAM, NOTIFICATIONS, REOPEN, MEMORY]

_PEERS = ["claude-acp", "copilot", "codex", "opencode"]
_SAME_AGENT = {"oar-claude": "claude-acp", "oar-openai": "copilot"}
_THINKING_SECONDS = 3
_TYPING_SECONDS = 0.05

Samples = Iterator[tuple[str, float]]


class WrongReply(RuntimeError):
    pass


class Reply(NamedTuple):
    first_text_at: float
    ended_at: float
    notifications: int


def _converse(contender: Contender, chat: str, prompt: str = SHORT) -> Reply:
    first, pieces = 0.0, []
    for piece in contender.send(chat, prompt):
        pieces.append(piece)
        if piece and not first:
            first = clock()
    ended = clock()
    if (text := "".join(pieces)) != REPLIES[prompt].text:
        raise WrongReply(f"it gave {len(text):,} characters for {len(REPLIES[prompt].text):,}: {text[:40]!r}")
    return Reply(first, ended, len(pieces))


@contextmanager
def _started(contender: Contender) -> Iterator[None]:
    try:
        contender.start()
        yield
    finally:
        contender.wire.close()


def _start(contender: Contender, runs: int) -> Samples:
    for _ in range(0 if isinstance(contender, ClaudeCode) else runs):
        began = clock()
        with _started(contender):
            contender.list()
            yield LIST, clock() - began
        began = clock()
        with _started(contender):
            yield COLD, _converse(contender, contender.create()).first_text_at - began


def _new_chat(contender: Contender) -> float:
    began = clock()
    return _converse(contender, contender.create()).first_text_at - began


def _chats(contender: Contender, runs: int) -> Samples:
    if isinstance(contender, ClaudeCode):
        for _ in range(runs):
            with _started(contender):
                time.sleep(1)
                yield NEW, _new_chat(contender)
        return
    with _started(contender):
        for _ in range(10):
            _new_chat(contender)
        for count in range(runs):
            time.sleep(_THINKING_SECONDS)
            if count == 0:
                yield MEMORY, megabytes(tree(contender.wire.process.pid))
            yield NEW, _new_chat(contender)


def _turns(contender: Contender, runs: int) -> Samples:
    with _started(contender):
        chat = contender.create()
        for count in range(100):
            is_timed = 0 < count <= 5 * runs
            time.sleep(_TYPING_SECONDS * is_timed)
            began = clock()
            reply = _converse(contender, chat)
            if is_timed:
                yield NEXT, reply.first_text_at - began
    for _ in range(0 if isinstance(contender, ClaudeCode) else runs):
        with _started(contender):
            contender.list()
            yield REOPEN, timed(contender.reopen, chat)


def _stream(contender: Contender, runs: int) -> Samples:
    with _started(contender):
        for _ in range(runs):
            chat = contender.create()
            _converse(contender, chat)
            time.sleep(_TYPING_SECONDS)
            began = clock()
            try:
                reply = _converse(contender, chat, LONG)
            except WrongReply as error:
                print(f"\nA run of {type(contender).__name__} is left out: {error}")
                continue
            yield STREAM, reply.ended_at - began
            yield NOTIFICATIONS, reply.notifications


TRIALS: dict[str, Callable[[Contender, int], Samples]] = {
    "start": _start,
    "chats": _chats,
    "turns": _turns,
    "stream": _stream,
}


def _prepare(name: str, model: Model, stack: ExitStack) -> Contender:
    root = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    contender = CONTENDERS[name][1](stack.enter_context(Home(root)), model)
    with _started(contender):  # A first start unpacks files and makes databases.
        _converse(contender, contender.create())
    return contender


def _measure(names: list[str], trials: list[str], runs: int, rounds: int) -> dict[str, dict[str, float]]:
    """The contenders take turns at each trial, so that a machine whose speed drifts favours none."""
    samples: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in names}
    with scripted_model() as model, ExitStack() as stack:
        contenders = {name: _prepare(name, model, stack) for name in names}
        for trial, _, name in itertools.product(trials, range(rounds), names):
            progress(f"{name}: {trial}")
            try:
                for figure, value in TRIALS[trial](contenders[name], runs):
                    samples[name][figure].append(value)
            except RuntimeError as error:
                print(f"\n{CONTENDERS[name][0]} did not finish the `{trial}` trial: {error}")
                print(contenders[name].home.log()[-2000:], file=sys.stderr)
    return {
        name: {figure: statistics.median(values) for figure, values in figures.items()}
        for name, figures in samples.items()
    }


def run(names: list[str], trials: list[str], runs: int, rounds: int) -> None:
    medians = _measure(names, trials, runs, rounds)
    figures = [figure for figure in FIGURES if any(figure in each for each in medians.values())]
    table(
        ["Median", *(CONTENDERS[name][0] for name in names)],
        ([figure, *(number(medians[name].get(figure)) for name in names)] for figure in figures),
    )

    def ratio(figure: str, ours: str, peers: list[str]) -> str:
        theirs = [medians[peer][figure] for peer in peers if figure in medians.get(peer, {})]
        return f"{min(theirs) / medians[ours][figure]:,.2f}x" if theirs and figure in medians[ours] else ""

    columns = {
        f"{CONTENDERS[ours][0]} against {label}": (ours, peers)
        for ours, twin in _SAME_AGENT.items()
        for label, peers in ((CONTENDERS[twin][0], [twin]), ("the best peer", _PEERS))
        if ours in medians and set(peers) & set(medians)
    }
    if columns:
        table(
            ["Peer's figure / ours", *columns],
            ([figure, *(ratio(figure, *column) for column in columns.values())] for figure in figures),
        )
