import json
from pathlib import Path

import jsonschema
import pytest

from oar_ls.protocol.generate import generated_files

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def files():
    return generated_files()


def test_the_committed_files_are_current(files):
    stale = [name for name, text in files.items() if (ROOT / name).read_text(encoding="utf-8") != text]
    assert not stale, "run `python -m oar_ls.protocol.generate`"


def test_a_client_may_omit_defaults_and_the_server_always_sends_them(files):
    schema = json.loads(files["docs/protocol.schema.json"])
    jsonschema.Draft202012Validator.check_schema(schema)
    types = schema["$defs"]
    assert types["SendParams"]["required"] == ["conversationId", "messageId", "text"]
    assert types["ListParams"]["properties"]["limit"]["default"] == 50
    assert {"text", "position"} <= set(types["Item"]["required"])
    assert "turnId" not in types["Item"]["required"]
    assert types["Item"]["properties"]["id"]["description"] == "For a user message, its `messageId`."
