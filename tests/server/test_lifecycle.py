import logging
import signal
import subprocess
import sys

import pytest

import oar_ls
from oar_ls.protocol import VERSION
from oar_ls.protocol.methods import METHODS
from tests.server.raw import RawServer, notification, request
from tests.support.client import PATIENCE, alive
from tests.vendors.script import Hold, Say

LIST = "oar/conversation/list"


def test_every_method_of_a_client_has_a_handler():
    from oar_ls.server.features import HANDLERS

    assert set(HANDLERS) == {name for name, method in METHODS.items() if method.sender == "client"}


def test_the_handshake_and_the_farewell(home):
    with RawServer(home, [sys.executable, "-m", "oar_ls", "--stdio"]) as server:
        assert server.call(LIST)["error"]["code"] == -32002
        assert server.initialize(linger="yes")["error"]["code"] == -32602
        result = server.initialize()["result"]
        assert result["capabilities"]["experimental"]["oar"]["protocol"] == VERSION
        assert result["serverInfo"] == {"name": "oar-ls", "version": oar_ls.__version__}

        created = server.call("oar/conversation/create", {"provider": "openai-image"})["result"][
            "conversation"
        ]
        assert created["folder"] == str(home.folder)
        assert not [each for each in server.notifications if each["method"] == "oar/event"]

        assert server.call("shutdown")["result"] is None
        assert server.call(LIST)["error"]["code"] == -32600
        server.write(notification("exit"))
        assert server.process.wait(PATIENCE) == 0


def test_requests_before_the_end_of_input_are_answered(home):
    with RawServer(home) as server:
        server.write(request(1, "initialize"), request(2, LIST), b"Content-Length: 50\r\n\r\n{")
        server.process.stdin.close()
        assert [server.response()["id"] for _ in range(2)] == [1, 2]
        assert server.process.wait(PATIENCE) == 0


def test_a_client_that_closes_its_reading_end_has_gone(home):
    with RawServer(home) as server:
        server.initialize()
        server.process.stdout.close()
        server.write(request(1, LIST))
        assert server.process.wait(PATIENCE) == 0


def test_a_store_that_cannot_be_opened_fails_the_handshake_clearly(home):
    home.oar.write_text("not a folder")
    with RawServer(home) as server:
        error = server.initialize()["error"]
        assert (error["code"], error["data"]["code"]) == (-32803, "storage")
        assert "OAR_HOME" in error["message"]
        home.oar.unlink()
        assert "result" in server.initialize()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_the_turn_and_leaves_no_process(home, number):
    home.add("claude-api")
    client = home.connect()
    chat, hold = client.create("claude-api"), Hold()
    message = chat.send(home.script.on("wait here", Say("Waiting."), hold))
    hold.wait()
    children = client.descendants()
    if number == signal.SIGINT:
        client.leave()
    client.process.send_signal(number)
    assert client.process.wait(PATIENCE) == 0
    assert home.connect().open(chat.id).ended(message)["status"] == "stopped"
    assert children
    chat.until(lambda: not alive(children))


def test_a_turn_survives_a_hang_up_with_every_pipe_closed(home):
    home.add("claude-api")
    watcher = home.connect()
    hold = Hold()
    with RawServer(home, stderr=subprocess.PIPE) as server:
        server.initialize()
        created = server.call("oar/conversation/create", {"provider": "claude-api"})["result"]["conversation"]
        text = home.script.on("carry on", hold, Say("Finished alone."))
        server.call("oar/turn/send", {"conversationId": created["id"], "messageId": "m", "text": text})
        hold.wait()
        for pipe in (server.process.stdin, server.process.stdout, server.process.stderr):
            pipe.close()
        server.process.send_signal(signal.SIGHUP)
        hold.release()
        assert server.process.wait(PATIENCE) == 0
    chat = watcher.open(created["id"])
    assert (chat.ended("m")["status"], chat.reply()) == ("completed", "Finished alone.")


def test_the_log_is_capped(tmp_path):
    from oar_ls.server.logs import Log

    handler = Log(tmp_path).handler()
    for _ in range(1000):
        handler.handle(logging.makeLogRecord({"msg": "x" * 100_000}))
    handler.close()
    assert 2**20 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 4 * 2**20


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("oar_ls.cli.commands", {"attrs", "anyio", "pygls", "lsprotocol"}),
        ("oar_ls.cli.errand", {"anyio", "pygls", "lsprotocol"}),
        ("oar_ls.server.lifecycle", {"aiohttp", "httpx", "keyring", "mcp", "PIL", "pydantic", "tree_sitter"}),
    ],
)
def test_start_up_loads_nothing_slow(module, slow):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
    )
    assert not slow & set(loaded.split())
