import json
from pathlib import Path

import pytest

from oar_ls.protocol.convert import structure, unstructure
from oar_ls.protocol.events import Event, Transcript

RECORDED = sorted(Path(__file__).parents[1].glob("transcripts/*.json"))


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_replaying_the_events_gives_the_servers_snapshot(path):
    recorded, transcript = json.loads(path.read_text("utf-8")), Transcript()
    for event in recorded["events"]:
        transcript.apply(structure(event, Event))
    replayed = {
        "conversation": transcript.conversation,
        "turns": list(transcript.turns.values()),
        "items": sorted(transcript.items.values(), key=lambda item: item.position),
        "tasks": list(transcript.tasks.values()),
    }
    assert unstructure(replayed) == recorded["expected"]
