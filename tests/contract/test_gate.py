"""Tools, approvals, modes, and the cards that an agent can raise."""

import time

import pytest

from oar_ls.core.conversations import modes
from tests.vendors.script import Ask, Edit, OurTool, Plan, Read, Say, Shell, Subagent, Todos, Write

needs = pytest.mark.needs


@needs(modes="enforced")
def test_reads_and_edits_run_and_a_command_waits_for_approval(stage):
    chat, source, made = stage.chat(), stage.file("answer = 41\n"), stage.file()
    command = f"cp {source.name} {made.name} && echo copied-$((40 + 2))"
    message = chat.send(
        stage.cue(Read(source.name), Edit(source.name, "41", "42"), Shell(command), Say("Done."))
    )
    card = chat.card()
    assert card["card"]["tool"]["command"] == command
    assert source.read_text() == "answer = 42\n"
    chat.until(lambda: (chat.conversation["state"], chat.turns[-1]["status"]) == ("needsYou", "waiting"))
    time.sleep(0.5)
    assert not made.exists()
    chat.answer(card, "allow")

    turn = chat.ended(message)
    assert turn["status"] == "completed"
    assert made.read_text() == "answer = 42\n"
    assert len(chat.items("card")) == 1
    tools = {item["tool"]["kind"]: item for item in chat.items("tool", "completed")}
    assert tools["read"]["tool"]["paths"] == [source.name]
    assert (
        "+answer = 42" in tools["edit"]["tool"]["diffs"][0]["patch"]
        or "+42" in tools["edit"]["tool"]["diffs"][0]["patch"]
    )
    assert "copied-42" in tools["command"]["text"]

    undone = chat.request("oar/turn/undo", turnId=turn["id"])
    assert sorted(undone["restored"]) == [source.name, made.name]
    assert source.read_text() == "answer = 41\n"
    assert not made.exists()


@needs(modes="enforced")
def test_a_denial_reaches_the_model_and_a_secret_file_is_asked_about(stage):
    chat, made = stage.chat(), stage.file()
    (stage.folder / ".env").write_text("TOKEN=hunter-two\n")
    message = chat.send(stage.cue(Shell(f"touch {made.name}"), Read(".env"), Say("As you wish.")))
    chat.answer(chat.card(), "deny", text="not on a Friday")
    card = chat.card()
    assert card["card"]["tool"]["paths"] == [".env"]
    chat.answer(card, "deny")

    assert chat.reply(chat.ended(message)) == "As you wish."
    assert not made.exists()
    assert stage.script.heard("not on a Friday")
    assert not stage.script.heard("hunter-two")
    assert len(chat.items("tool", "denied")) == 2


@needs(modes="enforced")
def test_a_policy_that_throws_denies(stage):
    chat, made = stage.chat("autopilot"), stage.file()
    with stage.rules_unreadable():
        turn = chat.ended(chat.send(stage.cue(Shell(f"touch {made.name}"), Say("Could not."))))
    assert chat.reply(turn) == "Could not."
    assert not made.exists()


@needs(modes="enforced")
def test_stop_closes_a_pending_card(stage):
    chat, made = stage.chat(), stage.file()
    message = chat.send(stage.cue(Shell(f"touch {made.name}")))
    card = chat.card()
    calls = len(stage.script.seen)
    chat.request("oar/turn/stop")
    assert chat.ended(message)["status"] == "stopped"
    assert chat.item(card["id"])["status"] == "expired"
    cue = stage.cue(Say("Still here."))
    assert chat.reply(chat.run(cue)) == "Still here."
    assert all(cue in seen.text for seen in stage.script.seen[calls:]), "the model was called after Stop"
    assert not made.exists()


@needs(Shell, modes=("instruction", "none"), agent=True)
def test_an_ungated_agents_own_requests_become_cards(stage):
    chat = stage.chat()
    message = chat.send(stage.cue(Shell("touch first"), Shell("touch second"), Say("Done.")))
    chat.answer(chat.card(), "allow")
    card = chat.card()
    assert card["card"]["tool"]["command"] == "touch second"
    chat.answer(card, "deny")
    chat.ended(message)
    assert [item["status"] for item in chat.items("tool")] == ["completed", "denied"]
    assert not (stage.folder / "second").exists()


