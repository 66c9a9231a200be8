"""Output that is too long for an item, kept in files and read in pages."""

import codecs
import hashlib
import io
from pathlib import Path

from oar_ls.protocol.chat import OutputPage

PAGE_BYTES = 256 * 1024


def output_path(files: Path, item_id: str) -> Path:
    return files / "output" / hashlib.sha256(item_id.encode()).hexdigest()[:32]


def write_output(path: Path, text: str, *, append: bool) -> int:
    """Returns the file's size."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab" if append else "wb") as file:
        file.write(text.encode(errors="replace"))
        return file.tell()


def read_output(source: str | Path, offset: int) -> OutputPage:
    """A page of a file or of a text. It ends between characters."""
    with (
        source.open("rb") if isinstance(source, Path) else io.BytesIO(source.encode(errors="replace")) as file
    ):
        total = file.seek(0, io.SEEK_END)
        start = file.seek(min(max(offset, 0), total))
        data = file.read(min(PAGE_BYTES, total - start))
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text = decoder.decode(data, final=start + len(data) == total)
    return OutputPage(
        text=text, next_offset=start + len(data) - len(decoder.getstate()[0]), total_bytes=total
    )
