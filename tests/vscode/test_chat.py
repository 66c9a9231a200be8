"""Replies, the composer and the queue."""

import base64
import wave

from playwright.sync_api import expect

from tests.vendors.script import Fail, Hold, Read, Say, Shell, Subagent, Think, Todos
from tests.vscode.pictures import png
from tests.vscode.window import succeeds


def test_a_streamed_turn(window, chat, stage):
    source = stage.file("one\ntwo\nthree\n")
    hold = Hold()
    ending = f"See `{source.name}:3`.\n\n1. first\n\n2. second\n\n```python\nreturn 'ok'\n```"
    ending += "\n\n[the guide][g]\n\nAnd.\n\nEnd.\n\n[g]: https://example.com/"
    steps = (
        Think("Weighing it up."),
        Read(source.name),
        Todos(["Look", "Mend"]),
        Say("So **far**"),
        hold,
        Say(ending, 40),
    )
    chat.send(stage.cue(*steps))

    expect(chat.replies.locator("strong")).to_have_text("far")
    expect(chat.button("Stop")).to_be_visible()
    expect(window.status).to_contain_text("1 running")
    expect(chat.find(".todos")).to_contain_text("0 of 2 done")
    hold.release()
    expect(chat.find(".turn-end .usage")).to_contain_text("$")
    expect(chat.replies.locator("ol")).to_have_js_property("start", 1)
    expect(chat.replies.locator("ol > li")).to_have_text(["first", "second"])
    expect(chat.role("link", name="the guide")).to_have_attribute("href", "https://example.com/")
    expect(chat.find(".hljs-keyword")).to_have_text("return")

    expect(chat.text("Weighing it up.")).to_have_count(0)
    chat.button("Thought").click()
    expect(chat.text("Weighing it up.")).to_be_visible()
    chat.find(".row.tool .summary", has_text=source.name).click()
    expect(chat.find(".row.tool .output")).to_contain_text("three")

    chat.button("Copy Code").click()
    window.until(lambda: window.clipboard() == "return 'ok'")
    chat.role("link", name=f"{source.name}:3").click()
    expect(window.page.locator(".statusbar")).to_contain_text("Ln 3, Col 1")
    chat.button("Insert at Cursor").click()
    expect(window.editor).to_contain_text("return 'ok'three")
    window.command("File: Revert File")
    expect(window.active_tab).not_to_contain_class("dirty")

    chat.find(".gauge").click()
    chat.button("Compact").click()
    window.enter("Compact", "the colours")
    expect(chat.find(".compaction")).to_be_visible()
    window.until(lambda: stage.script.heard("the colours"))
    expect(chat.button("Stop")).to_be_hidden()
    chat.send("/compact ")
    expect(chat.find(".compaction")).to_have_count(2)
    expect(chat.button("Stop")).to_be_hidden()


def test_a_reply_runs_and_fetches_nothing(window, chat, stage):
    picture, sound, secret = stage.file(suffix=".png"), stage.file(suffix=".wav"), stage.folder / ".env"
    picture.write_bytes(png())
    secret.write_text("TOKEN=not-for-the-screen")
    with wave.open(str(sound), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(800))
    remote = f"{stage.rig.url}/tracker"
    requests = []
    window.page.on("request", lambda request: "tracker" in request.url and requests.append(request.url))
    lines = [
        f"![remote]({remote}.png)",
        f'<img src="{remote}.gif" onerror="document.body.remove()"><script>document.body.remove()</script>',
        "[run me](command:workbench.action.terminal.new) [or me](javascript:alert(1)) [me too](vscode://settings)",
        f"![secret]({secret}) ![inline](data:image/png;base64,{base64.b64encode(png()).decode()})",
        f"![chart]({picture}) ![tune]({sound})",
    ]
    chat.run(stage.cue(Say("\n\n".join(lines))))

    expect(chat.replies.locator("img")).to_have_count(1)
    expect(chat.role("img", name="chart")).to_have_js_property("naturalWidth", 40)
    chat.button("Play tune").click()
    expect(chat.replies.locator("audio")).to_have_js_property("duration", 0.1)
    expect(chat.replies).to_contain_text("<script>document.body.remove()</script>")
    expect(chat.replies).not_to_contain_text("not-for-the-screen")
    expect(chat.replies).to_contain_text("run me")
    targets = chat.replies.locator("a").evaluate_all(
        "links => links.map((link) => link.getAttribute('href'))"
    )
    assert all(target.startswith(remote) for target in targets)
    assert not requests