@needs(Plan, modes="enforced")
def test_a_plan_is_revised_and_then_implemented_in_autopilot(stage):
    chat, by_tool, by_shell = stage.chat("plan"), stage.file(), stage.file()
    work = [Write(by_tool.name, "made\n"), Shell(f"awk 'BEGIN {{ print > \"{by_shell.name}\" }}'")]
    chat.run(stage.cue(*work, Plan("1. Make one file.")))
    first = chat.card()
    assert (first["card"]["type"], first["text"].strip()) == ("plan", "1. Make one file.")
    assert modes.INSTRUCTIONS["plan"] in stage.script.seen[-1].text

    chat.answer(first, "revise", text=stage.cue(Plan("1. Make two files.")))
    second = chat.card()
    assert second["text"].strip() == "1. Make two files."
    assert not by_tool.exists()
    assert not by_shell.exists()

    stage.script.on("Implement the plan.", *work, Say("Implemented."))
    chat.answer(second, "autopilot")
    chat.until(lambda: "Implemented." in chat.reply() and chat.turns[-1]["status"] == "completed")
    assert chat.conversation["mode"] == "autopilot"
    assert by_tool.read_text() == "made\n"
    assert by_shell.exists()
    assert [item["card"]["type"] for item in chat.items("card")] == ["plan", "plan"]


@needs(Subagent, modes="enforced", subagents=True)
def test_a_subagent_is_recorded_and_bound_by_the_mode(stage):
    chat, asked, refused = stage.chat(), stage.file(), stage.file()
    errand = stage.cue(Shell(f"touch {asked.name}"), Say("Errand done."))
    message = chat.send(stage.cue(Subagent(errand), Say("All done.")))
    card = chat.card()
    chat.until(lambda: chat.conversation["state"] == "needsYou")
    chat.answer(card, "allow")
    assert chat.reply(chat.ended(message)) == "All done."
    assert asked.exists()
    (subagent,) = chat.items("subagent", "completed")
    record = [item for item in chat.items() if item.get("parentId") == subagent["id"]]
    assert any(item.get("tool", {}).get("command") == f"touch {asked.name}" for item in record)
    assert any("Errand done." in item["text"] for item in [subagent, *record])

    errand = stage.cue(Shell(f"touch {refused.name}"), Say("Could not."))
    chat.run(stage.cue(Subagent(errand), Say("Nor could it.")), mode="plan")
    assert not refused.exists()


@needs(Ask, questions=True)
def test_a_question_takes_several_choices_or_free_text(stage):
    chat = stage.chat()
    steps = [
        Ask("Which toppings?", ["Olives", "Capers", "Basil"], multiple=True),
        Ask("Which size?", ["S", "L"]),
    ]
    message = chat.send(stage.cue(*steps, Say("Ordered.")))
    card = chat.card()
    (question,) = card["card"]["questions"]
    assert question["multiple"]
    choices = {choice["label"]: choice["id"] for choice in question["choices"]}
    chat.answer(card, answers={question["id"]: [choices["Olives"], choices["Basil"]]})
    chat.answer(chat.card(), text="as big as a wheel")

    assert chat.reply(chat.ended(message)) == "Ordered."
    seen = stage.script.heard("as big as a wheel")[-1].text
    assert seen.count("Basil") == seen.count("Olives") > seen.count("Capers")


@needs(Todos, local=True)
def test_the_todo_list_is_live(stage):
    chat = stage.chat()
    chat.run(stage.cue(Todos(["Read", "Write"]), Say("Listed.")))
    expected = [{"text": "Read", "status": "running"}, {"text": "Write", "status": "pending"}]
    chat.until(lambda: chat.conversation["todos"] == expected)


@needs(OurTool, local=True)
def test_our_tools_can_be_called(stage):
    chat = stage.chat()
    chat.run(stage.cue(OurTool("relay_tool", {"action": "list"}), Say("Listed.")))
    assert (
        f"{stage.rig.provider}"
        in stage.script.heard("Ready providers:")[-1].text.partition("Ready providers:")[2]
    )
    assert not chat.items("card")
