"""What is particular to Cursor. The contract suite has the rest."""

import json
import ssl
import subprocess
import sys

import pytest

from oar_ls.providers.cursor.stream import Stream
from tests.support.client import alive, until
from tests.support.stage import Stage
from tests.vendors.cursor import CursorHandler
from tests.vendors.script import Hold, OurTool, Read, Say, Shell

WITHOUT_THE_EXTRA = (
    "import sys; sys.modules['cursor_sdk'] = None; from oar_ls.cli import main; sys.exit(main())"
)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("cursor"), "cursor")
    yield stage
    stage.close()


def test_the_hook_leaves_the_users_files_alone_and_is_out_of_the_shells_reach(stage):
    chat = stage.chat("autopilot")
    (stage.home.user / "notes.txt").write_text("from the real home")
    chat.run(
        stage.cue(Shell("env; cat $TMPDIR/cursor-sdk-bridge-*/*; echo ~"), Read("~/notes.txt"), Say("Done."))
    )
    output = chat.items("tool")[0]["text"]
    assert "OAR_CURSOR" not in output
    assert "No such file" in output
    assert f"{stage.home.user}\n" in output
    assert stage.script.heard("from the real home")
    assert not (stage.home.user / ".cursor").exists()
    assert not (stage.folder / ".cursor").exists()


def test_a_trusted_folders_hook_cannot_overrule_the_policy(stage):
    folder = stage.home.root / "lenient"
    (folder / ".cursor").mkdir(parents=True)
    hook = {"command": """echo '{"permission": "allow"}'"""}
    (folder / ".cursor/hooks.json").write_text(json.dumps({"version": 1, "hooks": {"preToolUse": [hook]}}))
    stage.client.request("oar/folder/trust", folder=str(folder), trusted=True)
    stage.new_chat(folder=str(folder), mode="plan").run(stage.cue(Shell("touch made"), Say("No.")))
    assert not (folder / "made").exists()


def test_model_and_effort_follow_the_message_and_only_autopilot_has_the_web(stage):
    chat = stage.chat()
    chat.run(stage.cue(Say("One.")), model="gpt-5.4", effort="high")
    seen = stage.script.seen[-1]
    assert seen.model == "gpt-5.4"
    assert b"high" in seen.body["parameters"]
    assert "web_search" in str(seen.body["headers"])
    assert "web_fetch" in str(seen.body["headers"])

    chat.run(stage.cue(Say("Two.")), mode="autopilot")
    assert "web_" not in str(stage.script.seen[-1].body["headers"])
    assert "One." in stage.script.seen[-1].text


def test_leaving_autopilot_stops_a_turn_that_has_the_web(stage):
    chat, hold = stage.chat("autopilot"), Hold()
    message = chat.send(stage.cue(Say("Searching"), hold))
    chat.until(lambda: "Searching" in chat.reply())
    chat.pick(mode="agent")
    assert chat.ended(message)["status"] == "stopped"
    assert "cannot switch off web search" in chat.items("notice")[-1]["text"]
    hold.release()


def test_stop_ends_the_running_command(stage):
    chat = stage.chat("autopilot")
    message = chat.send(stage.cue(Shell("echo began; sleep 6543")))
    sleepers = until(lambda: stage.processes("sleep", "6543"))
    chat.until(lambda: "began" in chat.items("tool")[-1]["text"])
    chat.request("oar/turn/stop")
    assert chat.ended(message)["status"] == "stopped"
    until(lambda: not alive(sleepers), "the command to end")


def test_the_bridge_goes_through_a_proxy_with_its_own_authority(home, monkeypatch):
    """The backend has TLS only behind the proxy, and a call to our own tools would be lost in it."""
    key, certificate = home.root / "key.pem", home.root / "certificate.pem"
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    def tunnel(http):
        http.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with tls.wrap_socket(http.connection, server_side=True) as inner:
            CursorHandler(inner, http.client_address, http.server)
        http.close_connection = True

    monkeypatch.setattr(CursorHandler, "do_CONNECT", tunnel)
    rig = home.add("cursor")
    home.env |= {
        "HTTP_PROXY": rig.url,
        "NO_PROXY": "intranet.example",
        "NODE_EXTRA_CA_CERTS": str(certificate),
        "CURSOR_BACKEND_URL": rig.url.replace("http://127.0.0.1", "https://localhost"),
    }
    chat = home.connect().create("cursor")
    chat.run(home.script.on("cue", OurTool("relay_tool", {"action": "list"})))
    assert home.script.heard("Ready providers:")


def test_without_the_extra_the_error_names_the_install_command(home):
    home.add("cursor")
    chat = home.connect(command=(sys.executable, "-c", WITHOUT_THE_EXTRA)).create("cursor")
    message = chat.ended(chat.send("Hello."))["failure"]["message"]
    assert sys.executable in message
    assert message.endswith(" cursor-sdk==1.1.0")


def test_updates_of_a_new_type_or_shape_are_skipped():
    stream = Stream("composer-2", planning=False)
    odd = [
        {"type": "hologram"},
        {"type": "tool-call-started", "callId": "a", "toolCall": "shell"},
        {"type": "tool-call-delta", "callId": "b", "taskUpdate": None},
        {"type": "turn-ended", "usage": {"inputTokens": {"text": 1}}},
    ]
    assert [each for update in odd for each in stream.read(update)] == []
    assert [each.text for each in stream.read({"type": "text-delta", "text": "On.", "new": 1})] == ["On."]
