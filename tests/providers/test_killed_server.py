"""Agents whose hook has to be kept from taking a lost server for consent."""

import time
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
        watchdog = next(each for each in processes if "oar-ls-watchdog" in each.cmdline())
        watchdog.suspend()
        try:
            stage.client.kill()
            time.sleep(0.5)
            if rig == "grok":  # As it ends by itself it may run the call, or may not get that far.
                assert alive(processes) == processes
        finally:
            watchdog.resume()
        until(lambda: not alive(processes), "the agent to end")
        assert not made.exists()
