"""Streaming, Stop, steering and what a turn reports about itself."""

import base64
import io
import random
import subprocess
import sys

import pytest
from PIL import Image

from oar_ls.protocol.convert import unstructure
from tests.vendors.script import Hold, Read, Say, Shell, Think, Tokens, Unknown, Write

needs = pytest.mark.needs


def test_declares_what_the_catalog_does(stage, capabilities):
    providers = {each["id"]: each for each in stage.client.request("oar/provider/list")["providers"]}
    assert providers[stage.rig.provider]["ready"], providers[stage.rig.provider]["status"]
    assert providers[stage.rig.provider]["capabilities"] == unstructure(capabilities)


@needs(agent=True)
def test_a_reply_streams_and_an_unknown_event_is_skipped(stage):
    chat, hold = stage.chat(), Hold()
    steps = [
        Think("Let me see."),
        Say("First half, "),
        hold,
        Unknown(),
        Say("then the rest: é 漢 🙂"),
        Tokens(1200, 34),
    ]
    steps = [step for step in steps if type(step) not in stage.rig.lacks]
    message = chat.send(stage.cue(*steps))
    assert chat.outcome == "started"
    chat.until(lambda: "First half" in chat.reply())
    assert chat.conversation["state"] == "running"
    hold.release()

    turn = chat.ended(message)
    assert turn["status"] == "completed"
    assert chat.reply(turn).replace("\n", "") == "First half, then the rest: é 漢 🙂"
    assert [item["text"] for item in chat.items("thought")] == (
        [] if Think in stage.rig.lacks else ["Let me see."]
    )
    assert chat.item(message)["status"] == "delivered"
    assert not chat.items(status="running")
    assert stage.rig.key in (None, stage.script.seen[-1].key)
    if Tokens not in stage.rig.lacks:
        assert (turn["usage"]["inputTokens"], turn["usage"]["outputTokens"]) == (1200, 34)


@needs(context=("exact", "coarse", "total"))
def test_the_context_gauge_is_reported(stage, capabilities):
    chat = stage.chat()
    chat.run(stage.cue(Say("Done."), Tokens(5000, 10)))
    context = chat.until(lambda: chat.conversation.get("context"))
    assert context["used"] > 0
    if capabilities.context != "total":
        chat.until(lambda: len(chat.conversation["context"]["parts"]) > 1)
        assert context["limit"] > context["used"]


def test_stop_ends_the_turn_and_holds_the_queue(stage):
    chat, hold = stage.chat(), Hold()
    first = chat.send(stage.cue(Say("Working"), hold, Say("never said")))
    hold.wait()
    cue = stage.cue(Say("Next."))
    second = chat.send(cue, delivery="queue")
    assert chat.outcome == "queued"
    chat.request("oar/turn/stop")
    assert chat.ended(first)["status"] == "stopped"
    hold.release()
    chat.until(lambda: chat.conversation["queueHeld"])
    assert chat.item(second)["status"] == "queued"
    assert not stage.script.heard(cue)

    chat.request("oar/queue/resume")
    assert chat.ended(second)["status"] == "completed"
    assert stage.script.heard(cue)
    assert "never said" not in chat.reply()


@needs(steer=True)
def test_a_steer_reaches_the_model_inside_the_running_turn(stage):
    chat, hold = stage.chat(), Hold()
    first = chat.send(stage.cue(Say("Reading."), hold, Read(stage.file("text").name), Say("Unsteered.")))
    hold.wait()
    chat.until(lambda: chat.conversation["sendAction"] == "steer")
    cue = stage.cue(Say("Steered."))
    steer = chat.send(cue)
    assert chat.outcome == "steered"
    chat.request("oar/composer/describe")
    hold.release()

    turn = chat.ended(first)
    assert (chat.item(steer)["status"], chat.item(steer).get("turnId")) == ("delivered", turn["id"])
    assert "Steered." in chat.reply(turn)
    assert stage.script.heard(cue)[-1].text.count(cue) == 1


@needs(steer=True)
def test_a_steer_during_the_last_words_is_delivered_once(stage):
    chat, hold = stage.chat(), Hold()
    chat.send(stage.cue(Say("Almost "), hold, Say("done.")))
    hold.wait()
    cue = stage.cue(Say("Late."))
    steer = chat.send(cue)
    hold.release()

    chat.until(lambda: chat.item(steer).get("status") == "delivered")
    assert chat.ended(steer)["status"] == "completed"
    assert chat.reply().count("Late.") == 1
    chat.run(stage.cue(Say("Fine.")))
    assert stage.script.seen[-1].text.count(cue) == 1


