"""oar-ls alone: every kind of request and provider, on usual inputs and on ten times as much."""

import itertools
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psutil

from benchmarks.model import forget_requests
from benchmarks.report import clock, megabytes, number, progress, table, timed, tree
from benchmarks.seed import COMMON_WORD, RARE_WORD, seed
from oar_ls.cli.launch import SERVER_COMMAND
from tests.support.client import Chat, Client
from tests.support.home import Home
from tests.vendors.rig import RIGS
from tests.vendors.script import Hold, Say, Shell, Write

Rows = Iterator[tuple[str, *tuple[float | None, ...]]]
PROVIDER = "claude-api"


@contextmanager
def _home(rig: str = PROVIDER) -> Iterator[Home]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root, Home(root) as home:
        forget_requests(home.script)
        home.add(rig)
        yield home


def _soon(condition: Callable[[], object]) -> None:
    """The tests' own waits poll too seldom to time anything with."""
    deadline = clock() + 120_000
    while not condition():
        if clock() > deadline:
            raise TimeoutError
        time.sleep(0.0005)


def _median(work: Callable[..., object], *arguments: object, **options: object) -> float:
    return statistics.median(timed(work, *arguments, **options) for _ in range(5))


def _open(client: Client, conversation_id: str) -> None:
    client.chats.pop(conversation_id, None)
    client.request("oar/conversation/open", conversationId=conversation_id)
    _soon(lambda: conversation_id in client.chats)


def _turn(chat: Chat, text: str, **params: object) -> tuple[float, float]:
    """The time to the first of the reply, and to the end of the turn."""
    seen, began = len(chat.events), clock()

    def has(wanted: Callable[[dict[str, Any]], object]) -> Callable[[], bool]:
        return lambda: any(map(wanted, chat.events[seen:]))

    message = chat.send(text, **params)
    turn_ended = has(
        lambda event: (turn := event.get("turn")) and "endedAt" in turn and _took(turn, chat, message)
    )
    replied = has(lambda event: event.get("item", {}).get("kind") in ("reply", "image"))
    _soon(lambda: replied() or turn_ended())
    first = clock() - began
    _soon(turn_ended)
    whole = clock() - began
    if chat.ended(message)["status"] != "completed":
        raise RuntimeError(chat.describe())
    return first, whole


def _took(turn: dict[str, Any], chat: Chat, message: str) -> bool:
    return bool(turn["id"] == chat.item(message).get("turnId"))


def _requests(conversations: int, longest: int) -> dict[str, float]:
    with _home() as home:
        long_chat = seed(home.oar, home.folder, conversations=conversations, longest=longest)
        client = home.connect()
        figures = {"conversation/open, to its snapshot": _median(_open, client, long_chat)}
        chat = {"conversationId": long_chat}
        folder = {"folder": str(home.folder)}
        requests: dict[str, dict[str, Any]] = {
            "conversation/list": {},
            "conversation/list, one folder": folder,
            "conversation/history": {**chat, "cursor": client.chats[long_chat].older_cursor},
            "conversation/search, a common word": {"query": COMMON_WORD},
            "conversation/search, a rare word": {"query": RARE_WORD},
            "conversation/search, the start of 5,000 words": {"query": "wor"},
            "conversation/search, most of a common word": {"query": COMMON_WORD[:-1]},
            "conversation/update": {**chat, "title": "Renamed"},
            "conversation/export": chat,
            "conversation/create": {"provider": "openai-image"},
            "composer/describe": chat,
            "composer/saveDraft": {**chat, "text": "A draft"},
            "composer/complete": {**chat, "text": "/"},
            "composer/mentions": {**chat, "text": "@diff"},
            "folder/status": folder,
            "rule/list": folder,
            "preview/list": chat,
            "provider/list": {},
            "provider/settings": {},
            "usage/read": {"refresh": False},
        }
        for label, params in requests.items():
            figures[label] = _median(client.request, f"oar/{label.partition(',')[0]}", **params)
        figures["conversation/fork"] = timed(client.request, "oar/conversation/fork", **chat)
        figures["conversation/delete"] = timed(client.request, "oar/conversation/delete", **chat)
        return figures


def _store(scale: float) -> tuple[list[str], Rows]:
    sizes = [(100, 500), (int(10_000 * scale), max(500, int(50_000 * scale)))]
    usual, large = (_requests(*size) for size in sizes)
    heading = [f"{count:,} chats of 100 items, and one of {longest:,}" for count, longest in sizes]
    return ["Request, ms", *heading], ((label, usual[label], large[label]) for label in usual)


