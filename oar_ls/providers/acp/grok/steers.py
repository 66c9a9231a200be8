"""Messages that Grok has accepted for the running turn, until the model has them. No I/O.

Grok says when it takes one, but not when it hands it to the model, and it drops those in between on a Stop.
"""

from collections.abc import Callable, Iterable

from attrs import define

from oar_ls.providers.base import Json


@define(eq=False)
class Steer:
    id: str | None
    """None for a message of our own."""
    text: str
    sent_at: int
    accepted_at: int | None = None


class Steers:
    def __init__(self) -> None:
        self.pending: list[Steer] = []

    def heard_by(self, call_started_at: int) -> list[Steer]:
        """Every model call carries all that was accepted before it began."""
        return self._take(lambda steer: steer.accepted_at is not None and steer.accepted_at < call_started_at)

    def quoted_in(self, prompt: str) -> list[Steer]:
        """One that came too late for its turn starts another."""
        return self._take(lambda steer: steer.text.strip() in prompt)

    def recorded_in(self, history: Iterable[Json]) -> list[Steer]:
        """`history` is the end of Grok's own record of the session."""
        said = [
            (entry["params"]["_meta"].get("agentTimestampMs", 0), update["content"].get("text", ""))
            for entry in history
            if (update := entry["params"]["update"]).get("_meta", {}).get("interjection")
        ]
        return self._take(
            lambda s: any(at >= s.sent_at and s.text.strip()[:500] in text for at, text in said)
        )

    def _take(self, delivered: Callable[[Steer], bool]) -> list[Steer]:
        taken = [steer for steer in self.pending if delivered(steer)]
        self.pending = [steer for steer in self.pending if steer not in taken]
        return taken


def has_end(history: Iterable[Json], prompt_id: str) -> bool:
    updates = (entry["params"]["update"] for entry in history)
    return any(
        (update.get("sessionUpdate"), update.get("prompt_id")) == ("turn_completed", prompt_id)
        for update in updates
    )
