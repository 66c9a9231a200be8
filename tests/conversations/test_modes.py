"""A mode binds from the moment that it is picked, whatever was waiting or is sent again."""

from tests.vendors.script import Fail, Hold, OurTool, Say, Shell, Subagent


def test_a_waiting_approval_is_judged_again_when_the_mode_is_lowered(stage):
    chat, made = stage.chat(), stage.file()
    message = chat.send(stage.cue(Shell(f"touch {made.name}"), Say("Done.")))
    first = chat.card()
    chat.pick(mode="ask")
    assert chat.item(first["id"])["status"] == "expired"
    second = chat.card()
    assert second["card"]["tool"] == first["card"]["tool"]

    chat.pick(mode="plan")
    assert chat.ended(message)["status"] == "completed"
    assert (chat.item(second["id"])["status"], chat.items("tool")[0]["status"]) == ("expired", "denied")
    assert not made.exists()


def test_a_waiting_message_does_not_undo_a_lowering(stage):
    chat, hold = stage.chat("autopilot"), Hold()
    chat.send(stage.cue(hold, Say("Done.")))
    waiting = chat.send(stage.cue(Say("Next.")), mode="autopilot", delivery="queue")
    chat.pick(mode="ask")
    hold.release()
    assert (chat.ended(waiting)["mode"], chat.conversation["mode"]) == ("ask", "ask")


def test_retry_takes_the_mode_and_model_that_were_picked_since(stage):
    chat, cue = stage.chat(), stage.cue(Fail(400))
    turn = chat.ended(chat.send(cue, mode="autopilot", model="no-such-model"))
    chat.pick(mode="ask", model="claude-sonnet-4-6")
    stage.script.on(cue, Say("Now."))
    chat.request("oar/turn/retry", turnId=turn["id"])
    chat.until(lambda: chat.turns[-1]["status"] == "completed")
    assert (chat.turns[-1]["mode"], stage.script.heard(cue)[-1].model) == ("ask", "claude-sonnet-4-6")


def test_a_relayed_turn_keeps_its_mode_when_it_is_carried_on_by_another_server(stage):
    target, chat = stage.new_chat(mode="autopilot"), stage.new_chat(mode="plan")
    prompt = {"action": "prompt", "conversation": target.id, "prompt": stage.cue(Say("Begun."), Hold())}
    chat.send(stage.cue(OurTool("relay_tool", prompt), Say("Sent.")))
    chat.answer(chat.card(), "allow")
    target.until(target.reply)
    stage.client.kill()

    target = stage.client.open(target.id)
    target.until(lambda: target.turns[-1]["status"] == "interrupted")
    target.request("oar/turn/retry", turnId=target.turns[-1]["id"])
    target.until(lambda: len(target.turns) == 2)
    assert [turn["mode"] for turn in target.turns] == ["plan", "plan"]
    target.request("oar/turn/stop")


def test_a_background_subagent_asks_in_the_parent_chat_and_its_changes_can_be_undone(stage):
    chat, made, hold = stage.new_chat(), stage.file(), Hold()
    errand = stage.cue(hold, Shell(f"touch {made.name}"), Say("Made."))
    chat.run(stage.cue(Subagent(errand, background=True), Say("Sent off.")))
    hold.release()
    card = chat.card()
    assert (card["card"]["title"], card.get("parentId")) == ("Subagent: Run this command?", None)
    chat.until(lambda: chat.conversation["state"] == "needsYou")
    chat.answer(card, "allow")
    chat.until(made.exists)

    (turn,) = chat.until(lambda: [turn for turn in chat.turns if "changes" in turn])
    chat.until(lambda: chat.conversation["sendAction"] == "send")
    assert chat.request("oar/turn/undo", turnId=turn["id"])["restored"] == [made.name]
