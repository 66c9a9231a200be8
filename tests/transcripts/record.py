"""Records the transcripts that the Python, TypeScript and Lua `apply` functions replay.

Run `python -m tests.transcripts.record` after a change to the events. What is expected of a replay is the
server's own snapshot at the end, so no `apply` is checked against itself.
"""

import json
import re
import tempfile
from pathlib import Path

from tests.support.stage import Stage
from tests.vendors.script import Ask, Edit, Hold, Plan, Read, Say, Shell, Subagent, Think, Todos


def work(stage, chat):
    path = stage.file("answer = 41\n", ".py")
    steps = [Think("Look first."), Todos(["Fix", "Check"]), Read(path.name), Edit(path.name, "41", "42")]
    message = chat.send(
        stage.cue(*steps, Shell("mkdir out && echo made"), Say("Fixed: é 漢 🙂\n\n- one", 9, 0.02))
    )
    chat.answer(chat.card(), "allow")
    chat.ended(message)


def queue(stage, chat):
    first = chat.send(stage.cue(Say("Working on it, at length.", 6, 0.02), Hold()))
    chat.until(lambda: "length" in chat.reply())
    one, two, three = (chat.send(text, delivery="queue") for text in ("One", "Two", "Three"))
    chat.send("A steer")
    chat.request("oar/queue/move", itemId=three, index=0)
    chat.request("oar/queue/edit", itemId=one, text="One, edited")
    chat.request("oar/queue/cancel", itemId=two)
    chat.request("oar/turn/stop")
    chat.ended(first)


def cards(stage, chat):
    errand = stage.cue(Say("Nothing to report."))
    message = chat.send(
        stage.cue(Ask("Which?", ["This", "That"]), Subagent(errand), Plan("1. Do this.")), mode="plan"
    )
    chat.answer(chat.card(), "This")
    chat.ended(message)


def streaming(stage, chat):
    chat.run(stage.cue(Shell("sleep 600", background=True), Say("Started.")), mode="autopilot")
    chat.send(stage.cue(Say("Still being written", 6, 0.05), Hold()))
    chat.until(lambda: "written" in chat.reply())


def main():
    with tempfile.TemporaryDirectory() as root:
        stage = Stage(root, "claude-api")
        try:
            for scene in (work, queue, cards, streaming):
                chat = stage.new_chat()
                scene(stage, chat)
                chat.request("oar/conversation/open")
                chat.until(lambda chat=chat: [event["type"] for event in chat.events].count("snapshot") == 2)
                last = max(index for index, event in enumerate(chat.events) if event["type"] == "snapshot")
                expected = {key: value for key, value in chat.events[last].items() if key != "type"}
                text = json.dumps({"events": chat.events[:last], "expected": expected}, ensure_ascii=False)
                text = re.sub(r"/\S+\.output", "/task.output", text)
                Path(__file__).with_name(f"{scene.__name__}.json").write_text(text.replace(root, "") + "\n")
        finally:
            stage.close()


if __name__ == "__main__":
    main()
