"""Quality and Size."""

import re
from collections.abc import Mapping

from oar_ls.protocol.chat import Picker
from oar_ls.protocol.common import Choice
from oar_ls.providers.updates import AgentError

_QUALITIES = {
    "auto": "Auto",
    "low": "Low",
    "medium": "Medium",
    "high": "High",
    "xhigh": "Extra high",
    "max": "Max",
}
_SIZES = {
    "auto": "Auto",
    "1024x1024": "Square, 1024x1024",
    "1536x1024": "Landscape, 1536x1024",
    "1024x1536": "Portrait, 1024x1536",
}


def pickers(options: Mapping[str, str]) -> list[Picker]:
    return [
        Picker(
            id=name,
            label=name.title(),
            value=options.get(name) or "auto",
            choices=[Choice(id=value, label=label) for value, label in choices.items()],
            free_text=name == "size",
        )
        for name, choices in (("quality", _QUALITIES), ("size", _SIZES))
    ]


def size(options: Mapping[str, str]) -> str:
    """Which sizes a model can draw is the endpoint's to say."""
    typed = (options.get("size") or "auto").strip().lower()
    if sides := re.fullmatch(r"(\d+)\s*[x*\N{MULTIPLICATION SIGN}]\s*(\d+)", typed):
        return f"{sides[1]}x{sides[2]}"
    if typed != "auto":
        raise AgentError("other", f"`{typed}` is not a size. Give a width and a height, such as 1536x1024.")
    return typed
