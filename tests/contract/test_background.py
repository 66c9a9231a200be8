"""Work that outlives its reply."""

import pytest

from tests.support.client import alive, until
from tests.vendors.script import Hold, Say, Shell, Subagent

needs = pytest.mark.needs


def running(chat, kind):
    return chat.until(
        lambda: [task for task in chat.tasks if (task["kind"], task["status"]) == (kind, "running")]
    )[0]


def status(chat, task):
    return next(each["status"] for each in chat.tasks if each["id"] == task["id"])


def rest(chat):
    """Lets any follow-up reply play out."""
    chat.run("Anything else?", delivery="queue")


@needs(tasks=True)
def test_a_background_shell_has_a_console_and_ends_in_a_follow_up(stage):
    chat, signal = stage.chat("autopilot"), stage.file()
    command = f"echo tick-$((1 + 1)); until [ -e {signal.name} ]; do sleep 0.1; done; echo tock-$((2 + 1))"
    chat.run(stage.cue(Shell(command, background=True), Say("Started.")))
    task = running(chat, "shell")
    chat.until(lambda: "tick-2" in chat.request("oar/task/output", taskId=task["id"])["text"])

    signal.touch()
    chat.until(lambda: status(chat, task) == "completed")
    follow_up = chat.until(
        lambda: [t for t in chat.turns if (t["origin"], t["status"]) == ("followUp", "completed")]
    )
    assert chat.reply(follow_up[0])
    assert "tock-3" in chat.request("oar/task/output", taskId=task["id"])["text"]


@needs(tasks=True)
def test_a_background_shell_can_be_stopped(stage):
    chat = stage.chat("autopilot")
    chat.run(stage.cue(Shell("sleep 4321", background=True), Say("Started.")))
    task = running(chat, "shell")
    sleepers = until(lambda: stage.processes("sleep", "4321"))
    chat.request("oar/task/stop", taskId=task["id"])
    chat.until(lambda: status(chat, task) == "stopped")
    until(lambda: not alive(sleepers), "the shell to end")
    rest(chat)


@needs(Subagent, stop_subagent=True)
def test_a_background_subagent_outlasts_a_steer_and_can_be_stopped(stage):
    chat, errand, hold = stage.chat("autopilot"), Hold(), Hold()
    message = chat.send(
        stage.cue(
            Subagent(stage.cue(errand, Say("Never.")), background=True), Say("Sent "), hold, Say("off.")
        )
    )
    errand.wait()
    hold.wait()
    task = running(chat, "subagent")
    steer = chat.send(stage.cue(Say("Noted.")))
    hold.release()
    chat.ended(message)
    chat.until(lambda: chat.item(steer)["status"] == "delivered")
    chat.ended(steer)
    assert status(chat, task) == "running"

    chat.request("oar/task/stop", taskId=task["id"])
    chat.until(lambda: status(chat, task) == "stopped")
    chat.until(lambda: chat.item(task["itemId"])["status"] == "stopped")
    rest(chat)
