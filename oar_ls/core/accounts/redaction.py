"""Keeping keys out of what is stored, logged and shown."""

import json
from collections.abc import Iterable


def _is_key(value: str) -> bool:
    """A local endpoint takes a placeholder such as `none` or `not-needed`, which may well be an ordinary word."""
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return len(value) >= (8 if is_mixed else 12)


class Redactor:
    """It remembers every key that this server has seen, and may be called from any thread."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        """Longest first, as one may hold another."""

    def learn(self, values: Iterable[str]) -> None:
        spellings = {each for value in filter(_is_key, values) for each in (value, json.dumps(value)[1:-1])}
        self.keys = sorted(spellings.union(self.keys), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for key in self.keys:
            text = text.replace(key, "[key]")
        return text
