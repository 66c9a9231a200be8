"""A long chat in real VS Code: how soon its last page shows, and the longest frame while a reply streams into it."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import expect

from benchmarks.report import number, progress, table
from benchmarks.seed import seed
from tests.support.home import Home
from tests.vendors.script import Hold, Say
from tests.vscode.workbench import Workbench

MESSAGES, OPENINGS, CHUNKS, CHUNKS_A_SECOND = 5_000, 7, 2_000, 200
SECTION = """## A step

Some **prose** about `src/main.py:12`, which goes on for long enough to wrap in a side bar.

- one point
- and another

```python
def total(prices: list[int]) -> int:
    return sum(price for price in prices if price > 0)
```

"""

# The two frames have separate clocks, so both sides read the wall's.
NOTE_KEY = "addEventListener('keydown', () => (window.pressedAt = Date.now()), true)"
AWAIT_LAST_PAGE = """() => {
    window.shownAt = new Promise((resolve) => {
        new MutationObserver((_, observer) => {
            if (!document.querySelector(".older")) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        }).observe(document.body, { childList: true, subtree: true });
    });
}"""
RECORD_FRAMES = """() => {
    window.times = [];
    requestAnimationFrame(function next(time) {
        times.push(time);
        requestAnimationFrame(next);
    });
}"""


def opening(window: Any, title: str) -> float:
    """From Enter in the list of conversations until the last page has been painted."""
    body = window.new_chat("claude-api").find("body")
    window.command("Oar: Search Conversations…")
    expect(window.quick_input.locator(".monaco-list-row").nth(1)).to_contain_text(title)
    window.page.keyboard.press("ArrowDown")
    body.evaluate(AWAIT_LAST_PAGE)
    window.page.keyboard.press("Enter")
    return float(body.evaluate("() => shownAt") - window.page.evaluate("pressedAt"))


def frames(window: Any, home: Any) -> list[float]:
    """The time between frames, while nothing but the stream touches the page."""
    start, end = Hold(), Hold()
    reply = Say(SECTION * 150, chunks=CHUNKS, pause=1 / CHUNKS_A_SECOND)
    window.chat.send(home.script.on("Write at length", start, reply, end))
    start.wait()
    body = window.chat.find("body")
    body.evaluate(RECORD_FRAMES)
    start.release()
    end.wait()
    end.release()
    window.page.wait_for_timeout(1000)
    gaps: list[float] = body.evaluate("() => times.slice(1).map((time, index) => time - times[index])")
    expect(window.chat.replies.last.locator(".code-block")).to_have_count(150)
    return gaps


def main() -> None:
    with tempfile.TemporaryDirectory() as root, Home(Path(root, "user")) as home:
        progress("VS Code")
        home.add("claude-api")
        long_chat = seed(home.oar, home.folder, conversations=1, longest=MESSAGES)
        client = home.connect()
        client.request("oar/conversation/update", conversationId=long_chat, title="The long one")
        client.close()
        with Workbench(Path(root), home) as workbench:
            window = workbench.open(home)
            window.page.evaluate(NOTE_KEY)
            openings = [opening(window, "The long one") for _ in range(OPENINGS)]
            gaps = frames(window, home)
    streaming = f"at {CHUNKS_A_SECOND} chunks a second"
    table(
        [f"VS Code, a chat of {MESSAGES:,} messages", "Median ms", "Longest ms"],
        [
            ["Its last page shows", number(statistics.median(openings)), number(max(openings))],
            [f"Between frames, {streaming}", number(statistics.median(gaps)), number(max(gaps))],
        ],
    )


if __name__ == "__main__":
    main()
