"""Results on disk. Each is named by its content, so that a copy of one still finds its edit state."""

from base64 import b64decode
from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from attrs import frozen

from oar_ls.providers.base import Image

Upload = tuple[str, bytes, str]


@frozen
class Pictures:
    """Every method blocks."""

    folder: Path

    def save(self, encoded: str, extension: str | None, edit_state: str | None, is_final: bool) -> Path:
        data = b64decode(encoded)
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self._stem(data).with_suffix(f".{extension if extension in ('jpeg', 'webp') else 'png'}")
        if not is_final:
            path = path.with_stem(f"{path.stem}-draft")
        path.write_bytes(data)
        if edit_state:
            path.with_suffix(".state").write_text(edit_state)
        return path

    def uploads(self, images: Sequence[Image]) -> tuple[list[Upload], str | None]:
        """The images to edit, and the state of the first earlier result among them, which has to lead."""
        uploads = [_upload(image) for image in images]
        for upload in uploads:
            if (state := self._stem(upload[1]).with_suffix(".state")).exists():
                return [upload, *(other for other in uploads if other is not upload)], state.read_text()
        return uploads, None

    def _stem(self, data: bytes) -> Path:
        return self.folder / f"image-{sha256(data).hexdigest()[:16]}"


def _upload(image: Image) -> Upload:
    if image.mime_type != "image/gif":
        return image.path.name, image.path.read_bytes(), image.mime_type
    import PIL.Image

    with PIL.Image.open(image.path) as gif:  # the API takes no GIF
        gif.convert("RGBA").save(png := BytesIO(), "PNG")
    return f"{image.path.stem}.png", png.getvalue(), "image/png"
