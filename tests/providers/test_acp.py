"""The standard protocol where OpenCode does not take it: older forms, odd output, and agents that misbehave."""

import sys

import pytest

from oar_ls.providers.acp.verbatim import defuse
from tests.support.home import Home

AGENT = r"""
import json, sys

def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

def update(kind, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})

def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})

def ask(method, **params):
    send(id="asked", method=method, params={"sessionId": "s", **params})
    return json.loads(sys.stdin.readline())

chosen = {"modeId": "code", "modelId": "a"}
offer = {
    "modes": {"currentModeId": "code", "availableModes": [{"id": "code"}, {"id": "plan"}]},
    "models": {"currentModelId": "a", "availableModels": [{"modelId": "a"}, {"modelId": "b"}]},
}
for line in sys.stdin:
    request = json.loads(line)
    method, params, result = request.get("method"), request.get("params"), {}
    if "id" not in request or not method:
        continue
    if method == "initialize":
        result = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
    elif method == "session/new":
        result = {"sessionId": "s", **offer}
    elif method == "session/load":
        say("Replayed.")
        chosen["loaded"] = True
        result = offer
    elif method.startswith("session/set_"):
        chosen |= params
    elif method == "session/prompt":
        word, result = params["prompt"][0]["text"].rpartition("do:")[2].split()[0], {"stopReason": "end_turn"}
        if word == "odd":
            print("not JSON\n[1, 2]", flush=True)
            update("hologram", shape="cube")
            update("tool_call")
            say(str(ask("_vendor/unknown")["error"]["code"]))
        elif word == "state":
            update("plan", entries=[{"content": "Look", "status": "in_progress", "priority": "high"}])
            say(f"{chosen['modeId']} {chosen['modelId']}")
        elif word in ("10", "70"):
            block = {"type": "content", "content": {"type": "text", "text": "y" * int(word) * 2**20}}
            update("tool_call", toolCallId=word, title="Dump", status="completed", content=[block])
        elif word == "form":
            fields = {"count": {"type": "integer"}, "tags": {"type": "array", "items": {"enum": ["x", "y"]}}}
            schema = {"properties": fields}
            say(json.dumps(ask("elicitation/create", message="Fill it in", requestedSchema=schema)["result"]))
        elif word == "drop" and "loaded" not in chosen:
            send(id=request["id"], error={"code": -32002, "message": "Resource not found"})
            continue
        elif word == "die":
            say("Going.")
            sys.exit("out of cheese")
        elif word == "hang":
            say("Thinking.")
            continue
    send(id=request["id"], result=result)
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("acp")) as home:
        home.settings["agents"] = {"odd": {"name": "Odd", "command": [sys.executable, "-c", AGENT]}}
        client = home.connect()
        client.request("oar/folder/trust", folder=str(home.folder), trusted=True)
        yield client


@pytest.fixture
def chat(client):
    chat = client.create("odd")
    chat.defaults["confirmed"] = True
    yield chat
    print(client.home.log()[-4000:])


def test_what_is_not_understood_is_skipped(chat):
    assert chat.reply(chat.run("do:odd")) == "-32601"


def test_modes_and_models_are_set_by_the_older_methods(chat):
    assert chat.reply(chat.run("do:state", mode="plan", model="b")) == "plan b"
    assert chat.conversation["todos"] == [{"text": "Look", "status": "running"}]
    chat.answer(chat.card(), "agent")
    assert chat.reply(chat.run("do:state")) == "code b"


def test_a_form_is_a_question_card(chat):
    message = chat.send("do:form")
    chat.answer(chat.card(), answers={"count": ["3"], "tags": ["x", "y"]})
    assert (
        chat.reply(chat.ended(message)) == '{"action": "accept", "content": {"count": 3, "tags": ["x", "y"]}}'
    )


def test_a_huge_message_works_and_one_past_the_limit_fails_its_turn_only(chat):
    chat.run("do:10")
    assert chat.items("tool")[0]["tool"]["outputBytes"] == 10 * 2**20
    assert "more than 64 MB" in chat.ended(chat.send("do:70"))["failure"]["message"]
    chat.run("do:state")


def test_a_crash_gives_the_agents_last_words_and_its_history_is_not_shown_again(chat):
    assert "out of cheese" in chat.ended(chat.send("do:die"))["failure"]["message"]
    chat.run("do:state")
    assert "Replayed." not in chat.reply()


def test_a_session_that_the_agent_dropped_is_loaded_and_the_message_sent_again(chat):
    chat.run("do:state")
    chat.run("do:drop")


def test_stop_works_on_an_agent_that_ignores_it(chat):
    message = chat.send("do:hang")
    chat.until(chat.reply)
    chat.request("oar/turn/stop")
    assert chat.ended(message)["status"] == "stopped"
    chat.run("do:state")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@property and me@a.txt", "@property and me@a.txt"),
        ('see ("@a.txt and @a.txt:1-2', 'see ("@a.txt| and @a.txt|:1-2'),
        (" /compact", "| /compact"),
        ("@" + "x" * 5000 + " @\0", "@" + "x" * 5000 + " @\0"),
    ],
    ids=["code", "files", "command", "no path"],
)
def test_only_what_would_expand_is_defused(tmp_path, text, expected):
    (tmp_path / "a.txt").touch()
    assert defuse(text, tmp_path).replace("\N{WORD JOINER}", "|") == expected