def _providers(_: float) -> tuple[list[str], Rows]:
    def rows() -> Rows:
        for name in RIGS:
            with _home(name) as home:
                chat = home.connect().create(home.rigs[name].provider)
                cold = _turn(chat, "Hello.", confirmed=True)[0]
                warm = statistics.median(_turn(chat, "Hello again.")[0] for _ in range(3))
                hold = Hold()
                message = chat.send(home.script.on("Hold on.", hold))
                hold.wait()
                yield name, cold, warm, timed(_stop, chat, message)

    return ["Provider, ms", "First message to first text", "Next message to first text", "Stop"], rows()


def _stop(chat: Chat, message: str) -> None:
    chat.request("oar/turn/stop")
    _soon(lambda: any(_took(turn, chat, message) and "endedAt" in turn for turn in chat.turns))


def _load(scale: float) -> tuple[list[str], Rows]:
    def rows() -> Rows:
        with _home() as home:
            client = home.connect()
            yield from _ask(home)
            yield from _many_chats(home, client, max(2, int(20 * scale)))
        with _home() as home:
            client = home.connect()
            yield from _large_output(home, client, max(1, int(200 * scale)))
            yield from _many_turns(client, max(100, int(1000 * scale)))

    return ["Under load", "Figure"], rows()


def _ask(home: Home) -> Rows:
    def run(*arguments: str) -> None:
        command = [*SERVER_COMMAND, *arguments]
        subprocess.run(command, env=home.env, cwd=home.folder, input=b"", capture_output=True, check=True)

    yield "`oar-ls --version`, ms", _median(run, "--version")
    yield "`oar-ls ask`, to its exit, ms", timed(run, "ask", "--provider", PROVIDER, "Hello.")


def _many_chats(home: Home, client: Client, count: int) -> Rows:
    prompt = home.script.on("Talk slowly.", Say("word " * 2000, chunks=2000, pause=0.05))
    chats = [client.create(PROVIDER) for _ in range(count)]
    messages = [chat.send(prompt) for chat in chats]
    _soon(lambda: all(chat.reply() for chat in chats))
    label = f"{count} chats streaming"
    yield f"{label}: list, ms", _median(client.request, "oar/conversation/list")
    yield f"{label}: whole process tree, MB", megabytes(tree(client.process.pid))
    yield f"{label}: the slowest Stop, ms", max(map(timed, itertools.repeat(_stop), chats, messages))


def _large_output(home: Home, client: Client, size: int) -> Rows:
    chat = client.create(PROVIDER, mode="autopilot")
    prompt = home.script.on("Print a lot.", Shell(f"yes 'a line of output' | head -c {size * 2**20}"))
    yield f"A turn with a {size} MB tool output, ms", _turn(chat, prompt)[1]
    yield "The server after it, MB", megabytes([psutil.Process(client.process.pid)])


def _many_turns(client: Client, count: int) -> Rows:
    server = psutil.Process(client.process.pid)
    for done in range(count):
        if done % 50 == 0:
            chat = client.create(PROVIDER)
        _turn(chat, "Hello.")
        if done + 1 in (count // 10, count):
            yield f"The server after {done + 1:,} turns, MB", megabytes([server])
    time.sleep(2)
    before = sum(server.cpu_times()[:2])
    time.sleep(5)
    yield "An idle server's CPU time in 5 s, ms", 1000 * (sum(server.cpu_times()[:2]) - before)


def _repository(scale: float) -> tuple[list[str], Rows]:
    def rows() -> Rows:
        with _home() as home:
            for count in range(files):
                path = home.folder / f"package{count // 2500}" / f"part{count // 50}" / f"module{count}.py"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(f"VALUE = {count}\n")
            for arguments in (["init"], ["add", "."]):
                subprocess.run(
                    ["git", *arguments], cwd=home.folder, env=home.env, capture_output=True, check=True
                )
            chat = home.connect().create(PROVIDER, mode="autopilot")
            yield "The first completion", timed(chat.request, "oar/composer/complete", text="@mod")
            yield "A later completion", _median(chat.request, "oar/composer/complete", text="@p12mod620")
            yield "A turn with no tool", [_turn(chat, "Hello.")[1] for _ in range(2)][-1]
            for count, label in enumerate(["The first turn with a command", "A later one (two snapshots)"]):
                yield label, _turn(chat, home.script.on(f"Touch {count}.", Shell(f"touch new{count}")))[1]
            yield "A turn with an edit", _turn(chat, home.script.on("Write.", Write("new.txt", "text")))[1]
            for method in ("changes", "undo", "redo"):
                yield f"turn/{method}", timed(chat.request, f"oar/turn/{method}", turnId=chat.turns[-1]["id"])

    files = int(100_000 * scale)
    return [f"In a repository of {files:,} files", "ms"], rows()


PARTS = {"store": _store, "providers": _providers, "load": _load, "repository": _repository}


def run(part: str, scale: float) -> None:
    progress(part)
    heading, rows = PARTS[part](scale)
    table(heading, ([label, *map(number, values)] for label, *values in rows))
