import os
import tempfile

from oar_ls.core.context.media import find_media
from tests.support.repository import write

PNG = b"\x89PNG\r\n\x1a\n"


def test_only_real_media_files_in_our_three_places_are_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    pictures = [
        "p/a b.png",
        "p/in-code.png",
        "p/html.png",
        "p/server.key",
        "data/c1/x.png",
        "data/c2/x.png",
        "x.png",
    ]
    write(tmp_path, dict.fromkeys(pictures, PNG))
    write(
        tmp_path,
        {"tmp/clip": b"\0\0\0\x18ftypmp42", "p/.env": "KEY=1", "p/fake.png": "KEY=1", "p/a.svg": "<svg/>"},
    )
    (tmp_path / "p/link.png").symlink_to("../x.png")
    os.mkfifo(tmp_path / "p/pipe.png")
    hidden = [
        ".env",
        "server.key",
        "fake.png",
        "a.svg",
        "link.png",
        "pipe.png",
        "missing.png",
        "../x.png",
        "a%00b",
    ]
    hidden += [f"{tmp_path}/data/c2/x.png", "https://example.com/a.png", "//example.com/a.png", "command:run"]
    text = f"![](<{tmp_path}/p/a b.png>) ![x]({tmp_path}/data/c1/x.png 'title') ![clip][1]\n\n[1]: ../tmp/clip\n\n"
    text += " ".join(f"![x]({source})" for source in hidden) + ' `![x](in-code.png)` <img src="html.png">'

    found = find_media(text, tmp_path / "p", tmp_path / "data/c1")

    assert [(media.source, media.path, media.mime_type) for media in found] == [
        (f"{tmp_path}/p/a%20b.png", f"{tmp_path}/p/a b.png", "image/png"),
        (f"{tmp_path}/data/c1/x.png", f"{tmp_path}/data/c1/x.png", "image/png"),
        ("../tmp/clip", f"{tmp_path}/tmp/clip", "video/mp4"),
    ]
