"""Which turn a change to the folder is listed under."""

import uuid
from pathlib import Path

from oar_ls.core.changes import Tracker
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.services import Services


class Tracking:
    """What a background subagent changes between turns goes to the next, which is mostly its follow-up reply."""

    def __init__(self, services: Services, record: Record) -> None:
        self._services = services
        self._record = record
        self.turn_id = uuid.uuid4().hex
        """Of the turn that is running, or else of the next."""
        self.tracker: Tracker | None = None

    def open(self) -> Tracker | None:
        """None for an agent that does not work in the folder."""
        conversation = self._record.conversation
        if self.tracker is None and conversation.capabilities.local:
            gated = conversation.capabilities.modes == "enforced"
            self.tracker = self._services.changes.track(
                conversation.id, self.turn_id, Path(conversation.folder), gated=gated
            )
        return self.tracker

    def hand_in(self) -> Tracker | None:
        tracker, self.tracker, self.turn_id = self.tracker, None, uuid.uuid4().hex
        return tracker
