"""Nothing that was typed or attached is lost before it is sent."""

from playwright.sync_api import expect

from tests.support.client import until
from tests.vendors.script import Ask, Hold, Say
from tests.vscode.pictures import png


def test_a_draft_keeps_its_files_through_a_reload_until_it_is_sent(workbench, window, chat, stage):
    dropped = stage.file("dropped")
    chat.message.fill(cue := stage.cue(Say("Seen.")))
    chat.transfer_file("paste", "shot.png", "image/png", png())
    expect(chat.chips).to_have_count(1)
    chat.drop_address(dropped.as_uri())
    expect(chat.chips).to_have_count(2)
    (kept,) = window.until(lambda: workbench.kept("attachments.json", holding=dropped.name))

    window.reload()
    expect(chat.message).to_have_value(cue)
    expect(chat.chips).to_have_text(["shot.png", dropped.name])
    assert not kept.stat().st_mode & 0o077

    chat.message.press("Enter")
    expect(chat.replies).to_have_text("Seen.")
    assert any(seen.images == 1 and dropped.name in seen.text for seen in stage.script.heard(cue))
    window.until(lambda: not kept.exists())


def test_two_views_share_a_draft_whose_files_go_with_the_chat(workbench, window, chat, stage):
    chat.run(stage.cue(Say("Begun.")))
    chat.message.fill("From the side bar")
    chat.transfer_file("drop", "tides.txt", "text/plain", b"high at noon")
    expect(chat.chips).to_have_count(1)
    window.command("Oar: Open Chat in Editor Tab")
    expect(window.tab.message).to_have_value("From the side bar")
    expect(window.tab.chips).to_have_text("tides.txt")

    window.tab.run("From the tab")
    expect(chat.message).to_have_value("")
    expect(chat.chips).to_have_count(0)

    chat.transfer_file("drop", "private.txt", "text/plain", b"for this chat alone")
    expect(window.tab.chips).to_have_text("private.txt")
    (kept,) = window.until(lambda: workbench.kept("attachments.json", holding="private.txt"))
    window.command("Oar: Delete…")
    window.confirm("for good", "Delete")
    window.until(lambda: not kept.parent.exists())
    expect(chat.find(".welcome")).to_be_visible()


def test_what_is_typed_while_the_server_is_down_is_kept(workbench, window, chat, stage):
    chat.run(title := stage.cue(Say("```\nsnippet\n```")))
    workbench.kill_servers()
    expect(chat.role("alert")).to_contain_text("The oar-ls server stopped")
    chat.message.fill("Typed in the dark")
    chat.message.press("Enter")
    window.until(lambda: workbench.kept("unsaved.txt", holding="Typed in the dark"))

    chat.button("Insert at Cursor").click()
    expect(window.toasts).to_contain_text("Open a file to insert this into")
    expect(chat.role("alert")).to_have_count(1)
    window.command("View: Close Primary Side Bar")
    expect(chat.message).to_be_hidden()
    window.command("Oar: Approval Rules…")
    expect(window.toasts.get_by_role("button", name="Restart")).to_be_visible()

    window.reload()
    window.search(title)
    expect(chat.message).to_be_hidden()
    window.choose(title)
    expect(chat.message).to_have_value("Typed in the dark")
    window.until(lambda: not workbench.kept("unsaved.txt", holding="Typed in the dark"))


def test_typing_before_a_draft_has_loaded_adds_to_it(workbench, window, chat, stage):
    chat.run(stage.cue(Say("Begun.")))
    chat.message.fill("Kept earlier")
    with workbench.servers_frozen():
        window.command("Oar: Open Chat in Editor Tab")
        window.tab.message.fill("Typed early")
    expect(window.tab.message).to_have_value("Kept earlier\n\nTyped early")
    expect(chat.message).to_have_value("Kept earlier\n\nTyped early")


def test_a_view_that_is_loading_misses_nothing_typed_in_another(workbench, window, chat, stage):
    chat.run(stage.cue(Say("Begun.")))
    with workbench.servers_frozen():
        window.command("Oar: Open Chat in Editor Tab")
        expect(window.tab.message).to_be_focused()
        chat.message.fill("Typed meanwhile")
        window.tab.settle()
    expect(window.tab.message).to_have_value("Typed meanwhile")


