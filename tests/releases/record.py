"""Keeps what this version stores, for every later one to open.

Run `python -m tests.releases.record` once, when a new store format is released. What it writes never changes.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from oar_ls.store.formats import MIGRATIONS
from tests.support.stage import Stage
from tests.vendors.script import Edit, Hold, Plan, Say, Shell, Think


def fill(stage):
    stage.client.request("oar/folder/trust", folder=str(stage.folder), trusted=True)
    stage.client.request("oar/provider/configure", provider="claude-api", monthlyCapUsd=25)
    chat, path = stage.new_chat(), stage.file("answer = 41\n", ".py")
    steps = [
        Think("Look first."),
        Edit(path.name, "41", "42"),
        Shell("mkdir out"),
        Shell("head -c 9000 long.txt"),
    ]
    (stage.folder / "long.txt").write_text("A long line. " * 1000)
    message = chat.send(
        stage.cue(*steps, Say("Le café est prêt. 東京")), attachments=[{"name": "a.txt", "data": "aGk="}]
    )
    chat.answer(chat.card(), "always")
    chat.ended(message)
    chat.request("oar/conversation/compact", focus=stage.cue(Say("The gist.")))
    chat.until(lambda: len(chat.turns) == 2 and chat.turns[-1].get("endedAt"))
    chat.run(stage.cue(Plan("1. Do more.")), mode="plan")
    chat.request("oar/composer/saveDraft", text="half a thought")

    stopped = stage.new_chat()
    message = stopped.send(stage.cue(Say("Halfway"), Hold()))
    stopped.until(stopped.reply)
    stopped.send("Still waiting", delivery="queue")
    stopped.request("oar/turn/stop")
    stopped.ended(message)
    stopped.request("oar/conversation/update", title="Stopped", archived=True)
    return [chat, stopped]


def main():
    target = Path(__file__).with_name(f"format-{len(MIGRATIONS)}")
    target.mkdir()
    with tempfile.TemporaryDirectory() as root:
        stage = Stage(root, "claude-api")
        try:
            exports = [
                json.loads(chat.request("oar/conversation/export", format="json")["text"])
                for chat in fill(stage)
            ]
        finally:
            stage.close()
        data = stage.home.oar / "data"
        for name in ("conversations", "changes"):
            shutil.copytree(data / name, target / "data" / name)
        shutil.copytree(stage.home.oar / "config", target / "config")
        shutil.copy(data / "secrets.json", target / "data")
        with closing(sqlite3.connect(data / "history.db")) as db:
            # Both are learned again from the vendor's program, and are its words rather than ours.
            db.execute("DELETE FROM cache")
            db.execute("UPDATE conversations SET agent = json_remove(agent, '$.commands')")
            db.commit()
            db.execute("VACUUM INTO ?", [str(target / "data" / "history.db")])
    (target / "expected.json").write_text(json.dumps(exports, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
