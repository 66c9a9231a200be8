"""What the model is given to read for a message."""

import re
import uuid
from collections.abc import Sequence

from attrs import evolve

from oar_ls.core.context.attachments import render
from oar_ls.core.conversations import modes
from oar_ls.core.conversations.record import Record
from oar_ls.core.conversations.seed import recap, seed
from oar_ls.core.conversations.services import Services
from oar_ls.protocol.common import Choice, Mode
from oar_ls.protocol.items import Item
from oar_ls.providers.base import Prompt

CARRY_ON = "Your last turn was cut short. Check how far you got, then carry on with what the user asked for."

_COMMAND = re.compile(r"/([A-Za-z][\w:-]*)(?:\s+(.*))?", re.DOTALL)


def split_command(text: str) -> tuple[str, str] | None:
    """The name and the arguments of a `/command`. A path such as `/etc/hosts` is none."""
    match = _COMMAND.fullmatch(text.strip())
    return (match[1], match[2] or "") if match else None


def is_vendor_command(text: str, commands: Sequence[Choice]) -> bool:
    command = split_command(text)
    return command is not None and any(each.id == command[0] for each in commands)


def build_prompt(
    services: Services, record: Record, message: Item | str, mode: Mode, *, opens_turn: bool
) -> Prompt:
    """`message` is the user's, or else words of our own. A turn's first also tells the agent what it has missed."""
    conversation = record.conversation
    prompt = Prompt(
        id=str(uuid.uuid4()),
        text="",
        mode=mode,
        model=conversation.model,
        effort=conversation.effort,
        options=conversation.options,
        budget_usd=services.usage.cap_left(conversation.provider),
    )
    parts = [_missed(record)] if opens_turn and conversation.capabilities.agent else []
    if isinstance(message, str):
        return evolve(prompt, text=_joined([*parts, message]))

    attached, images = render(message.attachments or [], conversation.capabilities)
    if message.relayed_from:
        parts.append(
            "The next message is from the agent of another conversation, which the user let ask you."
        )
    elif (record.memory.primed or not any(parts)) and is_vendor_command(message.text, record.memory.commands):
        return evolve(prompt, text=message.text.strip(), images=images, verbatim=False)
    parts += [message.text, attached]
    if conversation.capabilities.modes != "none":
        parts.append(f'<mode name="{mode}">{modes.INSTRUCTIONS[mode]}</mode>')
    return evolve(prompt, text=_joined(parts), images=images)


def _missed(record: Record) -> str:
    if not record.memory.primed:
        return seed(record.history)
    at = record.memory.cut_off_at
    return recap(record.history, at) if at and record.conversation.capabilities.local else ""


def _joined(parts: list[str]) -> str:
    """Without any half of a surrogate pair, for which a vendor would refuse the whole session."""
    return "\n\n".join(filter(None, parts)).encode(errors="replace").decode()
