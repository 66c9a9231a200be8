"""The words of `/compact`, which is the same for every agent: a summary, then a fresh session seeded with it."""

from oar_ls.providers.updates import Text

_CHARACTERS_PER_TOKEN = 4


def request(focus: str) -> str:
    return (
        "Write a summary of this conversation for an agent that will take it over and see nothing else. "
        "Cover what the user wants and has ruled out, what has been decided and done, the files and commands that "
        "matter, and what is left to do. Use no tools, and reply with the summary alone."
    ) + (f"\n\nThe user wants it to focus on: {focus}" if focus else "")


def marker(before: int | None, after: int | None) -> str:
    if before and after:
        return f"Compacted from {before:,} to {after:,} tokens"
    return f"Compacted from {before:,} tokens" if before else "Compacted"


def summary_marker(before: int, summary: str) -> str:
    return f"Compacted from about {before:,} tokens to a summary of about {estimate(summary):,}"


def estimate(text: str) -> int:
    return -(-len(text) // _CHARACTERS_PER_TOKEN)


class Summary:
    """Gathers the reply to `request`."""

    def __init__(self) -> None:
        self._parts: dict[str, list[str]] = {}

    def take(self, update: Text) -> None:
        if update.thought or update.parent_id:
            return
        if update.final and update.text:
            self._parts[update.id] = []
        self._parts.setdefault(update.id, []).append(update.text)

    def __str__(self) -> str:
        return "\n\n".join("".join(pieces) for pieces in self._parts.values()).strip()
