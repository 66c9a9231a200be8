"""`scripts/run --demo`: the real server and the real Claude Code, on a sample project, with a scripted model."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from oar_ls.cli.launch import SERVER_COMMAND
from tests.support.home import Home
from tests.vendors.script import Ask, Edit, Plan, Read, Say, Script, Shell, Think

FIX, PLAN, QUESTION = "Fix the failing test", "Plan a release", "Ask me a question"
_MENU = f"_This model is scripted._ It also knows “{QUESTION}” and, in plan mode, “{PLAN}”."
_PROJECT = {
    "prices.py": '''def total(prices, discount=0.0):
    """The sum of the prices, less a discount between 0 and 1."""
    return sum(prices) * discount
''',
    "test_prices.py": """import unittest

from prices import total


class Total(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([10, 30], discount=0.25), 30)
""",
}


class DemoScript(Script):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.on(
            FIX,
            Think("The test expects 30 for a quarter off 40.", chunks=8, pause=0.03),
            _say("I'll start with the function under test."),
            Read("prices.py"),
            _say("`total` returns the **discount**, not what is left to pay."),
            Edit("prices.py", "* discount", "* (1 - discount)"),
            Shell("python -B -m unittest -q"),
            _say(f"The line now reads:\n\n```python\nreturn sum(prices) * (1 - discount)\n```\n\n{_MENU}"),
        )
        self.on(PLAN, Plan("# Release 1.0\n\n1. Round totals to cents.\n2. Tag the release."), _say(_MENU))
        self.on(QUESTION, Ask("How should totals be rounded?", ["To cents", "Not at all"]), _say(_MENU))

    def reply(self, seen: Any, history: list[str | None], *rest: Any) -> Any:
        """Whatever a first message says, it gets the fix."""
        return super().reply(seen, [FIX, *history], *rest)


def _say(text: str) -> Say:
    return Say(text, chunks=len(text) // 6, pause=0.02)


def run(editor_path: str | None) -> int:
    """Opens the Neovim on `editor_path`, or without one plays a turn."""
    with (
        tempfile.TemporaryDirectory(prefix="oar-demo-", ignore_cleanup_errors=True) as root,
        Home(root) as home,
    ):
        for name, text in _PROJECT.items():
            (home.folder / name).write_text(text)
        home.script = DemoScript(home.folder)
        home.settings["linger_minutes"] = 0
        rig = home.add("claude-api")
        setup = home.connect()
        setup.request("oar/folder/trust", folder=str(home.folder), trusted=True)
        setup.close()
        print(
            "This demo needs no account. The server and Claude Code are real, and the model is scripted.\n"
            "It works on a sample project in a temporary folder, and leaves your own settings alone.\n",
            file=sys.stderr,
        )
        environment = home.env
        if editor_path:
            input(f"Press Enter to open Neovim, then type “{FIX}” and Ctrl-S. :qa! ends the demo. ")
            environment |= {
                name: os.environ[name] for name in ("TERM", "COLORTERM", "TERMINFO") if name in os.environ
            }
            environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), editor_path])
            arguments = ["open", "--editor", "neovim"]
        else:
            print(f"> {FIX}\n", file=sys.stderr)
            arguments = ["ask", "--provider", rig.provider, "--mode", "autopilot", FIX]
        stdin = None if editor_path else subprocess.DEVNULL
        return subprocess.call([*SERVER_COMMAND, *arguments], cwd=home.folder, env=environment, stdin=stdin)