def test_a_link_to_a_missing_file_offers_files_and_never_commands(window, chat, stage):
    chat.run(stage.cue(Say("[The notes](%3EReload%20Window)")))
    chat.role("link", name="The notes").click()
    expect(window.quick_input).to_contain_text("No matching results")
    window.dismiss()

    nested = stage.folder / "deep" / "halyard.py"
    nested.parent.mkdir()
    nested.write_text("one\ntwo\n")
    chat.run(stage.cue(Say("See halyard.py:2")))

    def offered():
        """At first the editor answers from the files that it listed last time."""
        chat.role("link", name="halyard.py:2").click()
        return succeeds(window.entry("halyard.py").wait_for) or window.dismiss()

    window.until(offered)
    window.choose("halyard.py")
    expect(window.page.locator(".statusbar")).to_contain_text("Ln 2, Col 1")


def test_an_untitled_file_is_not_mistaken_for_the_file_before_it(window, chat, stage):
    chat.run(stage.cue(Say("```\nsnippet\n```")))
    window.open_file(stage.file("mine\n"))
    window.command("File: New Untitled Text File")
    expect(window.active_tab).to_contain_text("Untitled")
    window.command("Oar: Add to Chat")
    expect(window.toasts).to_contain_text("Save the file")
    expect(chat.chips).to_have_count(0)
    window.command("Notifications: Clear All Notifications")

    chat.button("Insert at Cursor").click()
    expect(window.editor).to_have_text("snippet")
    window.command("View: Revert and Close Editor")
    expect(window.editor).to_have_text("mine")


def test_a_row_that_unfolds_stays_in_sight(chat, stage):
    chat.run(stage.cue(Think("Hm.\n\n" * 80), Say("Done.")))
    chat.button("Thought").click()
    expect(chat.find(".row.thought p")).to_have_count(80)
    expect(chat.button("Thought")).to_be_in_viewport()


def test_steering_the_queue_and_stop(chat, stage):
    first, second = Hold(), Hold()
    chat.send(stage.cue(Say("Starting."), first, Shell("ls"), Say("Not steered.")))
    expect(chat.replies).to_contain_text("Starting.")
    chat.message.fill(stage.cue(Say("Steered."), second))
    chat.button("Steer").click()
    expect(chat.message).to_have_value("")
    first.release()
    expect(chat.replies.last).to_contain_text("Steered.")
    expect(chat.find(".turn-end")).to_have_count(0)

    for text in ("alpha", "beta", "gamma"):
        chat.message.fill(text)
        chat.button("Queue").click()
        expect(chat.message).to_have_value("")
    waiting = chat.find(".waiting")
    waiting.nth(2).get_by_label("Move Up").click()
    expect(waiting).to_have_text(["alpha", "gamma", "beta"])
    waiting.nth(0).get_by_label("Cancel Message").click()
    expect(waiting).to_have_text(["gamma", "beta"])
    expect(chat.message).to_be_focused()
    waiting.nth(0).get_by_label("Cancel Message").dispatch_event("click", {"detail": 2})  # Of a double click.
    waiting.nth(1).get_by_label("Edit Message").click()
    chat.field("Waiting message").fill(last := stage.cue(Say("The last one.")))
    chat.field("Waiting message").press("Enter")
    expect(waiting).to_have_text(["gamma", last])

    chat.message.press("Control+Shift+Backspace")
    expect(chat.find(".queue")).to_contain_text("2 on hold")
    expect(chat.turns("stopped")).to_be_visible()
    second.release()
    chat.button("Resume").click()
    expect(chat.replies.last).to_have_text("The last one.")
    assert not stage.script.heard("alpha")


def test_the_composer(workbench, window, chat, stage):
    (stage.folder / "harbour.py").write_text("MOORINGS = 12\n")
    dropped = stage.file("dropped")

    chat.picker("Mode").press_sequentially("au")
    chat.message.press_sequentially("/comp")
    expect(chat.role("option", name="/compact", selected=True)).to_be_visible()
    with workbench.servers_frozen():  # Typing can outrun the list.
        chat.message.press("a")
        chat.message.press("Enter")
        expect(chat.message).to_have_value("/compact ")
    expect(chat.picker("Mode")).to_have_value("agent")

    chat.message.fill("/nonsense here")
    chat.message.press("Enter")
    expect(chat.role("alert")).to_contain_text("/nonsense")
    expect(chat.message).to_have_value("/nonsense here")

    chat.message.fill("")
    devtools = window.page.context.new_cdp_session(window.page)
    devtools.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    devtools.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    devtools.send("Input.insertText", {"text": "日本"})
    chat.message.press("Shift+Enter")
    chat.message.press_sequentially("@harb")
    expect(chat.role("option", name="@harbour.py", selected=True)).to_be_visible()
    chat.message.press("Tab")
    expect(chat.message).to_have_value("日本\n@harbour.py ")
    expect(chat.find(".row.user")).to_have_count(0)

    chat.transfer_file("paste", "shot.png", "image/png", png())
    chat.transfer_file("drop", "notes.txt", "text/plain", b"hi")
    chat.drop_address(dropped.as_uri())
    expect(chat.chips).to_have_count(4)
    chat.drop_address("https://example.com/")
    expect(window.toasts).to_contain_text("Only files can be attached")
    window.command("Notifications: Clear All Notifications")
    chat.button("Remove notes.txt").click()
    chat.message.press("Enter")
    expect(chat.find(".row.user .chip")).to_have_count(3)
    expect(chat.chips).to_have_count(0)
    expect(chat.replies).to_be_visible()
    assert any(seen.images == 1 and dropped.name in seen.text for seen in stage.script.heard("harbour.py"))


