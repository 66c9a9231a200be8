"""Draws a turn on the terminal: replies on stdout, and all else on stderr."""

import shlex
import sys
from collections.abc import Sequence

from oar_ls.cli.terminal import DIM, RED, tell, write
from oar_ls.protocol.common import Action
from oar_ls.protocol.conversation import Turn
from oar_ls.protocol.items import Item


class Printer:
    """Is shown the same item many times, and prints what is new."""

    def __init__(self, *, replies: bool) -> None:
        self._replies = replies
        self._printed: dict[str, str] = {}
        self._said: set[tuple[str, str]] = set()
        self._last_reply: str | None = None
        self._line_is_open = False

    def item(self, item: Item) -> None:
        if item.parent_id:
            return
        if item.kind == "reply" or (item.card and item.card.type == "plan"):
            self._result(item.id, item.text)
            if item.status != "running" and item.id == self._last_reply:
                self.end_line()
        elif item.kind == "image":
            self._result(item.id, "".join(f"{media.path}\n" for media in item.media or ()))
        elif item.kind == "notice":
            self._remark(item.id, item.text)
        elif item.tool:
            self._remark(item.id, f"• {item.tool.title}")
            if item.status in ("failed", "denied"):
                reason = item.text.strip().partition("\n")[0][:200]
                self._remark(item.id, f"  {item.status}{': ' if reason else ''}{reason}")

    def turn(self, turn: Turn) -> None:
        if turn.activity:
            self._remark(turn.id, turn.activity)

    def ending(self, turn: Turn) -> None:
        self.end_line()
        if changes := turn.changes:
            files = "1 file" if changes.files == 1 else f"{changes.files} files"
            tell(f"{files} changed, +{changes.added} -{changes.removed}", DIM)
        if turn.usage and turn.usage.line and sys.stderr.isatty():
            tell(turn.usage.line, DIM)
        if turn.failure:
            tell(turn.failure.message, RED)
            advise(turn.failure.actions)
        elif turn.status != "completed":
            tell(f"The turn was {turn.status}.")

    def end_line(self) -> None:
        if self._line_is_open:
            write("\n")
            self._line_is_open = False

    def _result(self, item_id: str, text: str) -> None:
        before = self._printed.get(item_id, "")
        if not self._replies or before.startswith(text):
            return
        grown = text.startswith(before)
        if self._last_reply and (self._last_reply != item_id or not grown):
            self.end_line()
            write("\n")
        write(text[len(before) :] if grown else text)
        self._printed[item_id], self._last_reply = text, item_id
        self._line_is_open = not text.endswith("\n")

    def _remark(self, subject: str, text: str) -> None:
        if text and (subject, text) not in self._said:
            self._said.add((subject, text))
            if sys.stdout.isatty():
                self.end_line()
            tell(text, DIM)


def advise(actions: Sequence[Action]) -> None:
    """Says how to do what an editor offers as buttons."""
    for action in actions:
        if way := action.url or shlex.join(action.terminal or ()):
            tell(f"  {action.label}: {way}")
    if labels := [action.label for action in actions if not (action.url or action.terminal)]:
        tell(f"  The editor offers: {', '.join(labels)}. `oar-ls open` starts it.")
