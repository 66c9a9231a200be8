import json

import psutil
import pytest
from PIL import Image

from tests.cli.shell import OAR_LS, Terminal, oar_ls
from tests.support.client import PATIENCE, alive, until
from tests.vendors.script import Ask, Edit, Fail, Hold, Plan, Read, Say, Shell, Write

ASK = ["ask", "--provider", "claude-api"]


@pytest.fixture
def window(home):
    """An editor's server, which has saved the key."""
    home.add("claude-api")
    return home.connect()


def latest(window):
    return window.open(window.request("oar/conversation/list")["conversations"][0]["id"])


def test_on_pipes(home, window):
    (home.folder / "a.txt").write_text("one\n")
    Image.new("RGB", (8, 8)).save(home.folder / "shot.png")
    steps = [Say("Looking."), Read("a.txt"), Edit("a.txt", "one", "two"), Shell("touch made")]
    home.script.on("change it", *steps, Say("Done \x1b]0;title\x07\x9b é😀", chunks=9))

    done = oar_ls(home, "ask", "--attach", "shot.png", "please", "change it", stdin="piped text\n")
    assert (done.returncode, done.stdout) == (0, "Looking.\n\nDone ␛]0;title␇\ufffd é😀\n"), done.stderr
    assert "Denied: there is no terminal" in done.stderr
    assert "1 file changed, +1 -1" in done.stderr
    assert (home.folder / "a.txt").read_text() == "two\n"
    assert not (home.folder / "made").exists()
    assert home.script.heard("please change it\n\npiped text")[0].images == 1

    window.create("claude-api")
    done = oar_ls(home, "ask", "--continue", "--json", stdin=home.script.on("and then?", Say("That is all.")))
    events = [json.loads(line)["event"] for line in done.stdout.splitlines()]
    assert done.returncode == 0, done.stderr
    assert events[0]["type"] == "snapshot"
    assert "That is all." in [event["item"]["text"] for event in events if event["type"] == "item"]
    assert "piped text" in home.script.heard("and then?")[-1].text

    done = oar_ls(home, "ask", "-c", "/preview list")
    assert (done.returncode, done.stdout) == (0, "")
    assert "preview" in done.stderr.lower()


def test_trust_approvals_and_questions_on_a_terminal(home, window):
    home.rigs["claude-api"].plant_hook(home.folder, home.root / "hook-ran")
    hold = Hold()
    questions = [
        Ask("Which colours?", ["Red", "Green", "Blue"], multiple=True),
        Ask("Which size?", ["S", "L"]),
    ]
    shells = [Shell("touch first"), Shell("touch second"), Shell("touch third")]
    prompt = home.script.on("do things", hold, *shells, *questions, Say("Finished."))
    with Terminal(home, *ASK, prompt) as terminal:
        terminal.reply("[y/N]", "n")
        hold.wait()
        terminal.type("y\n")  # Before the question shows.
        terminal.expect("y\n")
        hold.release()
        terminal.expect("  touch first")
        terminal.reply("y or n:", "n")
        terminal.reply("Reason", "not that one")
        terminal.expect("  touch second")
        terminal.reply("y or n:", "what?")
        terminal.reply("y or n:", "y")

        terminal.expect("  touch third")
        terminal.expect("y or n:")
        chat = latest(window)
        chat.answer(chat.card(), "allow")

        terminal.reply("any of 1-3", "1, 3")
        terminal.reply("Choose 1-2", "enormous")
        assert terminal.wait() == 0, terminal.text
    assert "Finished." in terminal.text
    assert [(home.folder / name).exists() for name in ("first", "second", "third")] == [False, True, True]
    assert not (home.root / "hook-ran").exists()
    for answer in ("not that one", "Red, Blue", "enormous"):
        assert home.script.heard(answer)


def test_a_plan_is_reviewed_and_carried_out_with_the_prompt_on_a_pipe(home, window):
    home.script.on("plan it", Plan("1. Write the file."), Say("Planned."))
    piped = ["sh", "-c", 'echo plan it | "$@"', "sh", *OAR_LS]
    with Terminal(home, *ASK, "--trust", "--mode", "plan", command=piped) as terminal:
        terminal.expect("1. Write the file.")
        terminal.expect("Implement in autopilot")
        home.script.on("plan it", Plan("1. Write the file."), Write("built.txt", "x"), Say("Built."))
        terminal.reply("Choose 1-", "1")
        assert terminal.wait() == 0, terminal.text
    assert "Built." in terminal.text
    assert (home.folder / "built.txt").exists()


def test_ctrl_c_stops_the_turn_and_leaves_no_process(home, window):
    with Terminal(home, *ASK, "--trust", home.script.on("go on", Say("Starting now."), Hold())) as terminal:
        terminal.expect("Starting now.")
        children = psutil.Process(terminal.process.pid).children(recursive=True)
        terminal.type("\x03")
        assert terminal.wait() == 130, terminal.text
    assert [turn["status"] for turn in latest(window).turns] == ["stopped"]
    until(lambda: not alive(children))


def test_a_failed_turn_says_why_and_keeps_the_message(home, window):
    done = oar_ls(home, *ASK, home.script.on("try this", Fail(401)))
    chat = latest(window)
    assert (done.returncode, done.stdout) == (1, "")
    assert chat.turns[0]["failure"]["message"] in done.stderr
    assert "oar-ls open" in done.stderr
    assert chat.items("user")[0]["text"] == "try this"

    done = oar_ls(home, "ask", "-c", home.script.on("once more", Say("Better.")))
    assert (done.returncode, done.stdout) == (0, "Better.\n"), done.stderr


def test_an_image_is_printed_as_its_path(home):
    home.add("openai-image")
    home.connect()
    done = oar_ls(home, "ask", "-p", "openai-image", "a lighthouse")
    assert done.returncode == 0, done.stderr
    Image.open(done.stdout.splitlines()[-1]).verify()


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["hello"], 1, "No provider is ready."),
        (["-p", "nobody", "hello"], 1, "nobody"),
        (["--continue", "hello"], 1, "no conversation to continue"),
        (["-p", "claude-api", "--attach", "missing.txt", "hello"], 1, "missing.txt"),
        (["-p", "claude-api", "/nonsense"], 1, "no terminal to confirm on"),
        (["--folder", "missing", "hello"], 2, "missing is not a folder"),
        ([], 2, "The prompt is empty."),
    ],
)
def test_what_cannot_be_sent_is_explained(home, arguments, code, words):
    done = oar_ls(home, "ask", *arguments)
    assert (done.returncode, done.stdout) == (code, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def test_status_and_stop(home, window):
    assert oar_ls(home, "status").stdout == "Nothing is running.\n"
    gone = home.connect()
    holds = [Hold(), Hold()]
    chats = [client.create("claude-api") for client in (window, gone)]
    messages = [chat.send(home.script.on(f"work {n}", holds[n])) for n, chat in enumerate(chats)]
    for hold in holds:
        hold.wait()
    gone.leave()

    until(lambda: f"Server {gone.process.pid}, whose editor has closed" in oar_ls(home, "status").stdout)
    stopped = oar_ls(home, "stop").stdout
    assert "Stopped work 0" in stopped
    assert "Stopped work 1" in stopped
    assert gone.process.wait(PATIENCE) == 0
    for chat, message in zip(chats, messages, strict=True):
        assert window.open(chat.id).ended(message)["status"] == "stopped"
