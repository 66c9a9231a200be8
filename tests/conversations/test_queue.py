import pytest

from tests.support.client import Refused, alive, refusal, until
from tests.vendors.script import Hold, Say, Shell


def busy(stage, chat):
    hold = Hold()
    message = chat.send(stage.cue(Say("Working."), hold))
    hold.wait()
    return message, hold


def waiting(chat):
    return [item["id"] for item in chat.items("user", "queued")]


def test_waiting_messages_are_edited_moved_and_cancelled(stage):
    chat = stage.chat()
    _, hold = busy(stage, chat)
    one, two, three = (
        chat.send(stage.cue(Say(word)), delivery="queue") for word in ("One.", "Two.", "Three.")
    )
    chat.request("oar/queue/move", itemId=three, index=0)
    chat.request("oar/queue/edit", itemId=one, text=stage.cue(Say("Edited.")))
    chat.request("oar/queue/cancel", itemId=two)
    chat.until(lambda: waiting(chat) == [three, one])
    hold.release()

    chat.ended(one)
    assert chat.reply().split() == ["Working.", "Three.", "Edited."]
    assert chat.item(two)["status"] == "cancelled"
    assert refusal(chat.request, "oar/queue/cancel", itemId=one).code == "notFound"


def test_the_same_message_id_is_delivered_once(stage):
    chat, cue = stage.chat(), stage.cue(Say("Once."))
    answers = [
        stage.client.start("oar/turn/send", conversationId=chat.id, messageId="same", text=cue) for _ in "123"
    ]
    assert [answer.result()["outcome"] for answer in answers] == ["started"] * 3
    chat.ended("same")
    chat.send(cue, messageId="same")
    chat.run(stage.cue(Say("Next.")))
    assert chat.reply().split() == ["Once.", "Next."]


def test_a_new_message_after_stop_runs_and_the_queue_stays_held(stage):
    chat = stage.chat()
    first, _ = busy(stage, chat)
    held = chat.send(stage.cue(Say("Held.")), delivery="queue")
    chat.request("oar/turn/stop")
    chat.ended(first)
    chat.run(stage.cue(Say("Instead.")))
    assert waiting(chat) == [held]
    chat.request("oar/queue/cancel", itemId=held)
    chat.until(lambda: not chat.conversation["queueHeld"])


def test_a_message_is_queued_while_a_card_is_pending_or_when_it_changes_the_mode(stage):
    chat = stage.chat()
    chat.send(stage.cue(Shell("touch asked"), Say("Done.")))
    card = chat.card()
    chat.until(lambda: chat.conversation["sendAction"] == "queue")
    behind = chat.send(stage.cue(Say("Behind.")))
    assert chat.outcome == "queued"
    chat.answer(card, "allow")
    chat.ended(behind)

    _, hold = busy(stage, chat)
    planning = chat.send(stage.cue(Say("Planning.")), mode="plan")
    assert (chat.outcome, chat.conversation["mode"]) == ("queued", "agent")
    hold.release()
    assert chat.ended(planning)["mode"] == "plan"


def test_mode_model_and_effort_belong_to_one_conversation(stage):
    chat, other = stage.new_chat(), stage.new_chat()
    cue = stage.cue(Say("Done."))
    chat.run(cue, mode="autopilot", model="claude-sonnet-4-6", effort="low")
    seen = stage.script.heard(cue)[-1]
    assert (seen.model, seen.body["output_config"]["effort"]) == ("claude-sonnet-4-6", "low")
    other.send(stage.cue(Shell("touch still-asked")))
    assert other.card()["card"]["type"] == "approval"
    assert (chat.conversation["mode"], other.conversation["mode"]) == ("autopilot", "agent")
    other.request("oar/turn/stop")


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({"text": " \n"}, "invalid"),
        ({"text": "x" * 1_000_001}, "tooLarge"),
        ({"text": "hi", "mode": "yolo"}, "invalid"),
        ({"text": "hi", "messageId": ""}, "invalid"),
        ({"text": "hi", "attachments": [{"path": "no/such.png"}]}, "attachmentMissing"),
    ],
    ids=["empty", "huge", "mode", "id", "attachment"],
)
def test_a_refused_message_stores_nothing_and_keeps_the_draft(stage, params, code):
    chat = stage.new_chat()
    chat.request("oar/composer/saveDraft", text="my draft")
    with pytest.raises(Refused) as refused:
        chat.send(**params)
    assert refused.value.code == code
    assert chat.request("oar/conversation/open")["draft"] == "my draft"
    assert not stage.client.open(chat.id).items()


def test_an_unknown_command_is_held_back_once(stage):
    chat = stage.chat()
    text = f"/frobnicate {stage.cue(Say('As text.'))}"
    assert refusal(chat.send, text).code == "unknownCommand"
    assert chat.reply(chat.run(text)) == "As text."
    assert chat.reply(chat.run(f"/etc/hosts {stage.cue(Say('A path.'))}")) == "A path."


def test_idle_agents_are_released_and_resume_on_demand(own_stage):
    stage, chats = own_stage, []
    for _ in range(5):
        chats.append(stage.new_chat(mode="autopilot"))
        chats[-1].run(stage.cue(Shell("nohup sleep 5555 > /dev/null 2>&1 &"), Say("Done.")))
    until(lambda: len(stage.processes("sleep", "5555")) <= 2, "the idle agents to be released")

    cue = stage.cue(Say("Resumed."))
    chats[0].run(cue)
    assert chats[0].items("user")[0]["text"] in stage.script.heard(cue)[-1].text
    processes = stage.client.descendants() + stage.processes("sleep", "5555")
    stage.client.leave()
    assert stage.client.process.wait(60) == 0
    until(lambda: not alive(processes), "every process to end")


def test_a_long_stream_is_merged_and_a_long_output_is_read_in_pages(stage):
    chat, text = stage.chat("autopilot"), "word " * 5000
    chat.run(stage.cue(Shell("python -c \"print('é' * 10000)\""), Say(text, chunks=5000)))
    assert chat.reply() == text
    assert len([event for event in chat.events if event["type"] == "append"]) < 1000
    (tool,) = chat.items("tool")
    page = chat.request("oar/item/output", itemId=tool["id"])
    assert len(tool["text"]) < len(page["text"])
    assert (page["text"].strip(), page["nextOffset"]) == ("é" * 10000, tool["tool"]["outputBytes"])


def test_an_agent_in_a_follow_up_turn_is_not_released_as_idle(own_stage):
    stage, signal, hold = own_stage, own_stage.file(), Hold()
    stage.home.settings["idle_workers"] = 1
    chat = stage.new_chat(mode="autopilot")
    wait = Shell(f"until [ -e {signal.name} ]; do sleep 0.1; done", background=True)
    chat.run(cue := stage.cue(wait, Say("Started.")))
    stage.script.on(cue, wait, Say("It has ended."), hold)
    signal.touch()
    chat.until(lambda: "It has ended." in chat.reply())
    stage.new_chat().run(stage.cue(Say("Elsewhere.")))
    hold.release()
    chat.until(lambda: chat.turns[-1]["status"] != "running")
    assert (chat.turns[-1]["origin"], chat.turns[-1]["status"]) == ("followUp", "completed")
