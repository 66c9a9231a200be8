"""The Copilot agent's tools, events and failures, in our terms."""

from pathlib import Path

import pytest

from oar_ls.providers.copilot.calls import Toolbox
from oar_ls.providers.copilot.events import Translator
from oar_ls.providers.copilot.failures import Failures
from oar_ls.providers.requests import FileEdit

PATCH = """*** Begin Patch
*** Update File: a.py
*** Move to: ../out.py
@@ def f():
 keep
-old
+new
  *** Delete File: .git/config \r
*** Add File: b c.txt
+*** Add File: only text
*** End Patch
"""


def describe(name, arguments, **toolbox):
    return Toolbox(Path("/project"), **toolbox).describe("1", name, arguments)


def test_every_file_of_a_patch_is_named():
    call = describe("apply_patch", PATCH)
    assert (call.kind, call.paths) == ("edit", ["a.py", "../out.py", ".git/config", "b c.txt"])
    assert FileEdit("../out.py", "keep\nold\n", "keep\nnew\n") in call.edits


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("apply_patch", "no headers"),
        ("bash", {"command": ["rm", "x"]}),
        ("view", "a.py"),
        ("edit", None),
        ("grep", {"pattern": "x", "paths": [1]}),
        ("github-mcp-server-get_file_contents", {"path": "a.py"}),
    ],
)
def test_what_is_not_understood_is_an_unknown_tool(name, arguments):
    assert describe(name, arguments).kind == "other"


def test_a_search_names_its_folders_and_its_pattern():
    assert describe("rg", {"pattern": "x", "paths": ["a", "/etc"]}).paths == ["a", "/etc"]
    assert describe("grep", {"pattern": "KEY", "glob": ".env"}).paths == [".", ".env"]
    assert describe("glob", {"pattern": "../*"}).paths == [".", "../*"]


def test_only_the_plan_and_the_notes_are_the_agents_to_write(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "link").symlink_to(tmp_path.parent)
    kinds = {
        name: describe("create", {"path": f"{tmp_path}/{name}", "file_text": ""}, workspace=tmp_path).kind
        for name in ("plan.md", "files/a", "events.jsonl", "files/../../a", "files/link/a")
    }
    assert list(kinds.values()) == ["internal", "internal", "edit", "edit", "edit"]


@pytest.mark.parametrize(
    ("failure", "code", "is_incurable"),
    [
        ({"statusCode": 429, "errorCode": "insufficient_quota"}, "noBalance", True),
        ({"statusCode": 429, "errorCode": "rate_limit_exceeded"}, "rateLimited", False),
        ({"statusCode": 503, "errorMessage": "<html>"}, "overloaded", False),
        ({"statusCode": 404}, "badModel", False),
        ({"failureKind": "transport", "errorMessage": '"connection reset"'}, "unreachable", False),
    ],
)
def test_failures_are_classed_by_status_and_code(failure, code, is_incurable):
    failures = Failures("http://localhost/v1")
    assert failures.final(failure).code == code
    assert bool(failures.incurable(failure)) == is_incurable


def test_deltas_that_come_behind_their_text_or_their_turn_are_dropped():
    translator = Translator(Toolbox(Path("/project")))

    def play(kind, **data):
        return [
            each.text
            for each in translator.handlers[f"assistant.{kind}"]({"type": f"assistant.{kind}"}, data)
        ]

    assert play("message_delta", messageId="a", deltaContent="one ") == ["one "]
    assert play("message", messageId="a", content="one two") == ["one two"]
    assert play("message_delta", messageId="a", deltaContent="two") == []
    assert play("message_delta", messageId="b", deltaContent="cut ") == ["cut "]
    assert play("idle") == []
    assert play("message_delta", messageId="b", deltaContent="off") == []
