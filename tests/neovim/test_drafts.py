"""What the user has typed is neither lost nor sent twice."""

import pytest

from tests.neovim.driver import Neovim
from tests.vendors.script import Hold, Plan, Say


def stored(other, conversation_id):
    return other.request("oar/conversation/open", conversationId=conversation_id)["draft"]


def test_undo_does_not_bring_another_chats_draft(nvim, script):
    nvim.run(script.on("Begin the first", Say("Begun.")))
    nvim.write("for the first chat")
    nvim.new().keys("<Esc>u")
    assert nvim.draft == ""


def test_a_message_that_is_taken_after_a_switch_leaves_the_draft(nvim, script, other):
    nvim.run(script.on("Begin here", Say("Begun.")))
    first = nvim.conversation["id"]
    with nvim.slow_server():
        nvim.write("On its way")
        nvim.keys("<C-s>")
        nvim.type("and the next")
        nvim.command("Oar new")
    nvim.until(lambda: nvim.conversation["id"] != first and script.heard("On its way"))
    nvim.until(lambda: stored(other, first) == "and the next")


def test_the_chat_asked_for_last_is_the_one_shown(nvim, script, other):
    nvim.run(script.on("Be the first", Say("I am.")))
    other.create("claude-api").run(script.on("Be the latest", Say("I am.")))
    with nvim.slow_server():
        nvim.lua("""
            local chats = require('oar.chat')
            settled = 0
            for _, change in ipairs({ chats.resume, chats.create }) do
              require('oar.async').run(function() change() settled = settled + 1 end)
            end
        """)
    nvim.until(lambda: nvim.lua("return settled") == 2)
    assert not nvim.conversation["started"]


def test_a_draft_written_with_no_server_survives_its_buffer_and_is_stored_later(nvim, other):
    nvim.server().kill()
    nvim.sees("server has stopped")
    nvim.type("written in the dark")
    nvim.command("bwipeout")
    nvim.command("Oar")
    assert nvim.draft == "written in the dark"
    nvim.press("[Restart the server]")
    nvim.until(lambda: stored(other, nvim.conversation["id"]) == "written in the dark")


def test_a_draft_written_with_no_server_is_stored_on_quitting(home):
    home.add("claude-api")
    other = home.connect()
    with Neovim(home) as nvim:
        conversation_id = nvim.open().new("claude-api").conversation["id"]
        nvim.server().kill()
        nvim.sees("server has stopped")
        nvim.type("last words")
        nvim.until(lambda: nvim.draft == "last words")
        nvim.quit()
    assert stored(other, conversation_id) == "last words"


def test_a_request_that_a_dead_server_never_answered_has_not_succeeded(nvim):
    """Neovim knows that a client has stopped a moment before it says so."""
    with nvim.slow_server():
        nvim.lua("""
            local async, server = require('oar.async'), require('oar.server')
            outcome = nil
            async.run(function() outcome = select(2, server.try('oar/provider/list')) or { code = 'success' } end)
            server.client:stop(true)
            async.run(server.connect)
        """)
        assert nvim.until(lambda: nvim.lua("return outcome"))["code"] == "serverDown"
    nvim.until(lambda: nvim.lua("return require('oar.server').client ~= nil"))


def test_reloading_the_chats_buffers_empties_neither(nvim, script):
    nvim.run(script.on("Say something", Say("Something.")))
    nvim.write("still here")
    nvim.command("edit")
    nvim.keys("<C-w>k")
    nvim.command("edit")
    assert nvim.draft == "still here"
    nvim.sees("Something.")
    nvim.run(script.on("and more", Say("More still.")))
    nvim.sees("More still.")


@pytest.fixture
def editing(nvim, script, other):
    """Leaves an edit to a waiting message unsaved, and gives a function that withdraws that message."""
    nvim.send(script.on("Keep the queue waiting", Say("Waiting."), Hold()))
    nvim.sees("Waiting.")
    nvim.send("Later on", "<Esc>g<CR>")
    nvim.press("[Edit the queue]")
    nvim.press("[Edit]")
    nvim.keys("A, with care<Esc>")
    chat = other.open(nvim.conversation["id"])
    return lambda: chat.request("oar/queue/cancel", itemId=chat.items(status="queued")[0]["id"])


def test_an_edit_that_is_refused_stays_and_closing_it_asks(nvim, editing):
    editing()
    nvim.command("write")
    nvim.until(lambda: nvim.notices)
    nvim.keys("q")
    nvim.press("[Cancel]")
    nvim.until(lambda: nvim.filetype == "oar-message")
    assert nvim.text() == "Later on, with care"
    nvim.keys("q")
    nvim.press("[Discard them]")
    nvim.misses("with care")


def test_an_edit_that_is_refused_after_its_window_has_closed_is_yanked(nvim, editing):
    editing()
    nvim.command("wq")
    nvim.hears("yanked")
    assert nvim.lua("return vim.fn.getreg('\"')") == "Later on, with care"


def test_the_plan_board_keeps_its_edits_when_opened_again_and_undo_keeps_the_plan(nvim, script):
    nvim.command("Oar mode plan")
    nvim.until(lambda: nvim.conversation["mode"] == "plan")
    nvim.send(script.on("Plan a little", Plan("Prune the pears")))
    nvim.press("[Edit the plan]")
    nvim.keys("uA in March<Esc>")
    nvim.command("Oar plan")
    assert nvim.text() == "Prune the pears in March"
