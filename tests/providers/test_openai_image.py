"""OpenAI Image, against a scripted Images API."""

import base64
from pathlib import Path

import pytest
from PIL import Image

from tests.support.stage import Stage
from tests.vendors.openai_image import picture
from tests.vendors.script import Fail, Hold, Say, Tokens

pytestmark = pytest.mark.xdist_group("openai-image-particulars")


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("images"), "openai-image")
    yield stage
    stage.close()


def shown(item):
    return Path(item["media"][0]["path"])


def test_a_draft_becomes_the_image_and_an_edit_sends_it_back_first(stage):
    chat, hold = stage.new_chat(), Hold()
    pickers = {each["id"] for each in chat.request("oar/composer/describe")["pickers"]}
    assert {"quality", "size"} <= pickers
    assert not {"mode", "effort"} & pickers
    chat.pick(quality="high", size="2048 X 1024")
    cue = stage.cue(Say("rough"), hold, Tokens(30, 4000))
    message = chat.send(cue)
    (draft,) = chat.until(lambda: chat.items("image", "running"))
    assert shown(draft).read_bytes() == base64.b64decode(picture("draft rough"))
    hold.release()

    assert chat.ended(message)["usage"]["outputTokens"] == 4000
    (image,) = chat.items("image", "completed")
    assert shown(image).read_bytes() == base64.b64decode(picture(cue))
    assert shown(image).is_relative_to(stage.home.oar)
    assert not shown(draft).exists()
    body = stage.script.seen[-1].body
    assert (body["prompt"], body["quality"], body["size"]) == (cue, "high", "2048x1024")

    gif = stage.file(suffix=".gif")
    Image.new("RGB", (32, 32)).save(gif)
    chat.run("Add this", attachments=[{"path": str(gif)}, {"path": str(shown(image))}])
    body = stage.script.seen[-1].body
    assert body["encrypted_edit_state"] == f"state of {cue}"
    assert body["images"][0] == shown(image).read_bytes()
    assert body["images"][1].startswith(b"\x89PNG")


def test_an_endpoint_that_is_busy_at_first_and_cannot_stream(stage):
    chat, cue = stage.new_chat(), stage.cue(Fail(503, times=1))
    stage.rig.streams = False
    chat.run(cue)
    stage.rig.streams = True
    assert shown(chat.items("image", "completed")[0]).read_bytes() == base64.b64decode(picture(cue))


def test_a_size_that_is_none_costs_no_call(stage):
    chat, cue = stage.new_chat(), stage.cue()
    chat.pick(size="huge")
    assert "`huge` is not a size" in chat.ended(chat.send(cue))["failure"]["message"]
    assert not stage.script.heard(cue)
