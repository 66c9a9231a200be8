import base64
import io
import random

import pytest
from PIL import Image

from oar_ls.core.context.attachments import admit, render
from oar_ls.core.context.limits import MAX_TEXT, MB
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Attachment
from tests.support.repository import write


def picture(size=(8, 8), kind="PNG", mode="RGB", color="red", **options):
    output = io.BytesIO()
    Image.new(mode, size, color).save(output, kind, **options)
    return output.getvalue()


def noise(side):
    output = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side**2)).save(
        output, "PNG", compress_level=0
    )
    return output.getvalue()


@pytest.fixture
def send(tmp_path, conversation):
    """Attaches a file, and returns the prompt's text and inline images."""

    def send(content, name="file.png", fields=None, **abilities):
        write(tmp_path, {name: content})
        chat = conversation(tmp_path, **abilities)
        stored = admit([Attachment(path=name, **(fields or {}))], chat, tmp_path / "ours")
        return render(stored, chat.capabilities)

    return send


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_an_image_goes_inline_unchanged_whatever_it_is_called(send, kind):
    _, [image] = send(picture(kind=kind), "Screen Shot 10.00\u202fAM.txt")
    assert (image.mime_type, image.path.read_bytes()) == (f"image/{kind.lower()}", picture(kind=kind))


@pytest.mark.parametrize("content", [b"not an image", b"", b"<svg/>", picture(kind="BMP")], ids=range(4))
def test_anything_else_goes_as_a_path(send, tmp_path, content):
    assert send(content) == (f"Attached: {tmp_path}/file.png", [])


def test_each_providers_rules(send):
    small, large = picture(), picture() + bytes(5 * MB)
    assert not send(large)[1]
    assert not send(small, images="path")[1]
    assert send(large, images="always")[1][0].path.stat().st_size < MB
    assert send(small, files=False)[1]
    for content in (large, b"text"):
        with pytest.raises(OarError, match=r"The agent takes only .* up to 5 MB, so file\.png"):
            send(content, files=False)


def test_a_screenshot_just_under_the_limit_stays_under_it_as_base64(send):
    content = noise(1308)
    assert 4.85 * MB < len(content) < 5 * MB
    _, [image] = send(content)
    assert len(base64.b64encode(image.path.read_bytes())) <= 5 * MB
    assert Image.open(image.path).size == (1308, 1308)


def test_images_that_vendors_reject_or_misread_are_made_fit(send):
    def sent(content):
        return Image.open(send(content)[1][0].path)

    assert sent(picture((1000, 9000))).size == (222, 2000)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    assert sent(picture((20, 10), "JPEG", exif=sideways)).size == (10, 20)
    assert sent(picture(kind="JPEG", mode="CMYK")).mode == "RGB"
    assert sent(picture((2001, 4), mode="I;16", color=0x8000)).getpixel((0, 0)) == (128, 128, 128)
    frames = {"save_all": True, "append_images": [Image.new("RGB", (8, 8), "blue")]}
    assert not sent(picture(kind="GIF", **frames)).is_animated


@pytest.mark.parametrize("content", [b"a\nb\nc\n", b"\xef\xbb\xbfa\r\nb\r\nc", b"a\rb\rc\r"], ids=range(3))
def test_lines_are_quoted_however_the_file_was_saved(send, tmp_path, content):
    text, _ = send(content, "a.py", {"start_line": 1, "end_line": 2})
    assert text == f"From {tmp_path}/a.py, lines 1-2:\n```\na\nb\n```"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_lines_in_another_encoding_are_named_and_not_garbled(send, tmp_path, encoding):
    text, _ = send("año\nb\n".encode(encoding), "a.py", {"start_line": 1})
    assert text == f"Attached: {tmp_path}/a.py, lines 1-1"


def test_text_cannot_close_its_own_fence(send):
    text, _ = send("", "a.md", {"text": "```\nunsaved"})
    assert text.endswith("not saved to disk:\n````\n```\nunsaved\n````")


def test_pasted_data_is_saved_in_our_folder(tmp_path, conversation):
    data = "data:text/plain;base64," + base64.encodebytes(b"x" * 100).decode()
    [stored] = admit([Attachment(name="../../a.txt", data=data)], conversation(tmp_path), tmp_path / "ours")
    [saved] = (tmp_path / "ours").rglob("*a.txt")
    assert (stored.path, stored.data, saved.read_text()) == (str(saved), None, "x" * 100)


@pytest.mark.parametrize(
    ("attachments", "code", "cause"),
    [
        ([Attachment(path="missing.txt")], "attachmentMissing", "missing.txt does not exist"),
        ([Attachment(path="a\0b")], "attachmentMissing", "does not exist"),
        ([Attachment(path="a.txt", start_line=9)], "attachmentMissing", "only 1 lines"),
        ([Attachment(path="cut.png")], "attachmentRefused", "damaged"),
        ([Attachment(path="vast.png")], "tooLarge", "million pixels"),
        ([Attachment(data="not base64!")], "invalid", "Base64"),
        ([Attachment()], "invalid", "needs a path"),
        ([Attachment(text="x" * (MAX_TEXT + 1))], "tooLarge", "1,000,000"),
        ([Attachment(path="a.txt")] * 51, "tooLarge", "at most 50"),
    ],
    ids=range(9),
)
def test_refusals_name_the_cause(tmp_path, conversation, attachments, code, cause):
    write(tmp_path, {"a.txt": "a", "cut.png": noise(20)[:500]})
    if "pixels" in cause:
        write(tmp_path, {"vast.png": picture((9000, 9000), mode="1", color=0)})
    with pytest.raises(OarError, match=cause) as refusal:
        admit(attachments, conversation(tmp_path), tmp_path / "ours")
    assert refusal.value.data.code == code
