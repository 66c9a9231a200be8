import json
import sqlite3
import unicodedata
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oar_ls.store.history import PAGE
from tests.support.client import refusal
from tests.vendors.script import Fail, Hold, Plan, Say, Shell, Think


def listed(stage, **params):
    return {
        each["id"]: each for each in stage.client.request("oar/conversation/list", **params)["conversations"]
    }


def hits(stage, query):
    return stage.client.request("oar/conversation/search", query=query)["hits"]


def test_a_long_conversation_is_read_in_pages(stage):
    chat = stage.new_chat()
    steps = [step for number in range(30) for step in (Think(f"Thought {number}"), Say(f"Reply {number}"))]
    for _ in range(3):
        chat.run(stage.cue(*steps))
    whole = chat.items()

    chat = stage.client.open(chat.id)
    items, turns, cursor = chat.items(), chat.turns, chat.older_cursor
    assert len(items) == PAGE
    while cursor:
        page = chat.request("oar/conversation/history", cursor=cursor)
        items, turns, cursor = page["items"] + items, page["turns"] + turns, page.get("olderCursor")
    assert items == whole
    assert {turn["id"] for turn in turns} == {item["turnId"] for item in whole}
    assert refusal(chat.request, "oar/conversation/history", cursor="1; DROP").code == "invalid"


def test_the_list_is_paged_and_knows_folders_and_the_archive(stage, tmp_path):
    made = [stage.new_chat(folder=str(tmp_path)).id for _ in range(5)]
    found, params = [], {}
    while params is not None:
        page = stage.client.request("oar/conversation/list", folder=str(tmp_path), limit=2, **params)
        found += [each["id"] for each in page["conversations"]]
        params = {"cursor": page["nextCursor"]} if "nextCursor" in page else None
    assert sorted(found) == sorted(made)

    stage.client.request(
        "oar/conversation/update", conversationId=made[0], archived=True, title=" Old \n one "
    )
    assert made[0] not in listed(stage)
    assert listed(stage, archived=True)[made[0]]["title"] == "Old one"


@pytest.fixture(scope="module")
def searchable(shared_stage):
    chat = shared_stage.new_chat()
    chat.run(
        shared_stage.cue(Say('Le café est prêt. 東京都の天気です。 Straße: call foo_bar("x") AND NOT y*'))
    )
    return chat


@pytest.mark.parametrize(
    "query",
    [
        "cafe",
        "CAFÉ pret",
        unicodedata.normalize("NFD", "prêt"),
        "天気",
        "京都",
        "strasse",
        'foo_bar("x")',
        "AND NOT y*",
        "caf",
    ],
)
def test_search_finds_what_people_type(stage, searchable, query):
    (hit,) = hits(stage, query)
    assert (hit["conversationId"], hit["itemId"]) == (searchable.id, searchable.items("reply")[0]["id"])
    assert "東京都" in hit["snippet"]


@pytest.mark.parametrize("query", ["", '"', "café tea", "気天"])
def test_search_finds_nothing_else(stage, searchable, query):
    assert hits(stage, query) == []


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from('"*^:(){}-+\\\0 a漢é') | st.characters(), max_size=12))
def test_any_text_is_a_valid_query(stage, query):
    assert isinstance(hits(stage, query), list)


def test_export_holds_the_conversation_and_no_key(stage):
    chat = stage.new_chat(mode="autopilot")
    stage.file(f"```\n{stage.rig.key}\n").rename(stage.folder / "notes.md")
    cue = stage.cue(Think("Hm."), Shell("cat notes.md"), Say(f"It is {stage.rig.key}.", 4, 0.05))
    chat.run(cue)
    document = chat.request("oar/conversation/export")
    assert document["fileName"] == f"{cue}.md"
    assert f"## You\n\n{cue}\n\n## Claude API\n\n> *Thinking:* Hm." in document["text"]
    assert "````\n```\n[key]\n````\n\nIt is [key]." in document["text"]
    assert json.loads(chat.request("oar/conversation/export", format="json")["text"])["items"] == chat.items()
    with closing(sqlite3.connect(stage.home.oar / "data" / "history.db")) as db:
        assert not db.execute("SELECT * FROM events WHERE data LIKE '%sk-ant%'").fetchall()
    assert not any(
        stage.rig.key.encode() in path.read_bytes() for path in (stage.home.oar / "data").glob("history.db*")
    )


def test_a_draft_is_kept_until_it_is_sent(stage):
    chat = stage.chat()
    chat.request("oar/composer/saveDraft", text="half a thou")
    stage.client.kill()
    assert stage.client.request("oar/conversation/open", conversationId=chat.id)["draft"] == "half a thou"
    chat = stage.client.chat(chat.id)
    chat.run(stage.cue(Say("Done.")))
    assert chat.request("oar/conversation/open")["draft"] == ""


