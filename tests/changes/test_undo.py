import os

import pytest

from oar_ls.protocol.changes import UndoParams, VersionsParams
from oar_ls.protocol.errors import OarError
from tests.support.repository import contents, write

pytestmark = pytest.mark.anyio


def numbered(**changes):
    return "".join(f"{changes.get(f'line{number}', number)}\n" for number in range(1, 51))


async def test_every_kind_of_change_is_undone_and_redone_byte_for_byte(begin, folder):
    odd = ["-rf", "a b\n'c'\".txt", ":(glob)*", "año 日本", os.fsdecode(b"latin-\xe9")]
    write(folder, {f"odd/{name}": "odd" for name in odd})
    write(folder, {"crlf.txt": b"\xef\xbb\xbfa\r\nb\r\n", "binary": b"\0\1\2", "empty": "", "swap": "file"})
    write(folder, dict.fromkeys(["private", "tool.sh", "tighten", "old/deep/x", "tree/x", "linked/x"], "x"))
    (folder / "private").chmod(0o600)
    (folder / "link").symlink_to("./crlf.txt")
    before = contents(folder)

    turn = await begin()
    await turn.edit({"crlf.txt": b"a\nb", "made/by/tool.py": "new\n"})
    await turn.run(
        "rm -r odd private empty swap tree linked; printf '\\0\\3' > binary; chmod +x tool.sh; chmod 640 tighten;"
        "mv old new; ln -sfn nowhere link; mkdir swap; echo in > swap/x; echo file > tree; ln -s new/deep linked"
    )
    files = await turn.finish()
    after = contents(folder)

    assert turn.summary.files == len(files) == 21
    assert not any(file.doubtful or file.skipped for file in files.values())
    assert files["binary"].binary
    assert [files[name].change for name in ("private", "tool.sh", "new/deep/x")] == [
        "deleted",
        "modified",
        "added",
    ]
    assert await turn.undo() == (sorted(files), [])
    assert contents(folder) == before
    assert not (folder / "made").exists()
    assert (await turn.changes.summary(**turn.ids)).undone == 21
    assert await turn.undo() == ([], [])
    assert await turn.redo() == (sorted(files), [])
    assert contents(folder) == after


async def test_hunks_are_undone_one_at_a_time_around_later_edits(begin, folder):
    write(folder, {"a.txt": numbered()})
    turn = await begin()
    await turn.edit({"a.txt": numbered(line5="five", line40="forty\nmore")})
    file = (await turn.finish())["a.txt"]
    first, second = file.hunks
    assert (file.added, file.removed, first.line, second.line) == (3, 2, 5, 40)
    assert first.patch == "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n 6\n 7\n 8\n"
    versions = await turn.changes.versions(VersionsParams(**turn.ids, path="a.txt"))
    assert (versions.before, versions.after) == (numbered(), numbered(line5="five", line40="forty\nmore"))

    write(folder, {"a.txt": numbered(line1="mine\nmine", line5="five", line40="forty\nmore")})
    assert await turn.undo(hunks=[second.id]) == (["a.txt"], [])
    assert (folder / "a.txt").read_text() == numbered(line1="mine\nmine", line5="five")
    file = (await turn.files())["a.txt"]
    assert (file.undone, [hunk.undone for hunk in file.hunks]) == (False, [False, True])
    await turn.undo(paths=["a.txt"])
    assert (folder / "a.txt").read_text() == numbered(line1="mine\nmine")
    await turn.redo(hunks=[second.id])
    assert (folder / "a.txt").read_text() == numbered(line1="mine\nmine", line40="forty\nmore")


async def test_a_conflict_leaves_its_file_alone(begin, folder, tmp_path):
    write(folder, dict.fromkeys(["same-line", "unsaved", "gone", "recreated", "fine", "moved/x"], "old\n"))
    turn = await begin()
    await turn.edit(dict.fromkeys(["same-line", "unsaved", "gone", "fine", "added", "moved/x"], "agent\n"))
    await turn.run("rm recreated")
    await turn.finish()
    write(folder, dict.fromkeys(["same-line", "recreated", "added"], "mine\n"))
    (folder / "gone").unlink()
    (folder / "moved").rename(tmp_path / "elsewhere")
    (folder / "moved").symlink_to(tmp_path / "elsewhere")
    expected = {**contents(folder), "fine": (b"old\n", contents(folder)["fine"][1])}

    conflicts = ["added", "gone", "moved/x", "recreated", "same-line", "unsaved"]
    assert await turn.undo(lambda path: path.name == "unsaved") == (["fine"], conflicts)
    assert contents(folder) == expected
    assert (tmp_path / "elsewhere/x").read_text() == "agent\n"


async def test_an_earlier_turn_is_undone_under_a_later_one_and_after_the_folder_has_moved(begin, folder):
    write(folder, {"a.txt": numbered()})
    first = await begin()
    await first.edit({"a.txt": numbered(line5="first")})
    await first.finish()
    second = await begin("two")
    await second.run("sed -i s/^30$/second/ a.txt")
    await second.finish()
    moved = folder.rename(folder.with_name("moved"))
    with pytest.raises(OarError, match="is missing"):
        await first.undo()
    await first.changes.undo(UndoParams(**first.ids), lambda _: False, moved)
    assert (moved / "a.txt").read_text() == numbered(line30="second")


async def test_bad_requests_name_the_cause_and_change_nothing(begin, folder):
    turn = await begin()
    await turn.edit({"a.txt": "a"})
    with pytest.raises(OarError, match="still running"):
        await turn.undo()
    await turn.finish()
    with pytest.raises(OarError, match=r"did not change \.\./x"):
        await turn.undo(paths=["a.txt", "../x"])
    with pytest.raises(OarError, match="no hunk"):
        await turn.undo(hunks=["a.txt:9"])
    assert await turn.undo(paths=[]) == ([], [])
    await turn.changes.forget("one")
    with pytest.raises(OarError, match="No changes are kept"):
        await turn.undo()
    assert (folder / "a.txt").exists()
