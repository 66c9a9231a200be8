"""Editor context, attachments and previews over stdio, with the real Claude Code."""

import base64
import io
import re
import socket
import urllib.error
import urllib.request

import pytest
from PIL import Image

from tests.support.client import Refused
from tests.support.repository import commit, write
from tests.support.stage import Stage
from tests.vendors.script import OurTool, Read, Say


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("stage"), "claude-api")
    commit(stage.folder, {"my app.py": "on disk\n", "b.py": "one\ntwo\nthree\n", "site/index.html": "Hello"})
    write(stage.folder, {".env": "KEY=hidden\n", "b.py": "one\ntwo\nuncommitted\n"})
    yield stage
    stage.close()
    print(stage.home.log()[-6000:])


@pytest.fixture(scope="module")
def editor(stage):
    editor, path = stage.home.connect(editor=True), stage.folder / "my app.py"
    document = {"uri": path.as_uri(), "languageId": "python", "version": 1, "text": "typed\nnot saved\n"}
    editor.notify("textDocument/didOpen", textDocument=document)
    editor.notify("oar/editor/unsaved", paths=[str(path)])
    selection = {"kind": "selection", "path": str(path), "text": "picked", "startLine": 2, "endLine": 2}
    problems = [
        (path, "undefined name"),
        (stage.folder / ".env", "hidden"),
        (stage.home.root / "x", "hidden"),
    ]
    diagnostics = [
        {"path": str(at), "line": 2, "severity": "error", "message": text} for at, text in problems
    ]
    editor.answers["oar/editor/selection"] = lambda _: {"selection": selection}
    editor.answers["oar/editor/diagnostics"] = lambda _: {"diagnostics": diagnostics}
    return editor


@pytest.fixture(scope="module")
def chat(editor):
    return editor.create("claude-api")


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read().decode()


def test_mentions_are_completed_described_and_sent_with_unsaved_text(stage, chat):
    completion = chat.request("oar/composer/complete", text="see @myap")
    assert completion == {"prefix": "@myap", "completions": [{"kind": "file", "text": '@"my app.py"'}]}
    text = f'{stage.cue(Say("Seen."))} @"my app.py" @b.py:2 @selection @diagnostics @diff @.env'
    mentions = chat.request("oar/composer/mentions", text=text)["mentions"]
    assert [each["label"] for each in mentions if "problem" not in each] == [
        *("my app.py (unsaved)", "b.py:2", "my app.py:2", "Diagnostics", "Uncommitted changes"),
    ]
    chat.run(text)
    heard = stage.script.heard(text)[-1].text
    parts = [
        "typed\nnot saved",
        "```\ntwo\n```",
        "picked",
        "my app.py:2: error: undefined name",
        "+uncommitted",
    ]
    assert [part for part in parts if part not in heard] == []
    assert "KEY=hidden" not in heard
    assert "error: hidden" not in heard


def test_attachments_reach_the_model_and_a_pasted_file_can_be_read_without_asking(stage, chat):
    tall = io.BytesIO()
    Image.new("RGB", (1000, 9000)).save(tall, "PNG")
    pasted = {"tall.png": tall.getvalue(), "notes.txt": b"pasted words"}
    attachments = [{"name": name, "data": base64.b64encode(data).decode()} for name, data in pasted.items()]
    cue = stage.cue(Say("Seen."))
    chat.run(cue, attachments=attachments)
    image, notes = chat.items("user")[-1]["attachments"]
    assert Image.open(image["path"]).size == (222, 2000)
    seen = stage.script.heard(cue)[-1]
    assert (seen.images, notes["path"] in seen.text) == (1, True)

    chat.run(stage.cue(Read(notes["path"]), Say(f"![it]({image['path']}) ![no]({stage.folder}/.env)")))
    assert stage.script.heard("pasted words")
    assert [media["path"] for media in chat.items("reply")[-1]["media"]] == [image["path"]]


def test_editor_mentions_without_an_editor_are_refused(stage, editor):
    with pytest.raises(Refused, match="@selection can only come from an editor"):
        stage.new_chat().send("@selection")


def test_code_actions(stage, editor):
    def actions(start, end, **context):
        span = {"start": {"line": start, "character": 0}, "end": {"line": end, "character": 0}}
        context["diagnostics"] = [{"range": span, "message": text} for text in context.get("diagnostics", [])]
        document = {"uri": (stage.folder / "my app.py").as_uri()}
        return editor.request("textDocument/codeAction", textDocument=document, range=span, context=context)

    assert not actions(1, 1)
    add, explain, fix = (action["command"]["arguments"][0] for action in actions(1, 2))
    assert (add.get("text"), explain["text"], fix["text"]) == (None, "Explain this code.", "Fix this code.")
    assert [(each["name"], each["text"]) for each in add["attachments"]] == [("my app.py:2", "not saved")]
    [fix] = actions(1, 1, diagnostics=["undefined name"], only=["quickfix"])
    assert fix["command"]["command"] == "oar.chat"
    assert fix["command"]["arguments"][0]["attachments"][1]["text"] == "my app.py:2: error: undefined name"


def test_the_agent_reads_diagnostics_and_opens_a_preview_which_the_user_closes(stage, editor, chat):
    tools = [OurTool("diagnostics", {"path": "b.py"}), OurTool("diagnostics", {})]
    chat.run(stage.cue(*tools, OurTool("preview", {"target": "site", "label": "The site"}), Say("Done.")))
    none, one, opened = (item["text"] for item in chat.items("tool")[-3:])
    assert (none, one) == ("The editor reports no problems.", "my app.py:2: error: undefined name")
    [preview] = chat.request("oar/preview/list")["previews"]
    assert opened == f"Previewing The site at {preview['url']}"
    assert editor_opened(editor)[-1] == preview["url"]
    assert fetch(preview["url"]).startswith("Hello")

    chat.send("/preview close The site")
    with pytest.raises(urllib.error.URLError):
        fetch(preview["url"])


def editor_opened(editor):
    return [each["params"]["url"] for each in editor.notifications if each["method"] == "oar/editor/open"]


def test_the_preview_command_costs_no_turn_and_names_what_is_wrong(stage, editor):
    chat = editor.create("claude-api")
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as unused:
        port = server.getsockname()[1]
        chat.send(f"/preview {port} dev server")
        unused.bind(("127.0.0.1", 0))
        refusals = {unused.getsockname()[1]: "unreachable", "..": "outsideFolder", ".git": "invalid"}
        refusals |= {"70000": "invalid", "b.py": "notFound", "close nothing": "notFound", "": "invalid"}
        for arguments, code in refusals.items():
            with pytest.raises(Refused) as refusal:
                chat.send(f"/preview {arguments}")
            assert refusal.value.code == code
    assert editor_opened(editor)[-1] == f"http://localhost:{port}/"
    assert chat.request("oar/preview/open", target="site") == chat.request(
        "oar/preview/open", target="./site/"
    )
    chat.send("/preview list")
    listed = chat.until(lambda: chat.items("notice")[1:])[0]["text"]
    assert re.fullmatch(r"\d+\. dev server: \S+\n\d+\. site: http://127\.0\.0\.1:\d+/[\w-]{32}/", listed)
    assert (chat.outcome, chat.turns) == ("command", [])
    chat.request("oar/preview/close")
    assert chat.request("oar/preview/list") == {"previews": []}
