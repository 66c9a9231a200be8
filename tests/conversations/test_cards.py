import json

import pytest

from oar_ls.core.conversations.answers import read_answer
from oar_ls.core.conversations.calls import describe
from oar_ls.protocol.chat import AnswerParams
from oar_ls.protocol.common import Choice
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Card, Question
from oar_ls.providers.requests import ToolCall
from tests.support.client import refusal
from tests.vendors.script import Ask, Edit, Plan, Read, Say, Shell, Write


def test_always_allow_is_remembered_for_the_folder_until_it_is_removed(stage):
    chat, folder = stage.chat(), str(stage.folder)
    message = chat.send(
        stage.cue(Shell("mkdir one"), Shell("mkdir two"), Shell("mkdir three && touch four"), Say("Done."))
    )
    chat.answer(chat.card(), "always")
    card = chat.card()
    assert card["card"]["tool"]["command"] == "mkdir three && touch four"
    chat.answer(card, "deny")
    chat.ended(message)
    assert [(stage.folder / name).exists() for name in ("one", "two", "three")] == [True, True, False]

    (rule,) = stage.client.request("oar/rule/list", folder=folder)["rules"]
    assert "mkdir" in rule["label"]
    stage.client.request("oar/rule/remove", ruleId=rule["id"])
    message = chat.send(stage.cue(Shell("mkdir five"), Say("Done.")))
    chat.answer(chat.card(), "deny")
    chat.ended(message)


def test_a_bad_answer_leaves_the_card_open_and_the_first_good_one_wins(stage):
    chat, made = stage.chat("ask"), stage.file()
    message = chat.send(stage.cue(Write(made.name, "new\n"), Say("Done.")))
    card = chat.card()
    assert "+new" in card["card"]["tool"]["diffs"][0]["patch"]
    for bad in ({}, {"choices": ["yes"]}, {"choices": ["allow", "deny"]}, {"text": "allow"}):
        assert refusal(chat.request, "oar/card/answer", itemId=card["id"], **bad).code == "invalid"
    assert not made.exists()
    chat.answer(card, "deny")
    assert refusal(chat.answer, card, "allow").code == "cardClosed"
    chat.ended(message)
    assert not made.exists()


def test_the_vendors_own_allow_rules_do_not_bypass_the_policy(own_stage):
    stage, made = own_stage, own_stage.file()
    settings = {
        "permissions": {"allow": ["Bash", "Read", "Edit"], "defaultMode": "acceptEdits"},
        "disableAllHooks": True,
    }
    (stage.home.user / ".claude").mkdir(exist_ok=True)
    (stage.home.user / ".claude" / "settings.json").write_text(json.dumps(settings))
    chat = stage.chat()
    message = chat.send(stage.cue(Shell(f"touch {made.name}"), Say("Done.")))
    chat.answer(chat.card(), "deny")
    chat.ended(message)
    assert not made.exists()


def test_a_question_expires_with_its_agent(stage):
    chat = stage.new_chat()
    message = chat.send(stage.cue(Ask("Which?", ["This", "That"])))
    card = chat.card()
    stage.kill_agents()
    assert chat.ended(message)["status"] == "failed"
    assert chat.item(card["id"])["status"] == "expired"
    refused = refusal(chat.answer, card, text="half of an ans")
    assert (refused.code, "Expired" in str(refused)) == ("cardClosed", True)


@pytest.mark.parametrize(("choice", "mode"), [("agent", "agent"), ("stop", "plan")])
def test_the_plan_board_can_end_the_work(stage, choice, mode):
    chat = stage.chat("plan")
    turn = chat.run(stage.cue(Plan("1. Think.")))
    assert refusal(chat.answer, chat.card(), "revise").code == "invalid"
    chat.answer(chat.card(), choice)
    chat.until(lambda: chat.conversation["state"] == "idle")
    assert (chat.conversation["mode"], chat.turns[-1]["id"]) == (mode, turn["id"])


def test_the_plan_board_outlives_the_server_and_takes_an_edited_plan(stage):
    chat = stage.chat("plan")
    chat.run(stage.cue(Plan("1. Think.")))
    stage.client.kill()
    chat = stage.client.open(chat.id)
    chat.answer(chat.card(), "autopilot", text=stage.cue(Say("As edited.")))
    chat.until(lambda: "As edited." in chat.reply())


def test_an_edit_to_an_unsaved_file_asks_and_keeps_both_changes(stage):
    editor, path = stage.home.connect(editor=True), stage.file("one\ntwo\nthree\n")

    def save(params):
        path.write_text("ONE\ntwo\nthree\n")
        editor.notify("oar/editor/unsaved", paths=[])
        return {}

    editor.answers["oar/editor/save"] = save
    editor.notify("oar/editor/unsaved", paths=[str(path)])
    editor.request("oar/conversation/list")
    chat = stage.chat("autopilot")
    edit = [Read(path.name), Edit(path.name, "three", "THREE")]
    message = chat.send(stage.cue(*edit, *edit, Say("Done.")))
    card = chat.card()
    assert "unsaved" in card["text"]
    chat.answer(card, "allow")
    chat.ended(message)
    assert path.read_text() == "ONE\ntwo\nTHREE\n"
    editor.close()


def test_document_sync_alone_protects_an_unsaved_file(stage):
    chat, path = stage.chat("autopilot"), stage.file("on disk\n")
    document = {"uri": path.as_uri(), "languageId": "text", "version": 1, "text": "only in the buffer\n"}
    stage.client.notify("textDocument/didOpen", textDocument=document)
    message = chat.send(f"{stage.cue(Edit(path.name, 'disk', 'DISK'), Say('Done.'))} @{path.name}")
    chat.answer(chat.card(), "deny")
    chat.ended(message)
    assert stage.script.heard("only in the buffer")
    assert path.read_text() == "on disk\n"


FORM = Card(
    type="question",
    title="",
    questions=[
        Question(id="size", text="Size?", choices=[Choice(id="s", label="Small")], free_text=False),
        Question(id="count", text="How many?", type="integer"),
        Question(id="note", text="Anything else?", required=False),
    ],
)


def answered(answers):
    return read_answer(FORM, AnswerParams(conversation_id="", item_id="", answers=answers))


def test_a_form_is_read_by_its_fields():
    answer = answered({"size": "s", "count": [" 3 "], "note": ""})
    assert (answer.values, answer.outcome) == ({"size": ["s"], "count": ["3"]}, "Small; 3")
    assert answered({}).values == {}


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"size": "xl", "count": "1"}, "no choice 'xl'"),
        ({"size": "s", "count": "1.5"}, "a whole number"),
        ({"size": "s", "count": ["1", "2"]}, "one answer"),
        ({"size": "s"}, "needs an answer"),
        ({"colour": "red"}, "no question 'colour'"),
        (None, "several questions"),
    ],
)
def test_a_wrong_form_names_the_cause(answers, cause):
    with pytest.raises(OarError, match=cause):
        answered(answers)


@pytest.mark.parametrize(
    ("cwd", "detail"), [(None, None), ("/project", None), ("/elsewhere", "In /elsewhere")]
)
def test_a_command_says_where_it_runs_if_not_in_the_folder(cwd, detail):
    call = ToolCall(id="1", name="Shell", kind="command", command="rm -r build", cwd=cwd)
    assert describe(call, "/project").detail == detail
