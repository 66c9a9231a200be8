"""The chat never takes the keyboard from where the user has put it: Enter would send what they were typing."""

import pytest
from playwright.sync_api import expect

from tests.vendors.script import Hold, Say, Subagent


@pytest.fixture
def code(window, stage):
    window.open_file(path := stage.file(""))
    return path


def leave(window):
    """Goes to the editor, and again if the keyboard was still on its way to the chat."""

    def left():
        window.editor.click()
        window.chat.settle()
        return not window.chat.has_keyboard()

    window.until(left)


def types_into_the_editor(window, path):
    window.chat.settle()
    window.page.keyboard.type("mine")
    expect(window.editor).to_have_text("mine")
    expect(window.active_tab).to_contain_class("dirty")
    window.page.keyboard.press("Control+s")
    expect(window.active_tab).not_to_contain_class("dirty")
    assert path.read_text() == "mine"


def test_a_new_chat_that_comes_late_waits_for_the_keyboard(workbench, window, chat, stage, code):
    chat.run(stage.cue(Say("Begun.")))
    with workbench.servers_frozen():
        leave(window)
        window.command("Oar: New Chat")
        window.until(chat.has_keyboard)
        window.search("")  # The extension has done all that it can without the server by the time this opens.
        window.dismiss()
        leave(window)
    expect(chat.find(".welcome")).to_be_visible()
    types_into_the_editor(window, code)

    chat.find("body").evaluate("() => window.focus()")
    expect(chat.message).to_be_focused()


def test_a_subagents_record_that_comes_late_leaves_the_keyboard(workbench, window, chat, stage, code):
    chat.pick("Mode", "autopilot")
    chat.run(stage.cue(Subagent(stage.cue(Say("The gunwale is sound."))), Say("Done.")))
    window.new_chat("claude-api")
    window.search("gunwale")
    hit = window.quick_input.locator(".monaco-list-row", has_text="is sound").first
    hit.wait_for()
    with workbench.servers_frozen():
        hit.click()
        expect(chat.find(".welcome")).to_be_hidden()
        leave(window)
    expect(chat.role("region", name="Subagent")).to_be_visible()
    types_into_the_editor(window, code)


def test_a_reload_leaves_the_keyboard_though_a_message_was_being_edited(workbench, window, chat, stage, code):
    chat.send(stage.cue(Say("Working."), Hold()))
    expect(chat.replies).to_have_text("Working.")
    chat.message.fill("Later")
    chat.button("Queue").click()
    chat.button("Edit Message").click()
    chat.field("Waiting message").fill("Much later")
    window.until(lambda: workbench.kept("edits.json", holding="Much later"))
    leave(window)

    window.reload()
    expect(chat.field("Waiting message")).to_have_value("Much later")
    expect(window.page.locator(".editor-instance .monaco-editor.focused")).to_be_visible()
    types_into_the_editor(window, code)
    chat.stop()
