"""One VS Code window and the extension's webviews in it, driven as a user would."""

import re
import time
from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support.client import PATIENCE

WEBVIEW = "iframe.webview.ready[src*='extensionId=oar-ls.oar']"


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


class ChatView(Webview):
    def __init__(self, frame):
        super().__init__(frame)
        self.message = self.role("textbox", name="Message", exact=True)
        self.card = self.find("section.open-card")
        self.replies = self.find(".log-frame .row.reply")

    def send(self, text):
        self.message.fill(text)
        self.message.press("Enter")
        expect(self.message).to_have_value("")

    def run(self, text):
        """Sends, and waits for the turn to complete."""
        ended = self.find(".turn-end[data-status=completed]")
        before = ended.count()
        self.send(text)
        expect(ended).to_have_count(before + 1)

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
        expect(self.chat.message).to_be_visible()

    def new_chat(self, provider):
        self.command("Oar: New Chat")
        expect(self.chat.find(".welcome")).to_be_visible()
        expect(self.chat.message).to_be_focused()
        self.chat.pick("Provider", provider)
        return self.chat

    def command(self, title):
        self.quick_open(f">{title}", title)

    def quick_open(self, typed, label):
        """A webview that takes the focus late closes the palette, which is then opened again."""
        box = self.quick_input.locator("input[type=text]")

        def chosen():
            with suppress(PlaywrightTimeout):
                if not box.is_visible():
                    self.page.locator(".command-center-center").click(timeout=2000)
                if box.input_value(timeout=2000) != typed:
                    box.fill(typed, timeout=2000)
                self._entry(label).hover(timeout=2000)
                if box.is_visible():
                    self.page.mouse.down()
                    self.page.mouse.up()
                    return True
            return False

        self.until(chosen)

    def choose(self, label, typed=None):
        """Picks an entry of the open quick pick."""
        if typed:
            self.quick_input.locator("input[type=text]").fill(typed)
        self._entry(label).click()

    def _entry(self, label):
        name = self.page.locator(".label-name", has_text=re.compile(f"^{re.escape(label)}$"))
        return self.quick_input.locator(".monaco-list-row", has=name).first

    def enter(self, title, text):
        """Answers the input box that has this title."""
        expect(self.quick_input.locator(".quick-input-title")).to_have_text(title)
        self.quick_input.locator("input[type=text]").fill(text)
        self.page.keyboard.press("Enter")

    def enter_path(self, title, path):
        """Answers a file dialog, which overwrites what is typed before it has listed its folder."""
        expect(self.quick_input.get_by_role("option", name="..", exact=True)).to_be_visible()
        self.enter(title, str(path))

    def menu(self, target, label):
        target.click(button="right")
        item = self.page.get_by_role("menuitem", name=label)
        item.hover()
        self.page.keyboard.press("Enter")

    def open_file(self, path):
        self.quick_open(str(path), path.name)
        expect(self.active_tab).to_contain_text(path.name)
        self.editor.click()

    def confirm(self, text, button="Continue"):
        expect(self.dialog).to_contain_text(text)
        self.dialog.get_by_role("button", name=button).click()

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def until(self, condition):
        """Polls without starving the browser's connection."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            self.page.wait_for_timeout(50)
        return value
