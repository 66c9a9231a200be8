import re
import sys
from pathlib import Path

from tests.cli.shell import oar_ls
from tests.vendors.script import Say, Shell


def test_the_manuals_client_runs_a_turn(home):
    page = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text(encoding="utf-8")
    client = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    home.add("claude-api")
    home.connect()
    prompt = home.script.on("make a file", Shell("touch made"), Say("I was not allowed."))
    done = oar_ls(home, prompt, command=[sys.executable, "-c", client])
    assert (done.returncode, done.stdout) == (0, "I was not allowed.\n"), done.stderr
    assert not (home.folder / "made").exists()
