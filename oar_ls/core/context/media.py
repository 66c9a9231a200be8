"""Telling media files by their content, and choosing those that a reply may show."""

import os
import re
import tempfile
from pathlib import Path
from urllib.parse import unquote

from oar_ls.core.policy import is_secret
from oar_ls.protocol.items import Media

_MAX_SHOWN = 50
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "audio/wav": rb"RIFF....WAVE",
    "audio/mp4": rb"....ftypM4A ",
    "audio/mpeg": rb"ID3[\x02-\x04]|\xff[\xe3\xf2\xf3\xfa\xfb]",
    "audio/ogg": rb"OggS\0",
    "audio/flac": rb"fLaC",
    "video/quicktime": rb"....ftypqt  ",
    "video/mp4": rb"....ftyp(iso.|mp4.|avc1|M4V |dash)",
    "video/webm": rb"\x1a\x45\xdf\xa3",
}


def media_type(path: Path) -> str | None:
    """None for anything else, SVG included, as it can hold scripts and remote addresses."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(16)
    except (OSError, ValueError):
        return None
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.S)), None)


def find_media(text: str, folder: Path, data: Path) -> list[Media]:
    """The Markdown images that are real media files in the folder, in `data` or in the temporary folder."""
    if "![" not in text:
        return []
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    inline = (child for token in parser.parse(text) for child in token.children or ())
    sources = dict.fromkeys(str(token.attrs["src"]) for token in inline if token.type == "image")
    roots = [root.resolve() for root in (folder, data, Path(tempfile.gettempdir()))]
    found = []
    for source in list(sources)[:_MAX_SHOWN]:
        name = unquote(source)
        # Even resolving a path that starts with two slashes reaches out to a host on Windows.
        if re.match(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", name, re.I) or "\0" in name:
            continue
        path = Path(os.path.realpath(folder / name))
        is_allowed = any(map(path.is_relative_to, roots)) and not (is_secret(path) or is_secret(name))
        if is_allowed and (kind := media_type(path)):
            found.append(Media(source=source, path=str(path), mime_type=kind))
    return found
