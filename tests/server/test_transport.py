import json
import random
import sys
from pathlib import Path

import psutil
import pytest

from tests.server.raw import RawServer, framed, notification, request
from tests.support.client import until
from tests.support.home import Home

KEY = "sk-made-up-for-the-transport"
LIST = "oar/conversation/list"
SEARCH = "oar/conversation/search"
LIMIT = 64 * 2**20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = [sys.executable, "-P", str(Path(__file__).with_name("misbehaving.py"))]
    with Home(tmp_path_factory.mktemp("transport")) as home, RawServer(home, command) as server:
        server.initialize()
        configuration = {"provider": "openai-image", "apiKey": KEY, "baseUrl": home.add("openai-image").url}
        assert "result" in server.call("oar/provider/configure", configuration)
        yield server


def misbehave(server, query):
    return server.call(SEARCH, {"query": query})


BAD = {
    "unknown request": (request(1, "oar/nothing"), [(1, -32601)]),
    "a notification's method, as a request": (request(1, "oar/editor/unsaved", {"paths": []}), [(1, -32601)]),
    "unknown notification": (notification("oar/nothing"), []),
    "a request's method, as a notification": (notification(LIST), []),
    "bad params of a notification": (notification("textDocument/didOpen", {"textDocument": 1}), []),
    "missing params": (request(1, "oar/turn/send"), [(1, -32602)]),
    "a value of the wrong type": (request(1, LIST, {"archived": "false"}), [(1, -32602)]),
    "params that are no object": (request(1, LIST, 7), [(1, -32602)]),
    "bad LSP params": (request(1, "textDocument/codeAction", {"range": []}), [(1, -32602)]),
    "a second initialize": (request(1, "initialize", {}), [(1, -32600)]),
    "broken JSON": (framed(b"{]"), [(None, -32700)]),
    "broken JSON after an id": (framed(b'{"jsonrpc":"2.0","id":4,"method":'), [(4, -32700)]),
    "NaN": (framed(b'{"id":4,"params":NaN}'), [(4, -32700)]),
    "an empty body": (framed(b""), [(None, -32700)]),
    "a batch": (framed([request(1, LIST)]), [(None, -32600)]),
    "no jsonrpc": ({"id": 1, "method": LIST}, [(1, -32600)]),
    "an id that is an object": (request({}, LIST), [(None, -32600)]),
    "an answer to nothing": ({"jsonrpc": "2.0", "id": "x", "error": 3}, []),
    "no Content-Length": (b'Content-Type: text/plain\r\n\r\n{"id":1}', [(None, -32700)]),
    "no header": (b'{"jsonrpc":"2.0"}\n', [(None, -32700)]),
    "a negative length": (b"Content-Length: -5\r\n\r\n{}", [(None, -32700)]),
    "an absurd length": (b"Content-Length: 999999999999999999\r\n\r\n", [(None, -32600)]),
    "deep nesting": (request(1, LIST, {"a": json.loads("[" * 200 + "]" * 200)}), [(1, -32600)]),
    "endless nesting": (framed(b'{"params":' + b"[" * 100_000 + b',"id":9}'), [(9, -32600)]),
}


@pytest.mark.parametrize(("sent", "errors"), BAD.values(), ids=BAD)
def test_bad_input_is_answered_and_the_next_request_works(server, sent, errors):
    assert server.refusals(sent) == errors


def test_loose_but_readable_requests_are_served(server):
    body = json.dumps(request(1, LIST, {"nested": {"jsonrpc": "2.0", "id": 5}}) | {"extra": 1}).encode()
    server.write(b"\r\nContent-Type: application/json\ncontent-length:%d\n\n%s" % (len(body), body))
    assert "conversations" in server.response()["result"]
    assert "result" in server.call(LIST, [])


def test_bad_params_are_named_without_their_values(server):
    error = server.call("oar/provider/configure", {"provider": 1, "apiKey": ["sk-unsaved-secret"]})["error"]
    assert "provider: expected a string" in error["message"]
    assert "apiKey: expected a string" in error["message"]
    assert "sk-unsaved-secret" not in json.dumps(error) + server.home.log()


@pytest.mark.parametrize("layout", [b'{"id":7,"params":"%s"}', b'{"params":"%s","id":7,"method":"m"}'])
def test_a_frame_past_the_limit_is_refused_under_its_id_and_not_kept(server, layout):
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    assert server.refusals(framed(layout % (b"x" * LIMIT)))[-1] == (7, -32600)
    assert process.memory_info().rss - before < LIMIT / 4