def test_a_message_that_the_server_never_answered_stays_in_the_composer(workbench, chat, stage):
    chat.run(stage.cue(Say("Begun.")))
    with workbench.servers_frozen():
        chat.message.fill(cue := stage.cue(Say("At last.")))
        chat.message.press("Enter")
        expect(chat.button("Send")).to_have_attribute("aria-busy", "true")
        workbench.kill_servers()
    expect(chat.button("Send")).to_have_attribute("aria-busy", "false")
    chat.button("Restart").click()
    expect(chat.role("alert")).to_have_count(0)
    expect(chat.message).to_have_value(cue)
    chat.message.press("Enter")
    expect(chat.replies.last).to_have_text("At last.")
    expect(chat.find(".row.user", has_text=cue)).to_have_count(1)


def test_a_half_answered_card_and_a_half_edited_message_outlast_a_look_at_another_chat(window, chat, stage):
    chat.send(title := stage.cue(Ask("Which wood?", ["Ash", "Spruce"], multiple=True)))
    chat.role("checkbox", name="Ash").check()
    chat.field("Another answer").fill("Larch")
    chat.send("Then varnish")
    chat.button("Edit Message").click()
    chat.field("Waiting message").fill("Then varnish twice")

    window.new_chat("claude-api")
    window.search(title)
    window.choose(title)
    expect(chat.role("checkbox", name="Ash")).to_be_checked()
    expect(chat.field("Another answer")).to_have_value("Larch")
    expect(chat.field("Waiting message")).to_have_value("Then varnish twice")
    chat.stop()


def test_a_half_answered_card_and_a_half_edited_message_outlast_a_reload(workbench, window, chat, stage):
    chat.send(stage.cue(Ask("Which wood?", ["Ash", "Spruce"], multiple=True), Say("Noted.")))
    chat.role("checkbox", name="Ash").check()
    chat.field("Another answer").fill("Larch")
    chat.send("Then varnish")
    chat.button("Edit Message").click()
    chat.field("Waiting message").fill("Then varnish thrice")
    window.until(lambda: workbench.kept("edits.json", holding="thrice"))

    window.reload()
    expect(chat.role("checkbox", name="Ash")).to_be_checked()
    expect(chat.field("Another answer")).to_have_value("Larch")
    expect(chat.field("Waiting message")).to_have_value("Then varnish thrice")
    chat.button("Save Message").click()
    expect(chat.find(".waiting")).to_have_text("Then varnish thrice")
    chat.button("Submit").click()
    expect(chat.replies).to_have_count(2)
    expect(chat.message).to_have_value("")
    assert "Ash, Larch" in stage.script.heard("Then varnish thrice")[-1].text


def test_an_edit_goes_to_the_composer_once_when_its_message_is_delivered(window, chat, stage):
    hold = Hold()
    chat.send(stage.cue(Say("Working."), hold))
    expect(chat.replies).to_have_text("Working.")
    chat.message.fill(stage.cue(Say("Delivered.")))
    chat.button("Queue").click()
    chat.button("Edit Message").click()
    chat.field("Waiting message").fill("Better words")
    window.command("Oar: Open Chat in Editor Tab")
    expect(window.tab.field("Waiting message")).to_have_value("Better words")
    hold.release()
    for view in (chat, window.tab):
        expect(view.turns("completed")).to_have_count(2)
        expect(view.message).to_have_value("Better words")


def test_an_edit_is_kept_when_its_message_is_delivered_while_the_window_is_closed(workbench, window, stage):
    hold, other = Hold(), stage.new_chat()
    other.send(title := stage.cue(Say("Working."), hold))
    hold.wait()
    waiting = other.send(stage.cue(Say("Delivered.")), delivery="queue")
    window.search(title)
    window.choose(title)
    window.chat.button("Edit Message").click()
    window.chat.field("Waiting message").fill("Better words")
    window.until(lambda: workbench.kept("edits.json", holding="Better words"))
    workbench.close_window()
    hold.release()
    other.ended(waiting)

    window = workbench.open(stage.home)
    window.search(title)
    window.choose(title)
    expect(window.chat.message).to_have_value("Better words")


def test_what_was_never_sent_goes_with_a_chat_that_is_deleted_elsewhere(workbench, window, stage):
    other = stage.new_chat()
    other.send(title := stage.cue(Ask("Which code?", ["Mine", "Yours"])))
    other.card()
    window.search(title)
    window.choose(title)
    window.chat.field("Another answer").fill("Private words")
    window.chat.transfer_file("drop", "diary.txt", "text/plain", b"private")
    window.until(lambda: workbench.kept("attachments.json", holding="diary.txt"))
    (kept,) = window.until(lambda: workbench.kept("cards.json", holding="Private words"))
    workbench.close_window()
    other.request("oar/conversation/delete")
    until(lambda: not kept.parent.exists())
