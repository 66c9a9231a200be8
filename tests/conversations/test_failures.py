"""Failures that are not the agent's: the address, the plan's limit, and who pays."""

import socket
import time

from tests.support.client import refusal
from tests.vendors.script import Fail, Hold, Say, Shell


def buttons(turn):
    return {action["id"]: action for action in turn["failure"]["actions"]}


def press(stage, action):
    stage.client.request(action["request"]["method"], **action["request"]["params"])


def test_a_refused_connection_fails_the_turn_and_holds_the_queue(own_stage):
    stage = own_stage
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        stage.client.request(
            "oar/provider/configure", provider="claude-api", apiKey=stage.rig.key, baseUrl=address
        )
        chat = stage.new_chat()
        message = chat.send(stage.cue(Say("First.")))
        waiting = chat.send(stage.cue(Say("Second.")), delivery="queue")
        turn = chat.ended(message)
    assert turn["failure"]["code"] == "unreachable"
    chat.until(lambda: chat.conversation["queueHeld"])

    stage.rig.configure(stage.client)
    press(stage, buttons(turn)["retry"])
    chat.ended(waiting)
    assert chat.reply().split() == ["First.", "Second."]


def test_a_provider_that_is_not_set_up_says_what_to_do(stage):
    chat = stage.new_chat(provider="cursor")
    assert chat.request("oar/composer/describe")["banners"][0]["actions"]
    turn = chat.ended(chat.send("Hello"))
    assert turn["failure"]["code"] == "notConfigured"
    assert any(action.get("settings") == "cursor" for action in turn["failure"]["actions"])


def test_the_provider_is_fixed_by_the_first_message(stage):
    chat = stage.new_chat()
    chat.pick(provider="deepseek")
    cue = stage.cue(Say("Done."))
    assert chat.run(cue)["provider"] == "deepseek"
    assert stage.script.heard(cue)[-1].key == stage.home.rigs["deepseek"].key
    assert refusal(chat.pick, provider="claude-api").code == "providerLocked"
    (picker,) = [
        each for each in chat.request("oar/composer/describe")["pickers"] if each["id"] == "provider"
    ]
    assert [choice["id"] for choice in picker["choices"]] == ["deepseek"]


def test_the_usage_limit_pauses_and_the_key_can_take_over(stage):
    chat = stage.new_chat(provider="claude")
    earlier = stage.cue(Say("Noted."))
    chat.run(earlier)
    cue = stage.cue(Fail(429))
    turn = chat.ended(chat.send(cue))
    assert (turn["status"], turn["failure"]["resetsAt"]) == (
        "paused",
        stage.home.rigs["claude"].resets_at * 1000,
    )
    assert {"resumeAtReset", "switchBilling", "continueWith"} <= buttons(turn).keys()
    assert {seen.key for seen in stage.script.heard(cue)} == {stage.home.rigs["claude"].key}

    stage.script.on(cue, Say("On the key."))
    press(stage, buttons(turn)["switchBilling"])
    chat.until(lambda: "On the key." in chat.reply())
    seen = stage.script.heard(cue)[-1]
    assert (seen.key, chat.turns[-1]["provider"]) == (stage.rig.key, "claude-api")
    assert earlier in seen.text
    assert "<earlier-conversation>" not in seen.text


def test_a_follow_up_that_meets_the_limit_too_keeps_the_planned_resume(stage):
    chat, signal = stage.new_chat(provider="claude", mode="autopilot"), stage.file()
    wait = Shell(f"until [ -e {signal.name} ]; do sleep 0.1; done", background=True)
    turn = chat.ended(chat.send(stage.cue(wait, Fail(429))))
    press(stage, buttons(turn)["resumeAtReset"])
    signal.touch()
    chat.until(lambda: [each["status"] for each in chat.turns] == ["paused", "paused"])
    assert [each.get("resumesAt") for each in chat.turns] == [None, turn["failure"]["resetsAt"]]
    assert "resumeAtReset" not in buttons(chat.turns[-1])
    chat.request("oar/turn/stop")
    chat.until(lambda: "resumesAt" not in chat.turns[-1])
    assert "resumeAtReset" in buttons(chat.turns[-1])


def test_a_paused_turn_resumes_at_the_reset(stage):
    chat = stage.new_chat(provider="claude")
    chat.run(stage.cue(Say("Noted.")))
    stage.home.rigs["claude"].resets_at = int(time.time()) + 4
    cue = stage.cue(Fail(429))
    turn = chat.ended(chat.send(cue))
    stage.script.on(cue, Say("After the reset."))
    press(stage, buttons(turn)["resumeAtReset"])
    chat.until(lambda: "After the reset." in chat.reply())
    assert chat.turns[-1]["startedAt"] >= turn["failure"]["resetsAt"]


def test_withdrawing_trust_ends_the_folders_agents(stage, tmp_path):
    stage.client.request("oar/folder/trust", folder=str(tmp_path), trusted=True, windowOnly=True)
    chat = stage.new_chat(folder=str(tmp_path))
    message = chat.send(stage.cue(hold := Hold()))
    hold.wait()
    other = stage.home.connect()
    assert "question" in other.request("oar/folder/status", folder=str(tmp_path))
    other.close()

    stage.client.request("oar/folder/trust", folder=str(tmp_path), trusted=False)
    assert chat.ended(message)["failure"]["code"] == "untrusted"
    assert stage.client.request("oar/folder/status", folder=f"{tmp_path}/.") == {"trusted": False}


def test_stop_reaches_a_cloud_turn_that_is_only_just_being_picked_up(home):
    home.add("claude-cloud")
    first, hold = home.connect(), Hold()
    chat = first.create("claude-cloud")
    message = chat.send(home.script.on("work", Say("Working."), hold))
    chat.until(chat.reply)
    first.kill()

    second = home.connect()
    second.request("oar/turn/stop", conversationId=chat.id)
    assert second.open(chat.id).ended(message)["status"] == "stopped"
    (sandbox,) = home.rigs["claude-cloud"].sandboxes.values()
    assert sandbox.log("user.interrupt")
