"""A turn against a real model at a local endpoint. Deselected unless asked for: see the provider's page."""

import os

import pytest

from tests.support import client as support


@pytest.mark.real_model
@pytest.mark.timeout(1200)
def test_a_keyless_local_model_is_discovered_and_answers(home, monkeypatch):
    monkeypatch.setattr(support, "PATIENCE", 900)
    home.add("openai").configure = lambda client: None
    settings = home.settings["providers"]["openai"]
    settings |= {"enabled": True, "base_url": os.environ["OAR_TEST_ENDPOINT"]}
    del settings["model"]

    chat = home.connect().create("openai")
    turn = chat.run("What is the capital of France? Answer in one word.")
    print(chat.reply(turn), turn["usage"])
    assert chat.reply(turn).strip()
    assert turn["usage"]["outputTokens"] > 0
    assert not home.script.seen