def test_fork_and_continue_with_are_seeded_and_outlive_their_source(stage):
    chat, secret = stage.new_chat(), stage.file("contents of a file outside the chat")
    first = chat.run(
        stage.cue(Say(f"Zanzibar. See @{secret}")), attachments=[{"name": "a.txt", "data": "aGk="}]
    )
    chat.run(stage.cue(Say("Timbuktu.")))
    fork = stage.client.chat(chat.request("oar/conversation/fork", turnId=first["id"])["conversation"]["id"])
    moved = stage.client.chat(
        chat.request("oar/conversation/fork", provider="deepseek")["conversation"]["id"]
    )

    files = stage.home.oar / "data" / "conversations"
    chat.send(stage.cue(hold := Hold()))
    hold.wait()
    chat.request("oar/conversation/delete")
    assert not (files / chat.id).exists()
    assert refusal(chat.request, "oar/conversation/open").code == "notFound"
    assert {hit["conversationId"] for hit in hits(stage, "zanzibar")} == {fork.id, moved.id}
    assert (files / fork.id) in (files / fork.items("user")[0]["attachments"][0]["path"]).parents

    for copy, rig, knows_second in ((fork, "claude-api", False), (moved, "deepseek", True)):
        cue = stage.cue(Say("Carrying on."))
        copy.run(cue)
        seen = stage.script.heard(cue)[-1]
        assert (seen.key, "Zanzibar" in seen.text, "Timbuktu" in seen.text) == (
            stage.home.rigs[rig].key,
            True,
            knows_second,
        )
        assert secret.read_text() not in seen.text
        assert copy.reply().endswith("Carrying on.")


def test_a_failed_compaction_leaves_the_session_in_place(stage):
    chat = stage.new_chat()
    old = stage.cue(Say("Noted."))
    chat.run(old)
    chat.request("oar/conversation/compact", focus=(focus := stage.cue(Fail(400))))
    chat.until(lambda: chat.turns[-1]["status"] == "failed")
    chat.request("oar/turn/retry", turnId=chat.turns[-1]["id"])
    chat.until(lambda: [turn["status"] for turn in chat.turns[1:]] == ["failed", "failed"])
    assert [item["text"] for item in chat.items("notice")] == [f"/compact {focus}"] * 2
    cue = stage.cue(Say("Still here."))
    chat.run(cue)
    assert old in stage.script.heard(cue)[-1].text
    assert "<earlier-conversation>" not in stage.script.heard(cue)[-1].text


def test_compact_asks_before_it_ends_background_work(stage):
    chat = stage.new_chat(mode="autopilot")
    chat.run(stage.cue(Shell("sleep 777", background=True), Say("Started.")))
    assert refusal(chat.send, "/compact").code == "confirmationNeeded"
    chat.send(f"/compact {stage.cue(Say('The gist.'))}", confirmed=True)
    chat.until(lambda: [task["status"] for task in chat.tasks] == ["stopped"])


def test_a_renamed_folders_conversations_are_listed_and_can_be_relinked(stage, tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    before.mkdir()
    chat = stage.new_chat(folder=str(before), mode="autopilot")
    chat.run(stage.cue(Say("Noted.")))
    before.rename(after)
    assert listed(stage, folder=str(after))[chat.id]["folderMissing"]
    assert [action["id"] for action in chat.request("oar/composer/describe")["banners"][0]["actions"]] == [
        "relink"
    ]

    message = chat.send(stage.cue(Shell("touch here"), Say("Moved.")))
    turn = chat.ended(message)
    assert (turn["failure"]["code"], chat.item(message)["status"]) == ("folderMissing", "undelivered")
    chat.request("oar/conversation/update", folder=str(after))
    chat.request("oar/turn/retry", turnId=turn["id"])
    chat.until(lambda: "Moved." in chat.reply())
    assert (after / "here").exists()


def test_a_reply_is_unread_until_an_editor_has_shown_it(stage):
    chat = stage.new_chat()
    message = chat.send(stage.cue(hold := Hold(), Say("Done.")))
    chat.request("oar/conversation/close")
    hold.release()
    chat.until(lambda: listed(stage)[chat.id]["state"] == "unread")
    chat.request("oar/conversation/update", read=True)
    assert listed(stage)[chat.id]["state"] == "idle"
    assert stage.client.open(chat.id).ended(message)["status"] == "completed"


def test_continue_with_takes_along_the_plan_on_the_board(stage):
    chat = stage.chat("plan")
    chat.run(stage.cue(Plan("1. Paint the shed.")))
    copy = chat.request("oar/conversation/fork", provider="deepseek")["conversation"]
    assert copy["state"] == "needsYou"
    moved = stage.client.chat(copy["id"])
    moved.answer(moved.card(), "autopilot", text=(cue := stage.cue(Say("Painted."))))
    moved.until(lambda: "Painted." in moved.reply())
    assert "1. Paint the shed." in stage.script.heard(cue)[-1].text
    chat.answer(chat.card(), "stop")


def test_continue_with_can_resend_what_never_arrived(stage):
    chat = stage.new_chat(provider="cursor")
    message = chat.send(stage.cue(Say("Got it.")))
    chat.ended(message)
    moved = stage.client.chat(
        chat.request("oar/conversation/fork", provider="deepseek")["conversation"]["id"]
    )
    (resend,) = moved.item(message)["actions"]
    stage.client.request(resend["request"]["method"], **resend["request"]["params"])
    moved.until(lambda: moved.reply() == "Got it.")
    assert chat.item(message)["status"] == "undelivered"


def test_relinking_ends_the_background_work_that_it_warned_of(stage, tmp_path):
    chat = stage.new_chat(mode="autopilot")
    chat.run(stage.cue(Shell("sleep 778", background=True), Say("Started.")))
    assert refusal(chat.request, "oar/conversation/update", folder=str(tmp_path)).code == "confirmationNeeded"
    chat.request("oar/conversation/update", folder=str(tmp_path), confirmed=True)
    chat.until(lambda: [task["status"] for task in chat.tasks] == ["stopped"])
