"""Review and undo, and what the editor tells the agent."""

from playwright.sync_api import expect

from tests.vendors.script import Edit, OurTool, Say, Shell, Write
from tests.vscode.window import succeeds

LINES = "".join(f"line {number}\n" for number in range(1, 51))


def test_review_undo_and_redo(window, chat, stage):
    edited, added, deleted, mine = stage.file(LINES), stage.file(), stage.file("doomed\n"), stage.file("")
    chat.pick("Mode", "autopilot")
    edits = Edit(edited.name, "line 2\n", "top\n"), Edit(edited.name, "line 40\n", "bottom\n")
    go = stage.home.root / "go"
    remove = Shell(f"rm {deleted.name}; until [ -e {go} ]; do sleep 0.1; done")
    chat.send(stage.cue(*edits, Write(added.name, "fresh\n"), remove, Say("Done.")))
    window.until(lambda: not deleted.exists())
    window.open_file(mine)
    window.page.keyboard.insert_text("my own work")
    expect(window.active_tab).to_contain_class("dirty")
    window.page.keyboard.press("Control+s")
    expect(window.active_tab).not_to_contain_class("dirty")
    chat.message.fill("/comp")  # The server has heard of the save by the time it answers this.
    expect(chat.role("option", name="/compact")).to_be_visible()
    chat.message.fill("")
    go.touch()
    changed = edited.read_text()

    chat.button("Review").click()
    diffs = window.page.locator(".multiDiffEntry:visible")
    expect(diffs.first).to_contain_text("bottom")
    expect(window.active_tab).to_contain_text("3 files")
    window.menu(diffs.first.get_by_text("bottom"), "Undo or Redo This Change")
    window.until(lambda: edited.read_text() == LINES.replace("line 2\n", "top\n"))
    expect(diffs.first.get_by_text("bottom")).to_have_css("text-decoration-line", "line-through")
    expect(diffs.first.get_by_text("top", exact=True)).to_have_css("text-decoration-line", "none")

    chat.role("button", name="3 files changed").click()
    chat.find(".file .summary", has_text=edited.name).click()
    chat.role("button", name="Redo Change").click()
    window.until(lambda: edited.read_text() == changed)
    expect(diffs.first.get_by_text("bottom")).to_have_css("text-decoration-line", "none")
    chat.button(f"Undo {added.name}").click()
    expect(chat.button(f"Redo {added.name}")).to_be_visible()
    assert not added.exists()

    chat.button("Undo Turn").click()
    expect(chat.find(".changes").first).to_contain_text("3 files undone")
    assert (edited.read_text(), deleted.read_text(), mine.read_text()) == (LINES, "doomed\n", "my own work")
    chat.button("Redo Turn").click()
    expect(chat.button("Redo Turn")).to_be_hidden()
    assert (edited.read_text(), added.read_text(), deleted.exists()) == (changed, "fresh\n", False)

    edited.write_text(changed.replace("top", "mine now"))
    chat.button(f"Undo {edited.name}").click()
    expect(window.toasts).to_contain_text(edited.name)
    assert "mine now" in edited.read_text()
    window.command("Notifications: Clear All Notifications")


def test_an_unsaved_edit_and_the_agents_both_survive(window, chat, stage):
    path = stage.file(LINES)
    window.open_file(path)
    window.page.keyboard.press("Control+Home")
    window.page.keyboard.press("ArrowDown")
    window.page.keyboard.insert_text("unsaved ")

    chat.send(f"@{path.name} {stage.cue(Edit(path.name, 'line 20', 'edited'), Say('Done.'))}")
    expect(chat.card).to_contain_text("unsaved")
    assert stage.script.heard("unsaved line 2")
    chat.card.get_by_role("button").filter(has_text="llow").first.click()
    expect(chat.replies).to_have_text("Done.")
    assert path.read_text() == LINES.replace("line 2\n", "unsaved line 2\n").replace("line 20", "edited")
    expect(window.editor).to_contain_text("edited")


def test_selections_diagnostics_and_code_actions(window, chat, stage):
    path = stage.file('{\n  "oars": 2\n  "sails": 0\n}\n', suffix=".json")
    window.open_file(path)
    expect(window.page.locator(".squiggly-error")).to_be_visible()
    window.page.keyboard.press("Control+Home")
    window.page.keyboard.press("ArrowDown")
    window.page.keyboard.press("Shift+End")

    chat.run(f"@selection {stage.cue(OurTool('diagnostics', {}), Say('Seen.'))}")
    expect(chat.find(".row.user .chip")).to_contain_text(f"{path.name}:2")
    assert stage.script.heard('"oars": 2')
    assert stage.script.heard("Expected comma")

    window.command("View: Focus Active Editor Group")
    expect(window.page.locator(".editor-instance .monaco-editor.focused")).to_be_visible()
    window.page.keyboard.press("Control+Shift+Quote")
    expect(chat.chips).to_have_text(f"{path.name}:2")
    expect(chat.message).to_be_focused()
    chat.message.fill("A draft of mine")

    window.page.locator(".view-line", has_text="sails").get_by_text("sails").click()
    fix = window.page.locator(".action-widget .monaco-list-row", has_text="Oar: Fix")

    def offered():
        window.page.keyboard.press("Control+.")
        return succeeds(fix.wait_for)

    window.until(offered)
    window.page.keyboard.press("Enter")
    expect(chat.find(".row.user").last).to_contain_text("Fix this problem.")
    expect(chat.message).to_have_value("A draft of mine")

    window.command("View: Show Explorer")
    window.menu(window.page.get_by_role("treeitem", name=path.name), "Add to Chat")
    expect(chat.chips).to_have_text([f"{path.name}:2", path.name])
