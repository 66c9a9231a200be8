"""Random sends, steers, stops and answers from two windows, while servers, agents and editors are killed.

`OAR_FAULT_KILLS=1000` makes this the long run, and `OAR_FAULT_SEED` another one.
"""

import json
import os
import random
import re
import time
from contextlib import suppress

import pytest

from tests.support.client import ENDED, Refused, alive, until
from tests.support.stage import kill_agents
from tests.vendors.script import Read, Say, Shell

KILLS = int(os.environ.get("OAR_FAULT_KILLS", "12"))
SEED = int(os.environ.get("OAR_FAULT_SEED", "1"))
KILLS_PER_CONVERSATION = 12
RECAP = re.compile(r"<last-moments>.*?</last-moments>", re.DOTALL)
"""It quotes messages as a record, and asks for nothing."""


class Run:
    def __init__(self, stage, seed):
        self.stage = stage
        self.random = random.Random(seed)
        self.windows = [stage.home.connect(), stage.home.connect()]
        self.processes = []
        self.file = stage.file("text")

    def begin_conversation(self):
        self.id = self.windows[0].create("claude-api").id
        self.windows[1].open(self.id)
        self.sent = {}

    def act(self):
        chat = self.random.choice(self.windows).chat(self.id)
        (action,) = self.random.choices([self.send, self.stop, self.answer, self.resume], [5, 1, 3, 2])
        action(chat)
        time.sleep(self.random.choice([0, 0.01, 0.05, 0.2]))

    def send(self, chat):
        slow = Say("Some words. " * 5, chunks=10, pause=0.01)
        steps = self.random.choice([[slow], [slow, Read(self.file.name), slow], [Shell("touch made"), slow]])
        cue = self.stage.cue(*steps)
        self.sent[chat.send(cue, delivery=self.random.choice(["steer", "queue"]))] = cue

    def stop(self, chat):
        chat.request("oar/turn/stop")

    def answer(self, chat):
        for card in chat.items("card", "pending"):
            with suppress(Refused):
                chat.request(
                    "oar/card/answer", itemId=card["id"], choices=[self.random.choice(["allow", "deny"])]
                )

    def resume(self, chat):
        chat.request("oar/queue/resume")

    def kill(self):
        index = self.random.randrange(2)
        window, victim = self.windows[index], self.random.choice(["server", "agent", "editor"])
        self.processes += window.descendants()
        if victim == "agent":
            kill_agents(window)
            return
        window.kill() if victim == "server" else window.leave()
        self.windows[index] = self.stage.home.connect()
        self.windows[index].open(self.id)

    def check(self):
        chat = self.windows[0].chat(self.id)

        def at_rest():
            self.answer(chat)
            self.resume(chat)
            return not chat.items(status="queued") and all(turn["status"] in ENDED for turn in chat.turns)

        chat.until(at_rest)
        message = chat.send(self.stage.cue(Say("Still working.")), delivery="queue")
        chat.until(lambda: at_rest() and chat.item(message))
        if chat.ended(message)["status"] != "completed":  # Its agent was being killed as it was sent.
            chat.run(self.stage.cue(Say("Still working.")))

        record = json.loads(chat.request("oar/conversation/export", format="json")["text"])
        items, turns = record["items"], {turn["id"]: turn for turn in record["turns"]}
        assert all(item["status"] not in ("running", "sending", "pending") for item in items)
        messages = {item["id"]: item for item in items if item["kind"] == "user"}
        for message_id, cue in self.sent.items():
            message, heard = messages[message_id], self.stage.script.heard(cue)
            assert message["text"] == cue
            assert message["status"] == "delivered" or (
                message["status"] == "undelivered" and message["actions"]
            )
            asked = (RECAP.sub("", seen.text).count(cue) for seen in heard)
            assert max(asked, default=0) <= 1, f"{cue} was doubled"
            assert heard or turns[message["turnId"]]["status"] != "completed", f"{cue} was lost"


@pytest.mark.timeout(120 + 15 * KILLS)
def test_no_message_is_lost_or_doubled_and_nothing_is_left_stuck(own_stage):
    run = Run(own_stage, SEED)
    for done in range(0, KILLS, KILLS_PER_CONVERSATION):
        run.begin_conversation()
        for _ in range(min(KILLS_PER_CONVERSATION, KILLS - done)):
            for _ in range(run.random.randint(2, 7)):
                run.act()
            run.kill()
        run.check()
        run.processes = alive(run.processes)
        own_stage.script.seen.clear()

    for window in run.windows:
        run.processes += window.descendants()
        window.leave()
    for client in own_stage.home.clients:
        client.process.wait(60)
    until(lambda: not alive(run.processes), lambda: [process.cmdline() for process in alive(run.processes)])
    assert "Traceback" not in own_stage.home.log()