def test_tasks_consoles_and_subagents(window, chat, stage):
    chat.pick("Mode", "autopilot")
    inner = stage.cue(Shell("echo from-the-subagent"), Say("All is well."))
    shell = Shell("echo listening; sleep 300", background=True)
    chat.run(stage.cue(Subagent(inner), shell, Shell("seq 5000"), Say("Started.")))

    chat.find(".row.subagent button").click()
    record = chat.role("region", name="Subagent")
    expect(record).to_contain_text("All is well.")
    expect(record.locator(".row.tool")).to_have_count(1)
    window.page.keyboard.press("Escape")

    chat.find(".row.tool .summary").last.click()
    chat.role("button", name="Open the whole output").click()
    window.editor.click()
    window.page.keyboard.press("Control+End")
    expect(window.editor).to_contain_text("5000")

    chat.find(".tasks .folded .summary").last.click()
    console = chat.role("region", name="Console")
    expect(console.locator(".output")).to_contain_text("listening")
    console.get_by_role("button", name="Stop").click()
    expect(console).to_contain_text("Stopped")
    expect(console).to_be_focused()
    chat.button("Back to the Chat").click()


def test_a_failure_has_buttons_and_another_provider_can_go_on(window, stage):
    chat = window.new_chat("deepseek")
    chat.send(stage.cue(failure := Fail(402), Say("Paid up.")))
    expect(chat.button("Top up DeepSeek")).to_be_visible()
    expect(chat.role("status")).to_contain_text("balance")
    expect(chat.role("alert")).to_have_count(0)
    expect(chat.button("Copy Reply")).to_have_count(0)
    failure.times = 0
    chat.button("Retry").click()
    expect(chat.replies).to_have_text("Paid up.")
    expect(chat.button("Stop")).to_be_hidden()
    chat.button("Copy Reply").click()
    window.until(lambda: window.clipboard() == "Paid up.")

    window.command("Oar: Continue with…")
    window.choose("Claude API")
    expect(chat.picker("Provider")).to_have_value("claude-api")


def test_an_image_is_edited_and_saved(window, stage):
    chat = window.new_chat("openai-image")
    expect(chat.picker("Quality")).to_be_visible()
    expect(chat.picker("Mode")).to_be_hidden()
    chat.pick("Size", "1024x1024")
    chat.run("A rowing boat")
    expect(chat.find(".row.image img")).to_be_visible()

    chat.button("Edit this image").click()
    expect(chat.chips).to_have_count(1)
    chat.run("Paint it red")
    assert stage.script.heard("Paint it red")[0].images == 1

    before = set(stage.folder.glob("*.png"))
    chat.button("Save to folder").last.click()
    (saved,) = window.until(lambda: set(stage.folder.glob("*.png")) - before)
    expect(window.active_tab).to_contain_text(saved.name)


def test_a_preview_opens_in_the_editor(window, chat, stage):
    (stage.folder / "site").mkdir()
    (stage.folder / "site" / "index.html").write_text("<h1>Ahoy</h1>")
    chat.send("/preview site ")
    expect(window.page.get_by_role("tab", name="Simple Browser")).to_be_visible()
    browser = window.page.frame_locator("iframe.webview.ready[src*='simple-browser']")
    heading = browser.frame_locator("#active-frame").frame_locator("iframe").locator("h1")
    expect(heading).to_have_text("Ahoy")
    window.close_editors()

    window.command("Oar: Preview…")
    window.choose("site")
    expect(heading).to_have_text("Ahoy")
    window.close_editors()

    (stage.folder / "sit").mkdir()
    (stage.folder / "sit" / "index.html").write_text("<h1>Avast</h1>")
    window.command("Oar: Preview…")
    window.type_into("Preview", "sit")
    expect(window.quick_input).to_contain_text("New preview")
    window.quick_box.press("Enter")
    expect(heading).to_have_text("Avast")
    window.close_editors()

    window.command("Oar: Preview…")
    row = window.entry("site")
    row.hover()
    row.get_by_role("button", name="Remove").click()
    expect(row).to_be_hidden()
    window.dismiss()