@needs(steer=True)
def test_a_steer_cut_off_by_stop_offers_resend(stage):
    chat, hold = stage.chat(), Hold()
    first = chat.send(stage.cue(Say("Working"), hold))
    hold.wait()
    cue = stage.cue(Say("Got it."))
    steer = chat.send(cue)
    chat.request("oar/turn/stop")
    assert chat.ended(first)["status"] == "stopped"
    hold.release()

    if chat.item(steer)["status"] == "undelivered":
        (resend,) = chat.item(steer)["actions"]
        stage.client.request(resend["request"]["method"], **resend["request"]["params"])
        chat.until(lambda: "Got it." in chat.reply())
        chat.ended(steer)
    assert chat.item(steer)["status"] == "delivered"
    chat.run(stage.cue(Say("Fine.")))
    assert stage.script.seen[-1].text.count(cue) == 1


@needs(steer=False)
def test_a_message_waits_its_turn_where_steering_is_not_possible(stage):
    chat, hold = stage.chat(), Hold()
    first = chat.send(stage.cue(hold, Say("One.")))
    hold.wait()
    assert (
        chat.until(lambda: chat.conversation["state"] == "running" and chat.conversation["sendAction"])
        == "queue"
    )
    second = chat.send(stage.cue(Say("Two.")), delivery="steer")
    assert chat.outcome == "queued"
    hold.release()
    assert chat.ended(second)["status"] == "completed"
    assert chat.ended(first)["id"] != chat.ended(second)["id"]


def test_an_image_goes_as_the_provider_takes_it(stage):
    chat, picture = stage.chat(), io.BytesIO()
    Image.new("RGB", (64, 64), "teal").save(picture, "PNG")
    cue = stage.cue(Say("Teal."))
    chat.run(cue, attachments=[{"name": "shot.png", "data": base64.b64encode(picture.getvalue()).decode()}])
    seen = stage.script.heard(cue)[-1]
    if chat.conversation["capabilities"]["images"] == "path":
        assert chat.items("user")[-1]["attachments"][0]["path"] in seen.text
    else:
        assert seen.images


@pytest.mark.only("copilot-extension", "cursor")  # The other adapters have this among their own tests.
def test_a_long_message_a_large_screenshot_and_a_huge_line_of_output_get_through(stage):
    chat, picture = stage.chat("autopilot"), stage.file(suffix=".png")
    Image.frombytes("RGB", (1275, 1275), random.Random(0).randbytes(3 * 1275**2)).save(picture)
    words = " ".join(f"año&{number}" for number in range(5000))
    long_write = Write(stage.file().name, "x" * 150_000 + "\n")
    cue = stage.cue(long_write, Shell("head -c 10000000 /dev/zero | tr '\\0' y"), Say("Seen."))
    assert chat.reply(chat.run(f"{words} {cue}", attachments=[{"path": str(picture)}])) == "Seen."
    assert any(seen.images for seen in stage.script.heard(words))
    assert [item["status"] for item in chat.items("tool")] == ["completed"] * 2
    assert chat.reply(chat.run(stage.cue(Say("Next.")))) == "Next."


@needs(agent=True)
def test_compact_leaves_the_model_the_summary_and_not_the_old_turns(stage):
    chat = stage.chat()
    old = stage.cue(Say("An old answer."))
    chat.run(old)
    focus = stage.cue(Say("The gist of it all."))
    chat.send(f"/compact {focus}", confirmed=True)
    assert chat.outcome == "command"
    marker = chat.until(lambda: [item for item in chat.items("notice") if item.get("summary")])[0]
    assert marker["summary"] == "The gist of it all."
    assert "tokens" in marker["text"]

    new = stage.cue(Say("A new answer."))
    chat.run(new)
    seen = stage.script.heard(new)[-1].text
    assert "The gist of it all." in seen
    assert old not in seen
    assert "An old answer." not in seen
    assert "An old answer." in chat.reply()


def test_the_terminal_client_gets_a_reply(stage, capabilities):
    stage.chat()
    if capabilities.modes == "instruction":
        stage.chat().run(stage.cue(Say("Confirmed.")))
    command = [
        sys.executable,
        "-m",
        "oar_ls",
        "ask",
        "--provider",
        stage.rig.provider,
        stage.cue(Say("From afar.")),
    ]
    done = subprocess.run(
        command,
        env=stage.home.env,
        cwd=stage.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert ("From afar." if capabilities.agent else ".png") in done.stdout
