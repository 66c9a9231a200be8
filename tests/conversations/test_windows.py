"""Several servers on one store, and a server whose editor has gone."""

import json
import signal

import psutil

from tests.support.client import alive, until
from tests.vendors.script import Hold, Say, Shell


def has_agent(client):
    return any("claude" in process.name() for process in alive(client.descendants()))


def last_change(client):
    changes = [
        each["params"] for each in client.notifications if each["method"] == "oar/conversation/changed"
    ]
    return changes[-1] if changes else {}


def test_two_windows_share_one_agent_and_survive_the_owners_death(own_stage):
    stage, hold = own_stage, Hold()
    stage.home.settings["idle_workers"] = 0
    first, second = stage.client, stage.home.connect()
    here = stage.new_chat()
    there = second.open(here.id)
    here.send(stage.cue(Say("Working."), hold, Shell("touch made"), Say("Done.")))
    there.until(lambda: there.reply() == "Working.")
    sent = [
        window.start(
            "oar/turn/send",
            conversationId=here.id,
            messageId=name,
            text=stage.cue(Say(name)),
            delivery="queue",
        )
        for window, name in ((first, "Left."), (second, "Right."))
    ]
    assert [answer.result()["outcome"] for answer in sent] == ["queued", "queued"]
    assert not has_agent(second)
    hold.release()
    there.answer(there.card(), "allow")
    for chat in (here, there):
        chat.ended("Left.")
        chat.ended("Right.")
    assert here.items() == there.items()
    assert sorted(here.reply().split()[2:]) == ["Left.", "Right."]

    message = here.send(stage.cue(Say("Halfway"), Hold()))
    there.until(lambda: "Halfway" in there.reply())
    first.kill()
    assert there.ended(message)["status"] == "interrupted"
    assert there.reply(there.run(stage.cue(Say("Taken over.")))) == "Taken over."


def test_the_next_turn_runs_in_the_window_that_sent_it(stage):
    here, second = stage.new_chat(), stage.home.connect()
    earlier = stage.cue(Say("Here."))
    here.run(earlier)
    there, hold = second.open(here.id), Hold()
    cue = stage.cue(Say("There."), hold)
    message = there.send(cue)
    here.until(lambda: "There." in here.reply())
    assert has_agent(second)
    assert earlier in stage.script.heard(cue)[-1].text

    steer = here.send("Also this.")
    assert here.outcome == "steered"
    here.request("oar/turn/stop")
    assert there.ended(message)["status"] == "stopped"
    assert there.item(steer)["status"] == "undelivered"

    here.request("oar/conversation/update", title="Renamed")
    until(lambda: last_change(second).get("conversation", {}).get("title") == "Renamed")
    here.request("oar/conversation/delete")
    until(lambda: last_change(second) == {"conversationId": here.id})
    second.close()


def test_a_turn_outlives_its_editor_and_the_queue_waits_for_the_next(own_stage):
    stage, hold = own_stage, Hold()
    first, chat = stage.client, stage.new_chat()
    message = chat.send(stage.cue(Shell("touch made"), hold, Say("Done.")))
    chat.card()
    cue = stage.cue(Say("Later."))
    waiting = chat.send(cue)
    first.leave()

    second = stage.home.connect()
    chat = second.open(chat.id)
    chat.answer(chat.card(), "allow")
    hold.wait()
    second.leave()
    assert second.process.wait(60) == 0
    processes = first.descendants()
    hold.release()
    assert first.process.wait(60) == 0
    until(lambda: not alive(processes), "the agent to end")
    assert (stage.folder / "made").exists()
    assert not stage.script.heard(cue)

    chat = stage.client.open(chat.id)
    assert chat.ended(message)["status"] == "completed"
    assert chat.reply(chat.ended(waiting)) == "Later."


def test_an_unwatched_turn_ends_when_its_time_is_up_while_a_watched_one_goes_on(own_stage):
    stage, hold = own_stage, Hold()
    stage.home.settings["linger_minutes"] = 0.01
    first, unwatched, watched = stage.client, stage.new_chat(), stage.new_chat()
    unwatched.send(stage.cue(Say("Working."), Hold()))
    message = watched.send(stage.cue(hold, Say("Done.")))
    unwatched.until(unwatched.reply)
    second = stage.home.connect()
    watched = second.open(watched.id)
    first.leave()

    def last_turn():
        document = second.request("oar/conversation/export", conversationId=unwatched.id, format="json")
        return json.loads(document["text"])["turns"][-1]

    until(lambda: last_turn()["status"] == "stopped", "the unwatched turn to be stopped")
    hold.release()
    assert watched.ended(message)["status"] == "completed"
    assert first.process.wait(60) == 0


def test_a_follower_that_falls_behind_gets_a_snapshot_and_holds_nobody_up(stage):
    chat, slow = stage.chat("autopilot"), stage.home.connect()
    behind = slow.open(chat.id)
    frozen = psutil.Process(slow.process.pid)
    frozen.send_signal(signal.SIGSTOP)
    try:
        for number in range(15):
            last = chat.run(stage.cue(Say(f"Reply {number}.")))
    finally:
        frozen.send_signal(signal.SIGCONT)
    behind.until(lambda: behind.turns and behind.turns[-1] == last)
    assert behind.events[1]["type"] == "snapshot"
    assert behind.reply().endswith(chat.reply())
    slow.close()


def test_deleting_from_another_window_succeeds_however_slowly_the_agent_ends(stage):
    chat, second = stage.new_chat(), stage.home.connect()
    second.open(chat.id).run(stage.cue(Say("Noted.")))
    for process in second.descendants():
        if "claude" in process.name():
            process.suspend()
    assert chat.request("oar/conversation/delete") == {}
    second.close()
