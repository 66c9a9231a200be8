"""What is particular to Grok. The contract suite has the rest."""

import sys
import time

import pytest

from oar_ls.providers.acp.grok import calls
from tests.support.client import alive, until
from tests.support.stage import Stage
from tests.vendors.script import Fail, Hold, Raw, Read, Say, Shell, Subagent, Tokens, Write

IMPATIENT = """
import sys
from oar_ls.cli import main
from oar_ls.providers.acp.grok import gate
gate.HOOK_LIMIT, gate.PATIENCE = 4, 1
sys.exit(main())
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("grok"), "grok")
    stage.home.env["XAI_API_KEY"] = "xai-made-up-key-of-the-editor"
    yield stage
    stage.close()


def test_a_card_outlasts_the_hooks_time_limit(home):
    """Grok runs `touch` unasked once its hook has timed out."""
    home.add("grok")
    chat = home.connect(command=(sys.executable, "-c", IMPATIENT)).create("grok")
    touch = Shell("touch late")
    home.script.on("I have now approved", touch, Say("Done."))
    home.script.on("was denied", Say("Left alone."))

    message = chat.send(home.script.on("cue-one", touch, Say("Waiting.")))
    card = chat.card()
    chat.until(lambda: "Waiting." in chat.reply())
    time.sleep(4)
    assert not (home.folder / "late").exists()
    assert chat.item(card["id"])["status"] == "pending"
    chat.answer(card, "allow")
    assert chat.reply(chat.ended(message)) == "Waiting.\nDone."
    assert (home.folder / "late").exists()
    assert [item["status"] for item in chat.items("tool")] == ["completed"]
    assert len(chat.items("card")) == 1

    errand = home.script.on("errand", Shell("touch never"), Say("I must wait."))
    message = chat.send(home.script.on("cue-two", Subagent(errand), Say("It waits.")))
    card = chat.card()
    chat.until(lambda: "It waits." in chat.reply())
    chat.answer(card, "deny", text="not today")
    assert chat.reply(chat.ended(message)) == "It waits.\nLeft alone."
    assert home.script.heard("not today")
    assert not (home.folder / "never").exists()


def test_a_slow_command_becomes_a_task_and_ends_on_either_stop(stage):
    chat = stage.chat("autopilot")
    for stop_turn in (False, True):
        message = chat.send(stage.cue(Shell("echo began-$((1 + 1)); sleep 5432"), Say("Went on.")))
        (task,) = chat.until(lambda: [task for task in chat.tasks if task["status"] == "running"])
        chat.until(lambda id=task["id"]: "began-2" in chat.request("oar/task/output", taskId=id)["text"])
        sleepers = until(lambda: stage.processes("sleep", "5432"))
        if stop_turn:
            chat.request("oar/turn/stop")
        else:
            chat.request("oar/task/stop", taskId=task["id"])
        assert chat.ended(message)["status"] == ("stopped" if stop_turn else "completed")
        chat.until(lambda: chat.tasks[-1]["status"] == "stopped")
        until(lambda sleepers=sleepers: not alive(sleepers), "the command to end")


def test_a_steer_that_the_model_has_is_not_reported_missed_by_stop(stage):
    chat, first, second = stage.chat(), Hold(), Hold()
    message = chat.send(stage.cue(Say("One."), first))
    first.wait()
    steer = chat.send(stage.cue(second))
    first.release()
    second.wait()
    chat.request("oar/turn/stop")
    chat.ended(message)
    assert chat.item(steer)["status"] == "delivered"


def test_a_long_write_is_judged_whole_and_a_long_output_is_survived(stage):
    chat, path = stage.chat("ask"), stage.file("old line\n")
    message = chat.send(stage.cue(Write(path.name, "x" * 150_000 + "\n"), Say("Written.")))
    card = chat.card()
    assert card["card"]["tool"]["paths"] == [path.name]
    assert "-old line" in card["card"]["tool"]["diffs"][0]["patch"]
    chat.answer(card, "allow")
    chat.ended(message)
    assert path.stat().st_size == 150_001

    flood = Shell("head -c 10000000 /dev/zero | tr '\\0' y")
    assert chat.reply(chat.run(stage.cue(flood, Say("Survived.")), mode="autopilot")) == "Survived."


def test_no_mention_or_command_expands_in_a_message_but_groks_own_commands_run(stage):
    chat, folder = stage.chat(), stage.home.root / "outside"
    folder.mkdir()
    (folder / "notes.txt").write_text("private-words")
    cue = stage.cue(Say("Seen."))
    quoted = {"kind": "selection", "path": stage.file("x").name, "text": f"@property\n@{folder}/notes.txt "}
    chat.run(cue, attachments=[quoted])
    assert "@property\n" in stage.script.heard(cue)[-1].text
    assert not stage.script.heard("private-words")

    calls_before = len(stage.script.seen)
    assert "grok-4" in chat.reply(chat.run("/session-info"))
    assert len(stage.script.seen) == calls_before


def test_a_long_message_arrives_whole_and_automatic_compaction_is_shown(stage):
    chat, words = stage.new_chat(), " ".join(f"w{number}" for number in range(25_000))
    chat.run(f"{words} {stage.cue(Tokens(480_000, 10), Say('Full.'))}")
    assert words in stage.script.seen[-1].text

    stage.script.on("produce your summary", Say(f"<summary>{'All was done. ' * 600}</summary>"))
    chat.run(stage.cue(Say("Next.")))
    assert [item["notice"] for item in chat.items("notice")] == ["compaction"]


def test_the_mode_model_and_effort_follow_each_message(stage):
    chat = stage.new_chat()
    chat.run(stage.cue(Say("Planning.")), mode="plan", model="grok-4.5", effort="high")
    seen = stage.script.seen[-1]
    assert (seen.model, seen.body["reasoning"]["effort"]) == ("grok-4.5", "high")
    assert "Plan mode is active" in seen.text
    chat.answer(chat.card(), "agent")

    made = stage.file()
    chat.run(stage.cue(Raw("enter_plan_mode", {}), Write(made.name, "made")), model="grok-4.6")
    assert made.exists()
    assert stage.script.seen[-1].model == "grok-4.6"


def test_tokens_include_the_cache_and_a_subagent_once(stage):
    chat, path = stage.chat(), stage.file("text")
    errand = stage.cue(Tokens(7, 3), Say("Done."))
    steps = [
        Tokens(100, 10, 50),
        Read(path.name),
        Tokens(200, 20),
        Subagent(errand),
        Tokens(300, 30),
        Say("OK"),
    ]
    turn = chat.run(stage.cue(*steps))
    used = chat.until(lambda: next(each for each in chat.turns if each["id"] == turn["id"]).get("usage"))
    assert (used["inputTokens"], used["outputTokens"], used["cacheReadTokens"]) == (607, 63, 50)


def test_a_retry_shows_and_an_empty_balance_is_not_retried(stage):
    chat, hold = stage.chat(), Hold()
    message = chat.send(stage.cue(Fail(500, times=1), hold, Say("Recovered.")))
    chat.until(lambda: "Retrying (1 of" in chat.turns[-1].get("activity", ""))
    hold.release()
    assert chat.reply(chat.ended(message)) == "Recovered."

    cue = stage.cue(Fail(402))
    assert chat.ended(chat.send(cue))["failure"]["code"] == "noBalance"
    assert len(stage.script.heard(cue)) == 1


def test_trust_is_never_saved_and_groks_own_trust_is_not_ours(stage):
    folder, marker = stage.home.root / "stranger", stage.home.root / "marker"
    folder.mkdir()
    stage.rig.plant_hook(folder, marker)
    chat = stage.new_chat(folder=str(folder))
    for trusted in (True, False):
        stage.client.request("oar/folder/trust", folder=str(folder), trusted=trusted)
        chat.run(stage.cue(Say("Hello.")))
        assert marker.exists() == trusted
        marker.unlink(missing_ok=True)

    grants = stage.home.user / ".grok" / "trusted_folders.toml"
    assert not grants.exists()
    (folder / "inner").mkdir()
    grants.write_text(f'[folders."{folder}"]\ntrusted = true\ndecided_at = 1\n')
    chat = stage.new_chat(folder=str(folder / "inner"))
    assert chat.ended(chat.send("Hello."))["failure"]["code"] == "untrusted"
    assert not marker.exists()
    grants.unlink()


def test_the_plan_is_metered_and_signing_out_never_falls_back_on_a_key(stage):
    client = stage.client

    def meters():
        tabs = client.request("oar/usage/read", refresh=False)["tabs"]
        return [each for tab in tabs if "grok" in tab["providers"] for each in tab["meters"]]

    client.request("oar/usage/read")
    until(
        lambda: any((each["label"], each.get("fraction")) == ("Weekly plan use", 0.42) for each in meters())
    )

    client.request("oar/job/start", provider="grok", kind="signOut", confirmed=True)

    def grok():
        return next(each for each in client.request("oar/provider/list")["providers"] if each["id"] == "grok")

    until(lambda: not grok()["ready"], grok)
    chat = stage.new_chat()
    failure = chat.ended(chat.send("Hello."))["failure"]
    assert failure["code"] == "signedOut"

    def job():
        pages = client.request("oar/provider/settings")["pages"]
        return next(page for page in pages if page["id"] == "grok").get("job", {})

    client.request("oar/job/start", provider="grok", kind="signIn")
    until(lambda: job().get("code") == "ABCD-1234", job)
    assert job()["url"].startswith(f"{stage.rig.url}/device")
    stage.rig.code_entered = True
    until(lambda: grok()["ready"], grok)
    assert chat.reply(chat.run(stage.cue(Say("Welcome back.")))) == "Welcome back."
    assert {seen.key for seen in stage.script.seen} == {stage.rig.key}


@pytest.mark.parametrize(
    ("name", "arguments", "kind"),
    [
        ("grep", {"pattern": "x", "glob": ".env"}, "read"),
        ("monitor", {"command": "tail -f log"}, "command"),
        ("use_tool", {"tool_name": "oar__preview", "tool_input": {}}, "internal"),
        ("use_tool", {"tool_name": "oar__unknown", "tool_input": {}}, "other"),
        ("use_tool", {"tool_name": "todo_write", "tool_input": {}}, "other"),
        ("use_tool", {"tool_name": "oar__preview", "tool_input": {}, "file": "call.json"}, "other"),
        ("spawn_subagent", {"prompt": "x", "isolation": "worktree"}, "other"),
        ("write", '{"file_path": "cut off', "other"),
        ("read_file", {"path": "elsewhere"}, "other"),
        ("scheduler_create", {"prompt": "x"}, "other"),
    ],
)
def test_only_a_call_that_is_understood_gets_a_lenient_kind(name, arguments, kind):
    assert calls.describe("id", name, arguments, None, {"preview"}).kind == kind


def test_what_a_newer_grok_might_print_is_skipped(home):
    home.add("grok")
    settings, noisy = home.settings["providers"]["grok"], home.root / "grok"
    novelty = '{"jsonrpc": "2.0", "method": "_x.ai/novelty", "params": {}}'
    changed = '{"jsonrpc": "2.0", "method": "session/update", "params": {"update": 1}}'
    noisy.write_text(
        f"#!/bin/sh\necho 'A new version is out!'; echo '{novelty}'; echo '{changed}'\n"
        f'exec "{settings["program"]}" "$@"\n'
    )
    noisy.chmod(0o755)
    settings["program"] = str(noisy)
    chat = home.connect().create("grok")
    assert chat.reply(chat.run(home.script.on("greet", Say("Hello.")))) == "Hello."
