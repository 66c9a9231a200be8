"""Checking and keeping what goes with a message, and putting it into a prompt."""

import base64
import hashlib
import math
import mimetypes
import os
import re
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from oar_ls.core.context import images
from oar_ls.core.context.limits import MAX_ATTACHMENTS, MAX_INLINE_BYTES, MAX_PASTED_BYTES, MAX_TEXT, MB
from oar_ls.core.context.media import media_type
from oar_ls.protocol.common import Capabilities
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Attachment
from oar_ls.providers.base import Image

_INLINE = "oar-inline"
"""The directory of the images that have been made fit to go inline."""
_HEADINGS = {
    "file": "The text of {} in the editor, with changes that are not saved to disk:",
    "selection": "From {}:",
    "diagnostics": "The editor's diagnostics:",
    "diff": "The uncommitted changes:",
}


def label(path: Path, folder: Path, start: int | None = None, end: int | None = None) -> str:
    name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name
    return name if not start else f"{name}:{start}" if end in (None, start) else f"{name}:{start}-{end}"


def admit(attachments: Sequence[Attachment], conversation: Conversation, files: Path) -> list[Attachment]:
    """The attachments as they are stored, with pasted data saved under `files`. It blocks."""
    if len(attachments) > MAX_ATTACHMENTS:
        raise OarError("tooLarge", f"A message takes at most {MAX_ATTACHMENTS} attachments.")
    admitted = []
    for attachment in attachments:
        try:
            admitted.append(_admit(attachment, conversation, files / "attachments"))
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise OarError("attachmentMissing", f"{attachment.name or attachment.path}: {cause}.") from error
    if sum(len(each.text or "") for each in admitted) > MAX_TEXT:
        advice = "Save the file and attach it, or attach fewer lines."
        raise OarError("tooLarge", f"The attached text is longer than {MAX_TEXT:,} characters. {advice}")
    return list(dict.fromkeys(admitted))


def _admit(attachment: Attachment, conversation: Conversation, kept: Path) -> Attachment:
    folder = Path(conversation.folder)
    if attachment.data is not None:
        path = _save_pasted(attachment, kept)
    elif attachment.path:
        path = folder / os.path.expanduser(attachment.path)  # noqa: PTH111 - it never raises
    elif attachment.text is not None:
        return evolve(attachment, name=attachment.name or attachment.kind)
    else:
        raise OarError("invalid", "An attachment needs a path, data or text.")
    name = attachment.name or label(path, folder, attachment.start_line, attachment.end_line)
    attachment = evolve(attachment, path=str(path), name=name, data=None, mime_type=None)
    if attachment.kind != "file" and attachment.text is not None:
        return attachment
    if attachment.text is None and not path.exists():
        raise OarError("attachmentMissing", f"{name} does not exist: {path}")

    capabilities = conversation.capabilities
    kind = media_type(path) if attachment.text is None else None
    largest = {"path": 0, "inline": MAX_INLINE_BYTES, "always": math.inf}[capabilities.images]
    if kind and kind in images.INLINE_TYPES and path.stat().st_size <= largest:
        content, kind = images.fitted(
            path, name, kind, images.FOR_CHAT if capabilities.agent else images.FOR_EDITING
        )
        copy = _keep(kept / _INLINE / f"{_digest(content)}.{images.INLINE_TYPES[kind]}", content)
        return evolve(attachment, path=str(copy), mime_type=kind)
    if not capabilities.files:
        size_limit = "" if capabilities.images == "always" else f" of up to {MAX_INLINE_BYTES // MB} MB"
        takes = f"{conversation.provider_name} takes only JPEG, PNG, GIF and WebP images{size_limit}"
        raise OarError("attachmentRefused", f"{takes}, so {name} cannot be sent.")
    if attachment.start_line:
        return _excerpt(attachment, path)
    return evolve(attachment, mime_type=kind)


def _excerpt(attachment: Attachment, path: Path) -> Attachment:
    """Narrows a file to its lines."""
    text = attachment.text
    if text is None:
        if not path.is_file() or path.stat().st_size > MAX_PASTED_BYTES:
            raise OarError("attachmentRefused", f"{attachment.name} is not a text file of a size to quote.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text or (attachment.text is None and "\ufffd" in text):
        return evolve(attachment, text=None)  # Not UTF-8: the agent is told the lines, and reads them itself.
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    start = max(1, attachment.start_line or 1)
    end = min(max(start, attachment.end_line or start), len(lines))
    if start > len(lines):
        raise OarError("attachmentMissing", f"{attachment.name}: the file has only {len(lines)} lines.")
    return evolve(
        attachment, kind="selection", text="".join(lines[start - 1 : end]), start_line=start, end_line=end
    )


def _save_pasted(attachment: Attachment, kept: Path) -> Path:
    name = attachment.name or "The pasted file"
    try:
        content = base64.b64decode("".join((attachment.data or "").rpartition(",")[2].split()), validate=True)
    except ValueError:
        raise OarError("invalid", f"{name} is not valid Base64.") from None
    if len(content) > MAX_PASTED_BYTES:
        advice = "Save it, and attach it by its path."
        raise OarError("tooLarge", f"{name} is larger than {MAX_PASTED_BYTES // MB} MB. {advice}")
    file_name = re.sub(r"[^\w. -]", "_", attachment.name or "")[-60:].strip(". ")
    file_name = file_name or f"pasted{mimetypes.guess_extension(attachment.mime_type or '') or ''}"
    return _keep(kept / _digest(content) / file_name, content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _keep(path: Path, content: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.stat().st_size != len(content):
            path.write_bytes(content)
    except OSError as error:
        raise OarError("storage", f"The attachment could not be saved: {error}.") from error
    return path


def render(attachments: Sequence[Attachment], capabilities: Capabilities) -> tuple[str, list[Image]]:
    parts, inline = [], []
    for each in attachments:
        where = each.name
        if capabilities.local and each.path:
            lines = f", lines {each.start_line}-{each.end_line or each.start_line}" if each.start_line else ""
            where = each.path + lines
        path = Path(each.path or "")
        if each.text is not None:
            heading = _HEADINGS[each.kind] if each.path or each.kind != "file" else "{}:"
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", each.text))])
            parts.append("\n".join([heading.format(where), fence, each.text.removesuffix("\n"), fence]))
        elif each.mime_type and path.parent.name == _INLINE and capabilities.images != "path":
            inline.append(Image(path, each.mime_type))
            if capabilities.agent:
                parts.append(f"Attached image: {each.name}")
        else:
            parts.append(f"Attached: {where}")
    return "\n\n".join(parts), inline
