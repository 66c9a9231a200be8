"""Agents whose hook has to be kept from taking a lost server for consent."""

from contextlib import closing

import pytest

from tests.support.client import alive, until
from tests.support.stage import Stage
from tests.vendors.script import Shell


@pytest.mark.parametrize("rig", ["cursor", "grok"])
def test_a_waiting_call_does_not_run_when_the_server_is_killed(tmp_path, rig):
    with closing(Stage(tmp_path, rig)) as stage:
        chat, made = stage.chat(), stage.file()
        chat.send(stage.cue(Shell(f"touch {made.name}")))
        chat.card()
        processes = stage.client.descendants()
        stage.client.kill()
        until(lambda: not alive(processes), "the agent to end")
        assert not made.exists()
