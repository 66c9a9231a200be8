"""What a released version stored opens, whole, in this one."""

import json
import shutil
from pathlib import Path

import pytest

from oar_ls.store.formats import MIGRATIONS


def holds(now, then):
    """A later version may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_released_store_opens_whole(home, version):
    shutil.copytree(Path(__file__).with_name(f"format-{version}"), home.oar)
    worked, stopped = exports = json.loads((home.oar / "expected.json").read_text("utf-8"))
    client = home.connect()
    for then in exports:
        then["conversation"]["folderMissing"] = True
        now = client.request(
            "oar/conversation/export", conversationId=then["conversation"]["id"], format="json"
        )
        assert holds(json.loads(now["text"]), then)
    assert [
        each["title"] for each in client.request("oar/conversation/list", archived=True)["conversations"]
    ] == ["Stopped"]
    assert [item["text"] for item in client.open(stopped["conversation"]["id"]).items(status="queued")] == [
        "Still waiting"
    ]

    chat, folder = client.open(worked["conversation"]["id"]), worked["conversation"]["folder"]
    assert chat.card()["text"] == "1. Do more."
    assert len(chat.request("oar/item/output", itemId=chat.items("tool")[2]["id"])["text"]) == 9000
    versions = chat.request("oar/turn/versions", turnId=chat.turns[0]["id"], path="file-0001.py")
    assert versions == {"before": "answer = 41\n", "after": "answer = 42\n"}
    assert chat.request("oar/conversation/open")["draft"] == "half a thought"
    assert [
        hit["conversationId"] for hit in client.request("oar/conversation/search", query="cafe 東京")["hits"]
    ] == [chat.id]
    assert client.request("oar/folder/status", folder=folder) == {"trusted": True}
    assert len(client.request("oar/rule/list", folder=folder)["rules"]) == 1
    (page,) = [
        page for page in client.request("oar/provider/settings")["pages"] if page["id"] == "claude-api"
    ]
    fields = {field["id"]: field for field in page["fields"]}
    assert (fields["api_key"]["isSet"], float(fields["monthly_cap_usd"]["value"])) == (True, 25)
