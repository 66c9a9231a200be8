"""The conversations tree, search, tabs, and turns that outlive a window."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from benchmarks.seed import RARE_WORD, seed
from tests.neovim.driver import Neovim
from tests.support.client import alive
from tests.vendors.script import Hold, Say, Shell


def test_a_hidden_chat_asks_for_the_user(window, chat, stage):
    before, after = Hold(), Hold()
    cue = stage.cue(before, Shell(f"touch {stage.file().name}"), after, Say("Finished."))
    chat.send(cue)
    expect(chat.find(".welcome")).to_be_hidden()
    chat.message.press("Control+n")
    expect(chat.find(".welcome")).to_be_visible()
    before.release()
    expect(window.status).to_contain_text("1 waiting for you")
    toast = window.toasts.locator(".notification-toast", has_text=f"“{cue}” needs you")
    toast.get_by_role("button", name="Open Chat").click()
    chat.button("Allow").click()
    expect(chat.card).to_be_hidden()

    window.new_chat("claude-api")
    window.command("Oar: Focus on Conversations View")
    after.release()
    row = window.page.get_by_role("treeitem", name=cue)
    expect(row).to_contain_text("Unread")
    row.click()
    expect(chat.replies).to_have_text("Finished.")
    expect(row).not_to_contain_text("Unread")

    window.menu(row, "Rename…")
    window.enter("Rename Conversation", "Slipway")
    row = window.page.get_by_role("treeitem", name="Slipway")
    row.hover()
    row.get_by_role("button", name="Archive").click()
    expect(row).to_be_hidden()

    def scroll_to(item):
        window.until(
            lambda: window.page.get_by_role("tree", name="Conversations").press("End") or item.is_visible()
        )
        return item

    scroll_to(window.page.get_by_role("treeitem", name="Archived")).click()
    scroll_to(row)
    window.menu(row, "Delete…")
    window.confirm("Slipway", "Delete")
    expect(row).to_be_hidden()
    expect(chat.replies.filter(has_text="Finished.")).to_be_hidden()
    window.page.get_by_role("button", name="Conversations Section").click()


def test_search_fork_export_and_a_tab(window, chat, stage):
    chat.run(stage.cue(Say("The rowlock is bronze.")))
    chat.run(stage.cue(Say("\n\n".join(["Filler."] * 60))))
    window.new_chat("claude-api")
    window.search("ROWLOCK")
    window.quick_input.get_by_text("is bronze").click()
    expect(chat.text("The rowlock is bronze.")).to_be_in_viewport()

    window.command("Oar: Export…")
    window.choose("JSON")
    exported = stage.file(suffix=".json")
    window.enter_path("Export To", exported)
    expect(window.active_tab).to_contain_text(exported.name)
    assert "rowlock" in json.dumps(json.loads(exported.read_text()))

    chat.button("Fork from Here").first.click()
    expect(chat.text("Filler.")).to_have_count(0)
    expect(chat.replies).to_have_text("The rowlock is bronze.")
    window.command("Oar: Open Chat in Editor Tab")
    window.tab.send(cue := stage.cue(Say("Heard in both.")))
    expect(window.tab.replies.last).to_have_text("Heard in both.")
    expect(chat.replies.last).to_have_text("Heard in both.")
    assert any("rowlock" in seen.text for seen in stage.script.heard(cue))


def test_a_chat_opens_when_it_is_chosen_just_as_the_hits_arrive(window, chat, stage):
    chat.run(first := stage.cue(Say("Port.")))
    window.new_chat("claude-api").run(second := stage.cue(Say("Starboard.")))
    for title, reply in [(first, "Port."), (second, "Starboard.")] * 10:
        window.search(title)
        window.choose(title)
        expect(chat.replies).to_have_text(reply)


def test_a_hit_far_back_opens_and_stays_put_under_a_stream(window, chat, stage):
    seed(stage.home.oar, stage.folder, conversations=1, longest=300)
    window.search(RARE_WORD)
    window.quick_input.locator(".monaco-list-row", has_text=RARE_WORD).click()
    expect(chat.text(RARE_WORD)).to_be_in_viewport()

    hold = Hold()
    chat.send(stage.cue(Say("At the end."), hold, Say("\n\nMore." * 80 + " Last.", chunks=20, pause=0.02)))
    expect(chat.text("At the end.")).to_be_in_viewport()
    reading = chat.find(".row.user").nth(40)
    reading.scroll_into_view_if_needed()
    expect(chat.button("Scroll to the End")).to_be_visible()
    top = reading.bounding_box()["y"]
    hold.release()
    expect(chat.button("Stop")).to_be_hidden()
    assert reading.bounding_box()["y"] == pytest.approx(top, abs=3)
    chat.button("Scroll to the End").click()
    expect(chat.replies.get_by_text("Last.")).to_be_in_viewport()


def test_a_turn_outlives_a_reload_and_a_crash_offers_a_restart(workbench, window, chat, stage):
    made, hold = stage.file(), Hold()
    chat.send(stage.cue(Say("Before."), Shell(f"touch {made.name}"), Say("After "), hold, Say("the reload.")))
    expect(chat.card).to_be_visible()
    chat.message.fill("Half a thought")
    window.command("Oar: Open Chat in Editor Tab")
    expect(window.tab.message).to_be_visible()
    first = workbench.servers()

    window.reload()
    expect(chat.message).to_have_value("Half a thought")
    window.tab.button("Allow").click()
    expect(chat.replies.last).to_have_text("After")
    hold.release()
    expect(chat.replies.last).to_contain_text("the reload.")
    assert made.exists()
    window.until(lambda: not alive(first))

    expect(chat.turns("completed")).to_be_visible()
    workbench.kill_servers()
    expect(chat.role("alert")).to_contain_text("The oar-ls server stopped")
    chat.button("Restart").evaluate("(button) => [button.click(), button.click()]")
    expect(chat.role("alert")).to_be_hidden()
    expect(chat.message).to_have_value("Half a thought")
    chat.run(stage.cue(Say("Back again.")))
    expect(window.tab.replies.last).to_have_text("Back again.")
    window.until(lambda: len(workbench.servers()) == 1)


@pytest.fixture
def in_neovim(stage):
    """Runs a function of Neovim's driver in a thread of its own, as Playwright has this one's event loop."""
    stage.client.request("oar/folder/trust", folder=str(stage.folder), trusted=False)
    with ThreadPoolExecutor(1) as thread:
        neovim = thread.submit(Neovim, stage.home).result()
        yield lambda steps: thread.submit(steps, neovim).result()
        thread.submit(neovim.close).result()


def test_an_approval_is_answered_after_neovim_has_quit(window, chat, stage, in_neovim):
    made = stage.file()
    cue = stage.cue(Say("From Neovim."), Shell(f"touch {made.name}"), Say("Done in VS Code."))
    chat.run("Something else")
    in_neovim(lambda neovim: neovim.new("claude-api").send(cue))
    in_neovim(lambda neovim: neovim.sees("Allow"))
    server = in_neovim(Neovim.server)
    in_neovim(Neovim.quit)

    expect(window.status).to_contain_text("1 waiting for you")
    window.status.click()
    expect(chat.replies).to_have_text("From Neovim.")
    chat.button("Allow").click()
    expect(chat.turns("completed")).to_be_visible()
    expect(chat.replies.last).to_have_text("Done in VS Code.")
    assert made.exists()
    window.until(lambda: not alive([server]))


def test_the_tree_shows_more(window, stage):
    source = stage.new_chat()
    source.run("One of many")
    for _ in range(55):
        source.request("oar/conversation/fork")
    window.reload()
    window.command("Oar: Focus on Conversations View")
    tree = window.page.get_by_role("tree", name="Conversations")
    more = tree.get_by_role("treeitem", name="Show more")
    window.until(lambda: tree.press("End") or more.is_visible())
    shown = int(more.get_attribute("aria-setsize"))
    more.click()
    window.until(lambda: int(tree.get_by_role("treeitem").first.get_attribute("aria-setsize")) > shown)
    window.page.get_by_role("button", name="Conversations Section").click()
