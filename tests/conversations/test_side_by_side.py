"""Conversations that are at work at the same time."""

from tests.vendors.script import Hold, Say, Shell


def test_a_running_turn_keeps_its_mode_when_another_conversation_changes_its_own(stage):
    chat, other, hold, made = stage.new_chat(), stage.new_chat(), Hold(), stage.file()
    message = chat.send(stage.cue(hold, Shell(f"touch {made.name}"), Say("Done.")))
    hold.wait()
    other.pick(mode="autopilot")
    hold.release()
    chat.answer(chat.card(), "deny")
    assert chat.ended(message)["mode"] == chat.conversation["mode"] == "agent"
    assert not made.exists()
