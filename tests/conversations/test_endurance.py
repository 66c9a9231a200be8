"""Agents that vanish, fall silent or say odd things; a store that fails under a turn; a very long chat."""

import json
import resource
import sqlite3
import sys
from contextlib import closing

import psutil

from tests.support.client import alive, refusal, until
from tests.support.stage import kill_agents
from tests.vendors.script import Hold, Say, Shell


def server_with(setup):
    return (sys.executable, "-c", f"{setup}\nfrom oar_ls.cli import main\nraise SystemExit(main())")


def warnings(client):
    return [
        each["params"]["message"] for each in client.notifications if each["method"] == "window/showMessage"
    ]


def test_an_idle_session_that_was_dropped_unnoticed_is_resumed_for_the_next_message(stage):
    chat, earlier, cue = stage.new_chat(), stage.cue(Say("Noted.")), stage.cue(Say("Back."))
    chat.run(earlier)
    for process in alive(stage.client.descendants()):
        if "claude" in process.name():
            process.suspend()
    message = chat.send(cue)
    chat.until(lambda: chat.item(message).get("status") == "sending")
    kill_agents(stage.client)
    assert chat.reply(chat.ended(message)) == "Back."
    seen = stage.script.heard(cue)[-1].text
    assert (earlier in seen, seen.count(cue)) == (True, 1)


def test_silence_is_shown_until_the_agent_speaks_and_stop_ends_a_frozen_agent(stage):
    impatient = "from oar_ls.core.conversations import turn\nturn._QUIET_SECONDS = turn._STOP_SECONDS = 1"
    assert stage.client
    client, first, second = stage.home.connect(command=server_with(impatient)), Hold(), Hold()
    chat = client.create("claude-api")
    message = chat.send(stage.cue(first, Say("Here."), second))
    first.wait()
    since = chat.until(lambda: chat.turns[-1].get("quietSince"))
    first.release()
    chat.until(lambda: chat.reply() and chat.turns[-1].get("quietSince", 0) > since)

    frozen = [process for process in alive(client.descendants()) if "claude" in process.name()]
    for process in frozen:
        process.suspend()
    chat.request("oar/turn/stop")
    turn = chat.ended(message)
    assert (turn["status"], turn.get("quietSince")) == ("stopped", None)
    until(lambda: not alive(frozen), "the agent to be ended")
    client.close()


def test_half_an_emoji_from_the_agent_spoils_nothing(stage):
    chat = stage.chat()
    assert chat.reply(chat.run(stage.cue(Say("Truncated \ud83d", 1)))) == "Truncated \ufffd"
    assert stage.client.request("oar/conversation/search", query="truncated")["hits"]


def test_an_interrupted_turns_changes_can_be_undone(own_stage):
    stage, hold = own_stage, Hold()
    stage.home.settings["idle_workers"] = 0
    chat, made = stage.chat("autopilot"), stage.file()
    message = chat.send(stage.cue(Shell(f"echo new > {made.name}"), hold))
    hold.wait()
    stage.client.kill()
    chat = stage.client.open(chat.id)
    turn = chat.ended(message)
    chat.until(lambda: "changes" in chat.turns[-1])
    assert chat.request("oar/turn/undo", turnId=turn["id"], paths=[made.name])["restored"] == [made.name]


def test_a_turn_that_could_not_be_stored_does_not_stay_busy(own_stage):
    stage, chat, hold = own_stage, own_stage.chat(), Hold()
    message = chat.send(stage.cue(Say("Before."), hold, Say("Lost.")))
    chat.until(lambda: chat.reply() == "Before.")
    server = psutil.Process(stage.client.process.pid)
    server.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    hold.release()
    until(lambda: any("A turn had to end" in text for text in warnings(stage.client)), "the warning")
    server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert (chat.ended(message)["status"], chat.reply()) == ("interrupted", "Before.")


def test_damage_under_a_running_turn_ends_it_and_is_set_aside_by_the_next_server(own_stage):
    stage, chat, hold = own_stage, own_stage.chat("autopilot"), Hold()
    client, made, data = stage.client, stage.file(), stage.home.oar / "data"
    chat.send(stage.cue(Say("Before."), hold, Shell(f"touch {made.name}")))
    chat.until(chat.reply)
    agents = [process for process in client.descendants() if "claude" in process.name()]
    with closing(sqlite3.connect(data / "history.db")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with (data / "history.db").open("r+b") as file:
            file.write(b"\xff" * (data / "history.db").stat().st_size)
        hold.release()
        until(lambda: any("is damaged" in text for text in warnings(client)), "the warning")
    until(lambda: not alive(agents), "the agent to end")
    assert refusal(chat.send, "More").code == "storage"
    client.leave()
    client.process.wait(60)

    assert stage.client.request("oar/conversation/list") == {"conversations": []}
    assert len(list(data.glob("history.damaged-*.db"))) == 1


COUNTING = """
import sqlite3
connect = sqlite3.connect
def counting(*arguments, **options):
    connection, tally = connect(*arguments, **options), open({path!r}, "ab", 0)
    connection.set_progress_handler(lambda: not tally.write(b"."), 20)
    return connection
sqlite3.connect = counting
"""


def test_opening_and_streaming_cost_the_same_in_a_chat_of_5000_messages(stage, tmp_path):
    """The cost is SQLite's own count of its steps, which no load on the machine changes."""
    short, long = stage.new_chat(), stage.new_chat()
    for chat in (short, long):
        chat.run(stage.cue(Say("Noted.")))
    stage.client.kill()
    with closing(sqlite3.connect(stage.home.oar / "data" / "history.db")) as db, db:
        for chat, count in ((short, 100), (long, 5000)):
            for number in range(1, count):
                turn = chat.turns[0] | {"id": f"turn-{number}"}
                item = chat.items("reply")[0] | {"id": f"item-{number}", "turnId": turn["id"]}
                item["position"] += number
                db.execute(
                    "INSERT INTO turns VALUES (NULL, ?, ?, ?)", (chat.id, turn["id"], json.dumps(turn))
                )
                db.execute(
                    "INSERT INTO items VALUES (NULL, ?, ?, ?, ?, NULL, 0, 0, ?)",
                    (chat.id, item["id"], item["position"], turn["id"], json.dumps(item)),
                )
            db.execute("UPDATE conversations SET seq = seq + ? WHERE id = ?", (count, chat.id))

    tally = tmp_path / "tally"
    client = stage.home.connect(command=server_with(COUNTING.format(path=str(tally))))

    def steps(conversation_id):
        before = tally.stat().st_size
        client.open(conversation_id).run(stage.cue(Say("word " * 200, chunks=200)))
        return tally.stat().st_size - before

    assert steps(long.id) < 2 * steps(short.id)
    client.close()
