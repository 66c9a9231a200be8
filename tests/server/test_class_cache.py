import subprocess
import sys

PROGRAM = """
import pathlib, sys
import attrs
from oar_ls.server.class_cache import cached_classes

sys.dont_write_bytecode = False
with cached_classes(pathlib.Path(sys.argv[1])):
    Point = attrs.make_class("Point", sys.argv[2:], frozen=True, unsafe_hash=True)
print({Point(1, 2), Point(1, 2)})
"""


def test_the_cache_is_reused_follows_the_source_and_survives_damage(tmp_path):
    path = tmp_path / "cache"

    def run(*fields):
        return subprocess.check_output([sys.executable, "-c", PROGRAM, path, *fields], text=True).strip()

    assert run("x", "y") == "{Point(x=1, y=2)}"
    written = path.stat().st_ino
    assert run("x", "y") == "{Point(x=1, y=2)}"
    assert path.stat().st_ino == written
    assert run("y", "x") == "{Point(y=1, x=2)}"
    path.write_bytes(path.read_bytes()[:50])
    assert run("x", "y") == "{Point(x=1, y=2)}"
