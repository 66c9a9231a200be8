"""Taking up what was cut off: a steer, a turn by a crash or its usage limit, and a folder that has moved."""

from playwright.sync_api import expect

from tests.vendors.script import Fail, Hold, Say


def test_a_steer_cut_off_by_stop_is_resent(chat, stage):
    hold = Hold()
    chat.send(stage.cue(Say("Working."), hold))
    hold.wait()
    chat.send(steer := stage.cue(Say("Got it.")))
    chat.stop()
    chat.button("Resend").click()
    hold.release()
    expect(chat.replies.last).to_have_text("Got it.")
    expect(chat.button("Resend")).to_be_hidden()
    expect(chat.find(".row.user", has_text=steer)).to_have_count(1)


def test_a_turn_is_not_shown_at_work_once_its_server_has_died(workbench, chat, stage):
    chat.send(stage.cue(Say("Begun."), hold := Hold()))
    expect(chat.replies).to_have_text("Begun.")
    expect(chat.find(".progress")).to_be_visible()
    workbench.kill_servers()
    expect(chat.role("alert")).to_contain_text("The oar-ls server stopped")
    expect(chat.find(".progress")).to_be_hidden()
    chat.button("Restart").click()
    expect(chat.turns("interrupted")).to_be_visible()
    hold.release()


def test_a_usage_limit_pauses_until_the_reset_or_a_switch_to_the_key(window, stage):
    chat = window.new_chat("claude")
    chat.send(cue := stage.cue(Fail(429)))
    paused = chat.turns("paused")
    expect(paused).to_contain_text("Resets")
    chat.button("Continue with…").click()
    expect(window.entry("DeepSeek")).to_be_visible()
    window.dismiss()
    chat.button("Resume at the reset").click()
    expect(paused).to_contain_text("It resumes at")

    stage.script.on(cue, Say("On the key."))
    chat.role("button", name="Switch to").click()
    expect(chat.replies.last).to_have_text("On the key.")
    expect(chat.picker("Provider")).to_have_value("claude-api")
    expect(chat.text("It resumes at")).to_be_hidden()
    assert stage.script.heard(cue)[-1].key == stage.rig.key


def test_a_moved_folders_chat_is_relinked(window, chat, stage, tmp_path):
    old = tmp_path / "old"
    old.mkdir()
    stranded = stage.new_chat(folder=str(old))
    stranded.run(cue := stage.cue(Say("In the old place.")))
    old.rmdir()
    window.search(cue)
    window.choose(cue)
    chat.button("Choose its new place…").click()
    window.enter_path(f"Where is {old} now?", f"{stage.folder}/")
    expect(chat.button("Choose its new place…")).to_be_hidden()
    chat.run(cue := stage.cue(Say("In the new place.")))
    assert any(str(stage.folder) in seen.text for seen in stage.script.heard(cue))
