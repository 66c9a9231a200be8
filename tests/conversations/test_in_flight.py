"""A message that the agent has been handed, and has not yet taken, when something dies."""

from tests.vendors.script import Hold, Say


def steer_in_flight(stage):
    chat, hold, cue = stage.new_chat(), Hold(), stage.cue(Say("Got it."))
    first = chat.send(stage.cue(Say("Working"), hold))
    hold.wait()
    steer = chat.send(cue)
    assert chat.outcome == "steered"
    return chat, first, steer, cue


def assert_delivered_once(stage, chat, steer, cue):
    chat.until(lambda: chat.item(steer)["status"] == "delivered")
    assert chat.reply(chat.ended(steer)) == "Got it."
    assert stage.script.seen[-1].text.count(cue) == 1


def test_a_steer_goes_back_to_the_queue_when_its_agent_dies(stage):
    chat, first, steer, cue = steer_in_flight(stage)
    stage.kill_agents()
    assert chat.ended(first)["status"] == "failed"
    chat.until(lambda: chat.item(steer)["status"] == "queued")
    chat.request("oar/queue/resume")
    assert_delivered_once(stage, chat, steer, cue)


def test_a_steer_offers_resend_when_its_server_is_killed(stage):
    chat, first, steer, cue = steer_in_flight(stage)
    stage.client.kill()
    chat = stage.client.open(chat.id)
    assert chat.ended(first)["status"] == "interrupted"
    chat.until(lambda: chat.item(steer)["status"] == "undelivered")
    (resend,) = chat.item(steer)["actions"]
    stage.client.request(resend["request"]["method"], **resend["request"]["params"])
    assert_delivered_once(stage, chat, steer, cue)
