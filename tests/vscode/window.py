"""One VS Code window and the extension's webviews in it, driven as a user would."""

import base64
import re
import time
from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.client import PATIENCE

WEBVIEW = "iframe.webview.ready[src*='extensionId=oar-ls.oar']"
# In one step, as the list can be sorted anew between a look and a click.
CHOOSE = """(widget, label) => {
    const names = [...widget.querySelectorAll(".monaco-list-row .label-name")];
    const name = names.find((each) => each.textContent === label && each.checkVisibility());
    name?.click();
    return Boolean(name);
}"""
# In one step too, as VS Code hands a webview the keyboard some time after it was told to.
TYPE = """(box, text) => {
    box.focus();
    box.select();
    document.execCommand("insertText", false, text);
}"""
SETTLE = """async () => {
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
}"""
TRANSFER = """(element, [type, name, mime, data]) => {
    const transfer = new DataTransfer();
    if (name) transfer.items.add(new File([Uint8Array.fromBase64(data)], name, { type: mime }));
    else transfer.setData(mime, data);
    const options = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer };
    element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
}"""


class Webview:
    def __init__(self, frame):
        self.frame = frame
        self.find = frame.locator
        self.role = frame.get_by_role
        self.text = frame.get_by_text

    def button(self, name):
        return self.role("button", name=name, exact=True)

    def field(self, label):
        return self.frame.get_by_label(label, exact=True)

    def has_keyboard(self):
        return self.find("body").evaluate("() => document.hasFocus()")

    def settle(self):
        """Lets the page do what it has put off until after it has drawn."""
        self.find("body").evaluate(SETTLE)


class ChatView(Webview):
    def __init__(self, frame):
        super().__init__(frame)
        self.message = self.role("textbox", name="Message", exact=True)
        self.card = self.find("section.open-card")
        self.replies = self.find(".log-frame .row.reply")
        self.chips = self.find(".composer .chip")

    def send(self, text):
        self.message.fill(text)
        self.message.press("Enter")
        expect(self.message).to_have_value("")

    def run(self, text):
        """Sends, and waits for the turn to complete."""
        ended = self.turns("completed")
        before = ended.count()
        self.send(text)
        expect(ended).to_have_count(before + 1)

    def turns(self, status):
        return self.find(f".turn-end[data-status={status}]")

    def stop(self):
        """What is sent before the turn has ended would be held in the queue."""
        self.button("Stop").click()
        expect(self.turns("stopped")).to_be_visible()

    def transfer_file(self, how, name, mime_type, content):
        """`how` is "paste" or "drop"."""
        self.message.evaluate(TRANSFER, [how, name, mime_type, base64.b64encode(content).decode()])

    def drop_address(self, address):
        self.message.evaluate(TRANSFER, ["drop", None, "text/uri-list", address])

    def picker(self, label):
        return self.role("combobox", name=label, exact=True)

    def pick(self, label, value):
        self.picker(label).select_option(value)
        expect(self.picker(label)).to_have_value(value)


class Window:
    def __init__(self, page, home):
        self.page = page
        self.home = home
        self.chat = ChatView(self._frame("[src*='purpose=webviewView']"))
        self.tab = ChatView(self._frame(":not([src*='purpose=webviewView']):visible"))
        """The webview in the active editor tab."""
        self.status = page.locator(".statusbar-item[id='oar-ls.oar.oar']")
        self.dialog = page.locator(".monaco-dialog-box")
        self.toasts = page.locator(".notifications-toasts")
        self.quick_input = page.locator(".quick-input-widget")
        self.quick_box = self.quick_input.locator("input[type=text]")
        self.active_tab = page.locator(".editor-group-container.active .tab.active")
        self.editor = page.locator(".editor-group-container.active .editor-instance .view-lines").last

    def _frame(self, which):
        return self.page.frame_locator(WEBVIEW + which).frame_locator("#active-frame")

    def show_chat(self):
        self.status.wait_for()
        self.close_editors()
        self.command("Oar: Open Chat")
        expect(self.chat.message).to_be_focused()

    def close_editors(self):
        tabs = self.page.locator(".tabs-container .tab")
        if tabs.count():
            self.command("View: Close All Editors")
            expect(tabs).to_have_count(0)

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        self.status.wait_for()

    def new_chat(self, provider):
        # An empty chat is taken up again, and then only the keyboard's return shows that the command is done.
        self.chat.message.blur()
        self.command("Oar: New Chat")
        expect(self.chat.find(".welcome")).to_be_visible()
        expect(self.chat.message).to_be_focused()
        self.chat.pick("Provider", provider)
        return self.chat

    def command(self, title):
        self.quick_open(f">{title}", title)

    def quick_open(self, typed, label):
        """Starts again if the entry does not come: a workbench that is still loading can leave the list stale."""

        def attempt():
            self.page.locator(".command-center-center").click()
            self.quick_box.wait_for()
            self.quick_box.evaluate(TYPE, typed)
            for _ in range(100):
                if self.quick_input.evaluate(CHOOSE, label):
                    return True
                self.page.wait_for_timeout(50)
            if self.quick_box.is_visible():
                self.quick_box.press("Escape")
            return False

        self.until(attempt)

    def choose(self, label):
        """Picks an entry of the open quick pick."""
        self.until(lambda: self.quick_input.evaluate(CHOOSE, label))

    def entry(self, label):
        name = self.page.locator(".label-name", has_text=re.compile(f"^{re.escape(label)}$"))
        return self.quick_input.locator(".monaco-list-row", has=name).first

    def type_into(self, title, text):
        """Fills the quick pick or the input box that has this title."""
        expect(self.quick_input.locator(".quick-input-title")).to_have_text(title)
        expect(self.quick_box).to_be_editable()
        self.quick_box.wait_for()
        self.quick_box.evaluate(TYPE, text)

    def enter(self, title, text):
        self.type_into(title, text)
        self.quick_box.press("Enter")

    def dismiss(self):
        self.quick_box.press("Escape")
        expect(self.quick_input).to_be_hidden()

    def search(self, text):
        self.command("Oar: Search Conversations…")
        self.type_into("Conversations", text)

    def enter_path(self, title, path):
        """Answers a file dialog, which overwrites what is typed before it has listed its folder."""
        expect(self.quick_input.get_by_role("option", name="..", exact=True)).to_be_visible()
        self.enter(title, str(path))

    def menu(self, target, label):
        """A menu holds what applied as it opened, and the extension can be later than that to say what applies."""

        def pointed():
            target.click(button="right")
            if succeeds(self.page.get_by_role("menuitem", name=label).hover):
                return True
            self.page.keyboard.press("Escape")
            return False

        self.until(pointed)
        self.page.keyboard.press("Enter")

    def open_file(self, path):
        self.quick_open(str(path), path.name)
        expect(self.active_tab).to_contain_text(path.name)
        self.editor.click()

    def confirm(self, text, button="Continue"):
        expect(self.dialog).to_contain_text(text)
        self.dialog.get_by_role("button", name=button).click()
        expect(self.dialog).to_be_hidden()

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def until(self, condition):
        """Polls without starving the browser's connection."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            self.page.wait_for_timeout(50)
        return value


def succeeds(action):
    """One attempt at something that is worth trying again."""
    with suppress(PlaywrightTimeout):
        action(timeout=5000)
        return True
    return False
