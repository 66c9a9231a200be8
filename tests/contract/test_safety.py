"""Keys, trust, failures, and being killed."""

import pytest

from tests.support.client import alive, until
from tests.vendors.script import Fail, Hold, Say, Shell

needs = pytest.mark.needs

VENDORS_OWN = {"claude": {"api.anthropic.com"}}
"""The hosts that a vendor's program calls by itself, beside the address that it is given."""


def press(stage, turn, action_id):
    (action,) = [action for action in turn["failure"]["actions"] if action["id"] == action_id]
    stage.client.request(action["request"]["method"], **action["request"]["params"])


def next_turn(chat, after):
    return chat.until(
        lambda: chat.turns[-1]["id"] != after["id"] and chat.turns[-1].get("endedAt") and chat.turns[-1]
    )


@needs(Fail)
def test_a_bad_key_fails_clearly_and_retry_sends_the_message(stage):
    chat = stage.chat()
    cue = stage.cue(Fail(401))
    message = chat.send(cue)
    turn = chat.ended(message)
    assert turn["status"] == "failed"
    assert turn["failure"]["code"] in ("badKey", "signedOut")
    assert chat.item(message)["text"] == cue

    stage.script.on(cue, Say("Better."))
    press(stage, turn, "retry")
    assert next_turn(chat, turn)["status"] == "completed"
    assert chat.item(message)["status"] == "delivered"


@needs(Shell, local=True)
def test_the_agents_shell_sees_no_key(stage, capabilities):
    chat, dump = stage.chat("autopilot"), stage.file()
    chat.run(stage.cue(Shell(f"env > {dump.name}"), Say("Done.")))
    variables = dump.read_text()
    assert f"HOME={stage.home.user}\n" in variables
    assert stage.INHERITED_SECRET not in variables
    if capabilities.modes == "enforced":  # A user's own agent is given whatever their settings say.
        assert stage.rig.key not in variables
        assert stage.rig.key not in stage.home.log()
        assert stage.rig.key not in chat.request("oar/conversation/export", format="json")["text"]


@needs(local=True)
def test_a_folders_hooks_load_only_once_it_is_trusted(stage):
    folder, marker = stage.home.root / "stranger", stage.home.root / "hook-ran"
    folder.mkdir()
    stage.rig.plant_hook(folder, marker)
    chat = stage.new_chat(folder=str(folder), mode="autopilot")
    turn = chat.ended(chat.send(stage.cue(Shell("true"), Say("Hello."))))
    assert turn["status"] == "completed" or turn["failure"]["code"] == "untrusted"
    assert not marker.exists()

    stage.client.request("oar/folder/trust", folder=str(folder), trusted=True)
    chat.run(stage.cue(Shell("true"), Say("Hello again.")))
    until(marker.exists, "the hook")
    chat.request("oar/conversation/delete")


@needs(local=True)
def test_a_crashed_agent_fails_its_turn_and_retry_carries_on(stage):
    chat, hold = stage.chat(), Hold()
    earlier = stage.cue(Say("Noted."))
    chat.run(earlier)
    message = chat.send(stage.cue(Say("Halfway"), hold))
    chat.until(lambda: "Halfway" in chat.reply())
    stage.kill_agents()
    turn = chat.ended(message)
    assert (turn["status"], turn["failure"]["code"]) == ("failed", "crashed")
    hold.release()

    stage.script.on("Your last turn was cut short", Say("Carrying on."))
    press(stage, turn, "retry")
    assert chat.reply(next_turn(chat, turn)) == "Carrying on."
    assert earlier in stage.script.seen[-1].text
    assert "Assistant: Halfway\n</last-moments>" in stage.script.seen[-1].text
    chat.run(cue := stage.cue(Say("Fine.")))
    assert stage.script.heard(cue)[-1].text.count("<last-moments>") == 1


@needs(local=True)
def test_a_killed_server_leaves_no_process_and_the_session_resumes(stage, capabilities):
    chat, hold = stage.new_chat(mode="autopilot"), Hold()
    earlier = stage.cue(Shell("nohup setsid sleep 8765 > /dev/null 2>&1 &"), Say("Noted."))
    chat.run(earlier)
    message = chat.send(stage.cue(Say("Halfway"), hold))
    chat.until(lambda: "Halfway" in chat.reply())
    waiting = chat.send("And afterwards this.", delivery="queue")
    processes = stage.client.descendants() + stage.processes("sleep", "8765")
    stage.client.kill()
    until(lambda: not alive(processes), lambda: [process.cmdline() for process in alive(processes)])
    hold.release()

    chat = stage.client.open(chat.id)
    assert chat.ended(message)["status"] == "interrupted"
    assert [(item["text"], item["status"]) for item in chat.items("reply")][-1] == ("Halfway", "interrupted")
    assert chat.item(waiting)["status"] == "queued"
    cue = stage.cue(Say("Back again."))
    assert chat.reply(chat.run(cue)) == "Back again."
    seen = stage.script.heard(cue)[-1].text
    assert earlier in seen
    assert "<earlier-conversation>" not in seen


@needs(local=True)
def test_a_lost_session_is_seeded_from_the_transcript(stage):
    chat = stage.new_chat()
    earlier = stage.cue(Say("Noted."))
    chat.run(earlier)
    processes = stage.client.descendants()
    stage.client.close()
    until(lambda: not alive(processes), "the agent to end")
    stage.rig.forget_sessions(stage.home)

    chat = stage.client.open(chat.id)
    cue = stage.cue(Say("I remember."))
    assert chat.reply(chat.run(cue)) == "I remember."
    assert f"User: {earlier}" in stage.script.heard(cue)[-1].text
    assert any("lost its session" in item["text"] for item in chat.items("notice"))


@needs(modes=("enforced", "none"))  # What a user's own agent calls is up to them.
def test_nothing_is_sent_to_any_other_host(stage):
    """As the last test of its rig, it sees the traffic of all the others too."""
    stage.chat().run(stage.cue(Say("Done.")))
    processes = stage.client.descendants()
    stage.client.close()
    until(lambda: not alive(processes), "the agent to end")
    assert stage.home.rigs["proxy"].refused <= VENDORS_OWN.get(stage.rig.provider, set())