def test_a_failing_handler_gives_away_neither_a_traceback_nor_a_key(server):
    error = misbehave(server, f"raise boom {KEY}")["error"]
    assert error["code"] == -32603
    assert "boom" not in json.dumps(error)
    assert "RuntimeError: boom [key] (misbehaving.py:" in server.home.log()
    refusal = misbehave(server, f"refuse not with {KEY}")["error"]
    assert refusal == {"code": -32803, "message": "not with [key]", "data": {"code": "busy", "actions": []}}


@pytest.mark.parametrize("result", ["nan", "object"])
def test_a_result_that_is_not_json_becomes_an_error(server, result):
    assert misbehave(server, result)["error"]["code"] == -32603


def test_what_is_not_unicode_is_replaced_in_both_directions(server):
    assert misbehave(server, "surrogate")["result"] == {"path": "a\ufffdb\U0001f600\\ud800"}
    body = (
        b'{"jsonrpc":"2.0","id":1,"method":"%s","params":{"query":"refuse \\ud83d \xff"}}' % SEARCH.encode()
    )
    server.write(framed(body))
    assert server.response()["error"]["message"] == "\ufffd \ufffd"


def test_stray_output_and_children_cannot_touch_the_pipes(server):
    assert misbehave(server, f"print stray {KEY}")["result"] == {}
    until(lambda: "from a child" in server.home.log())
    assert "oar_ls.output: stray [key]" in server.home.log()
    assert "logged stray [key]" in server.home.log()
    assert KEY not in server.home.log()


def test_requests_begin_in_order_and_cannot_be_cancelled(server):
    queries = [f"sleep 0.0{9 - number}" for number in range(10)]
    calls = [request(number, SEARCH, {"query": query}) for number, query in enumerate(queries)]
    server.write(*calls, notification("$/cancelRequest", {"id": 0}))
    answers = [server.response() for _ in calls]
    assert {answer["id"]: answer["result"] for answer in answers} == {number: {} for number in range(10)}
    assert misbehave(server, "began")["result"][-11:-1] == queries


def test_a_client_that_does_not_read_holds_nothing_up(server):
    marks = [server.home.root / name for name in ("first", "second")]
    for number, mark in enumerate(marks):
        server.write(request(number, SEARCH, {"query": f"flood {mark}"}))
        until(mark.exists)
    assert {server.response()["id"], server.response()["id"]} == {0, 1}
    assert sum("padding" in each["params"] for each in server.notifications) == 400


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ({"result": {"selection": {"text": "x"}}}, {"result": {"selection": {"kind": "file", "text": "x"}}}),
        ({"result": None}, {"result": {}}),
        ({"result": {"selection": 3}}, "invalid"),
        ({"error": {"code": "odd"}}, "unreachable"),
    ],
)
def test_requests_to_the_client(server, answer, outcome):
    server.write(request(1, SEARCH, {"query": "selection"}))
    while "id" not in (asked := server.message()):
        pass
    assert (asked["method"], asked["params"]) == ("oar/editor/selection", {})
    server.write({"jsonrpc": "2.0", "id": asked["id"], **answer})
    response = server.response()
    assert (
        response["error"]["data"]["code"] if "error" in response else {"result": response["result"]}
    ) == outcome


def test_edits_land_where_the_editor_made_them(server):
    def position(text, offset):
        before = "".join(text[:offset]).replace("\r\n", "\n").split("\n")
        return {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}

    path = server.home.folder / "Año & Co.txt"
    document = {"uri": path.as_uri(), "version": 1}
    chance, text = random.Random(1), []
    server.write(
        notification("textDocument/didOpen", {"textDocument": document | {"languageId": "", "text": ""}})
    )
    for _ in range(300):
        start = chance.randint(0, len(text))
        end = min(len(text), start + chance.randrange(4))
        typed = chance.choices(["a", "é", "😀", "\n", "\r\n", "\f", "\u2028", "\x85"], k=chance.randrange(5))
        change = {
            "range": {"start": position(text, start), "end": position(text, end)},
            "text": "".join(typed),
        }
        server.write(
            notification("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        )
        text[start:end] = typed
        assert misbehave(server, f"document {path}")["result"]["text"] == "".join(text), change
    server.write(notification("textDocument/didClose", {"textDocument": document}))
    assert misbehave(server, f"document {path}")["result"]["text"] is None
