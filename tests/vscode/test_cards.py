"""Approvals, questions and the plan board."""

from playwright.sync_api import expect

from tests.vendors.script import Ask, Hold, Plan, Raw, Say, Shell, Write


def test_an_approval_leaves_the_typist_alone(window, chat, stage):
    made, hold = stage.file(), Hold()
    chat.send(stage.cue(Say("Making it."), hold, Shell(f"touch {made.name}"), Say("Made.")))
    chat.message.press_sequentially("1 ")
    hold.release()
    expect(chat.card).to_contain_text(f"touch {made.name}")
    window.page.keyboard.type("y")
    expect(chat.message).to_be_focused()
    expect(chat.message).to_have_value("1 y")
    window.page.keyboard.press("Enter")
    expect(chat.find(".waiting")).to_have_text("1 y")
    expect(chat.card).to_be_visible()
    assert not made.exists()
    chat.button("Cancel Message").click()

    chat.message.press("Alt+a")
    expect(chat.card).to_be_focused()
    chat.role("button", name="Always allow").press("Enter")
    expect(chat.replies.last).to_have_text("Made.")
    assert made.exists()
    expect(chat.turns("completed")).to_be_visible()

    window.command("Oar: Approval Rules…")
    rule = window.quick_input.locator(".monaco-list-row", has_text="touch")
    rule.hover()
    rule.get_by_role("button", name="Remove").click()
    expect(rule).to_be_hidden()
    window.dismiss()

    chat.pick("Mode", "ask")
    unwanted = stage.file()
    chat.send(stage.cue(Write(unwanted.name, "new line\n"), Say("Understood.")))
    expect(chat.card.locator(".patch .added")).to_have_text("+new line")
    chat.field("Reason to deny").fill("Leave that to me")
    chat.field("Reason to deny").press("Enter")
    expect(chat.replies.last).to_have_text("Understood.")
    assert stage.script.heard("Leave that to me")
    assert not unwanted.exists()


def test_an_approval_spells_out_what_would_hide_or_reorder_the_command(chat, stage):
    chat.send(stage.cue(Shell("touch safe\u202etxt.sh\u200b")))
    expect(chat.card.locator("pre").first).to_have_text("touch safe<U+202E>txt.sh<U+200B>")
    chat.stop()


def test_a_question_takes_several_answers_and_keeps_them_when_it_expires(chat, stage):
    ask = Ask("Which boats?", ["Skiff", "Dory", "Gig"], multiple=True)
    chat.send(stage.cue(ask, Say("Noted."), Ask("What colour?", ["Red", "Blue"])))
    expect(chat.card).to_contain_text("Select several")
    expect(chat.button("Submit")).to_be_disabled()
    chat.role("checkbox", name="Skiff").check()
    chat.role("checkbox", name="Gig").check()
    chat.field("Another answer").fill("Coracle")
    chat.button("Submit").click()
    expect(chat.card).to_contain_text("What colour?")
    assert stage.script.heard("Skiff, Gig, Coracle")

    chat.field("Another answer").fill("Sea green")
    chat.stop()
    chat.button("Send as a message").click()
    expect(chat.find(".row.user").last).to_contain_text("What colour? Sea green")
    expect(chat.turns("completed")).to_be_visible()


def test_a_form_takes_typed_fields_and_refuses_a_bad_number(window, stage):
    fields = {
        "name": {"type": "string", "title": "Name"},
        "oars": {"type": "integer", "title": "Oars"},
        "constructor": {"type": "boolean", "title": "Sail"},
    }
    form = {"message": "Describe the boat", "requestedSchema": {"properties": fields}}
    chat = window.new_chat("copilot")
    chat.send(stage.cue(Raw("ask_user", form), Say("Built.")))
    expect(chat.card).to_contain_text("Describe the boat")
    chat.field("Name").fill("Puffin")
    chat.role("radio", name="No").check()
    chat.field("Oars").fill("plenty")
    chat.button("Submit").click()
    expect(chat.role("alert")).to_contain_text("number")
    chat.field("Oars").fill("4217")
    chat.field("Oars").press("Enter")
    expect(chat.replies.last).to_have_text("Built.")
    assert any("4217" in seen.text for seen in stage.script.heard("Puffin"))


def test_the_plan_board(window, chat, stage):
    made = stage.file()
    chat.pick("Mode", "plan")
    chat.send(stage.cue(Plan("# First draft\n\n1. Row")))
    expect(chat.card.get_by_role("heading", name="First draft")).to_be_visible()
    expect(chat.button("Revise")).to_be_disabled()
    chat.field("Comments on the plan").fill(stage.cue(Plan("# Second draft\n\n1. Sail")))
    chat.button("Revise").click()
    expect(chat.card.get_by_role("heading", name="Second draft")).to_be_visible()

    chat.button("Edit as a Document").click()
    expect(window.active_tab).to_contain_text("Plan.md")
    window.editor.click()
    window.page.keyboard.press("Control+End")
    window.page.keyboard.insert_text(" and sink")
    expect(chat.card).to_contain_text("Sail and sink")
    chat.button("Discard Edits").click()
    expect(window.editor).not_to_contain_text("sink")
    expect(chat.card).not_to_contain_text("sink")
    expect(window.active_tab).not_to_contain_class("dirty")

    window.editor.click()
    window.page.keyboard.press("Control+End")
    addition = stage.cue(Shell(f"touch {made.name}"), Say("Implemented."))
    window.page.keyboard.insert_text(f" and {addition}")
    window.page.keyboard.press("Control+s")
    expect(chat.card).to_contain_text(f"Sail and {addition}")
    expect(window.active_tab).not_to_contain_class("dirty")
    chat.button("Implement in autopilot").click()
    expect(chat.replies.last).to_have_text("Implemented.")
    expect(chat.picker("Mode")).to_have_value("autopilot")
    assert made.exists()
