"""Making an image fit to go inline. One that a vendor rejects would stay in the session and spoil every later turn."""

import io
import warnings
from pathlib import Path

from oar_ls.core.context.limits import MAX_IMAGE_PIXELS, MB
from oar_ls.protocol.errors import OarError

INLINE_TYPES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}

FOR_CHAT = (2000, 5 * MB * 3 // 4)
"""The longest side that vendors take however many images a session holds, and what is 5 MB once in Base64."""
FOR_EDITING = (8000, 40 * MB)

_ORIENTATION = 0x0112


def fitted(path: Path, name: str, kind: str, bounds: tuple[int, int]) -> tuple[bytes, str]:
    """The content and its type: the file itself when it is fit already, else upright, still and small enough."""
    from PIL import Image, ImageOps

    side, size = bounds
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as original:
            if original.width * original.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            original.load()
            is_plain = original.mode != "CMYK" and not getattr(original, "is_animated", False)
            is_upright = original.getexif().get(_ORIENTATION, 1) == 1
            if is_plain and is_upright and max(original.size) <= side and path.stat().st_size <= size:
                return path.read_bytes(), kind
            image = ImageOps.exif_transpose(original)
    except Image.DecompressionBombError:
        raise OarError(
            "tooLarge", f"{name} has more than {MAX_IMAGE_PIXELS // 10**6} million pixels."
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise OarError("attachmentRefused", f"{name} is a damaged image, or only part of one.") from error

    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white.
        image = image.point(lambda value: value / 256)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((side, side))
    output = io.BytesIO()
    if kind != "image/jpeg":
        image.save(output, "PNG", compress_level=3)
        if output.tell() <= size:
            return output.getvalue(), "image/png"
    opaque = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert(
        "RGB"
    )
    for quality in (90, 75, 50):
        output = io.BytesIO()
        opaque.save(output, "JPEG", quality=quality)
        if output.tell() <= size:
            break
    return output.getvalue(), "image/jpeg"
