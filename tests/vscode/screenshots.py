"""Photographs every screen in four themes: `python -m tests.vscode.screenshots FOLDER`.

`window-dark.png` is the picture in the README.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.accounts import scenes
from tests.support.home import Home
from tests.vendors.script import (
    Ask,
    Edit,
    Fail,
    Hold,
    Plan,
    Read,
    Say,
    Shell,
    Subagent,
    Think,
    Todos,
    Tokens,
    Write,
)
from tests.vscode.workbench import Workbench

THEMES = {
    "light": ("Light Modern", "vs"),
    "contrast": ("Dark High Contrast", "hc-black"),
    "contrast-light": ("Light High Contrast", "hc-light"),
    "dark": ("Dark Modern", "vs-dark"),
}
CART = '''"""What a customer owes."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass
class Line:
    name: str
    price: Decimal
    count: int = 1


def total(lines: list[Line]) -> Decimal:
    return sum(line.price for line in lines)


def receipt(lines: list[Line]) -> str:
    rows = [f"{line.count} x {line.name}" for line in lines]
    return "\\n".join([*rows, f"Total: {total(lines)}"])
'''
TEST = """from decimal import Decimal

from cart import Line, total


def test_each_line_counts_as_often_as_it_is_bought():
    lines = [Line("oar", Decimal(40), count=2), Line("rope", Decimal(5))]
    assert total(lines) == 85


def test_an_empty_cart_costs_nothing():
    assert total([]) == 0
"""
REPLY = """`total` added each price **once**, whatever its count. It now multiplies them, at cart.py:15:

```python
total([Line("oar", Decimal(40), count=2)])  # 80
```"""
PLAN = """## Add discount codes

1. Give `Line` a `discount`
2. Round **once**, in `total`

| Code | Takes off |
|---|---|
| `SPRING` | 10% |"""


class Camera:
    def __init__(self, window, folder):
        self.window = window
        self.folder = folder

    def widen(self, width):
        box = self.window.page.locator(".part.sidebar").bounding_box()
        mouse = self.window.page.mouse
        mouse.move(box["x"] + box["width"], 300)
        mouse.down()
        mouse.move(box["x"] + width, 300, steps=3)
        mouse.up()

    def shoot(self, name, part=".part.sidebar", pose=None):
        """Saves each theme, and all of them side by side."""
        page, pictures = self.window.page, []
        for theme, (title, kind) in THEMES.items():
            self.window.command("Preferences: Color Theme")
            self.window.quick_box.fill(title)
            self.window.choose(title)
            page.locator(f".monaco-workbench.{kind}").wait_for()
            if pose:
                pose()
            page.mouse.move(0, 0)
            page.wait_for_timeout(400)
            page.locator(part).screenshot(path=(path := self.folder / f"{name}-{theme}.png"))
            pictures.append(Image.open(path))
            if pose:
                page.keyboard.press("Escape")
        width, height = pictures[0].size
        columns = 4 if width < height else 2
        sheet = Image.new("RGB", (width * columns, height * 4 // columns))
        for index, picture in enumerate(pictures):
            sheet.paste(picture, (index % columns * width, index // columns * height))
        sheet.save(self.folder / f"{name}.png")


def a_turn(camera, window, script):
    chat = window.chat
    camera.shoot("first-run")
    chat.pick("Provider", "claude-api")
    camera.shoot("picker", pose=chat.picker("Mode").click)

    fix = Edit("cart.py", "line.price for", "line.price * line.count for")
    steps = (
        Think("The count is unused."),
        Read("cart.py"),
        fix,
        Write("test_cart.py", TEST),
        Tokens(1800, 240, 41_000),
        Say(REPLY),
    )
    chat.run(script.on("Two oars cost the same as one. Why?", *steps))
    chat.send(script.on("Run the tests", Shell("python -m pytest -q")))
    expect(chat.card).to_be_visible()
    size = window.page.viewport_size
    window.page.set_viewport_size({"width": 1360, "height": 930})
    camera.widen(500)
    chat.button("Review").click()
    expect(window.page.locator(".multiDiffEntry").first).to_contain_text("count")
    camera.shoot("window", ".monaco-workbench")
    window.page.set_viewport_size(size)
    camera.widen(300)
    chat.button("Deny").click()
    chat.role("button", name="2 files changed").click()
    chat.find(".file .summary").first.click()
    camera.shoot("changes", pose=chat.find(".gauge").click)


def cards_and_work(camera, window, script):
    chat = window.new_chat("claude-api")
    chat.pick("Mode", "plan")
    chat.send(
        script.on("Plan discounts", Ask("Which codes?", ["SPRING", "LOYAL"], multiple=True), Plan(PLAN))
    )
    chat.role("checkbox", name="SPRING").check()
    camera.shoot("question", pose=lambda: chat.message.fill("@ca"))
    chat.button("Submit").click()
    expect(chat.button("Revise")).to_be_visible()
    camera.shoot("plan")
    chat.button("Stop here").click()

    chat.pick("Mode", "autopilot")
    survey = Subagent(script.on("Find the callers of total", Read("cart.py"), Say("Only `receipt`.")))
    server = Shell("echo Serving on 8000; sleep 300", background=True)
    todos = Todos(["Add the field", "Apply it in total", "Test the rounding"])
    chat.send(script.on("Go ahead", survey, server, todos, Say("Adding the field."), Hold()))
    expect(chat.replies.last).to_contain_text("Adding")
    chat.message.fill("Then update the docs")
    chat.button("Queue").click()
    expect(chat.message).to_have_value("")
    chat.message.fill("Keep @cart.py short")
    chat.find(".todos .summary").click()
    camera.shoot("working")
    chat.find(".row.subagent button").click()
    camera.shoot("subagent")
    chat.find(".tasks .folded .summary").last.click()
    camera.shoot("console")
    chat.button("Stop").click()

    chat = window.new_chat("deepseek")
    chat.run("Good morning")
    chat.send("/compact ")
    expect(chat.find(".compaction")).to_have_count(1)
    expect(chat.button("Stop")).to_be_hidden()
    chat.send(script.on("Review the cart", Fail(402)))
    expect(chat.button("Retry")).to_be_visible()
    window.command("Oar: Focus on Conversations View")
    expect(window.page.get_by_role("treeitem", name="Failed")).to_be_visible()
    camera.shoot("failure")


def pages(camera, window, script):
    page = window.tab
    window.command("Oar: Provider Settings")
    page.button("Sign in").click()
    expect(page.find(".device-code")).to_be_visible()
    camera.shoot("sign-in", ".part.editor")
    page.role("tab", name="Claude API").click()
    camera.shoot("settings", ".part.editor")
    window.command("Oar: Check Usage")
    expect(page.role("heading", name="Usage")).to_be_visible()
    camera.shoot("usage", ".part.editor")
    page.role("tab", name="Overview").click()
    camera.shoot("overview", ".part.editor")
    camera.widen(930)
    window.command("Oar: Provider Settings")
    camera.shoot("narrow-settings", ".part.editor")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root, Home(Path(root, "user")) as home:
        (home.folder / "cart.py").write_text(CART)
        home.add("claude-api")
        home.add("deepseek")
        scenes.signed_out(home)
        client = home.connect()
        scenes.configure(client, "claude-api", monthlyCapUsd=5)
        with Workbench(Path(root), home) as workbench:
            window = workbench.open(home)
            camera = Camera(window, folder)
            camera.widen(300)
            for scene in (a_turn, cards_and_work, pages):
                scene(camera, window, home.script)
            camera.widen(300)
            workbench.configure({"oar.server.path": "no-such-program"}, "Machine")
            expect(window.chat.button("Restart")).to_be_visible()
            camera.shoot("no-server")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
