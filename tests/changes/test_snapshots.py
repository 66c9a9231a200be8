import os
import shutil
import threading
import time

import anyio
import pytest

from oar_ls.core.changes import objects, observer, pruning, snapshots
from oar_ls.core.changes.copies import MAX_FILE_BYTES
from oar_ls.protocol.errors import OarError
from tests.support.repository import commit, contents, git, write

pytestmark = pytest.mark.anyio


async def test_a_turn_that_writes_nothing_costs_nothing_and_edits_need_no_snapshot(begin, paths):
    turn = await begin()
    assert (await turn.finish(), turn.summary) == ({}, None)
    assert not (paths.data / "changes").exists()
    turn = await begin()
    await turn.edit({"a": "a"})
    assert list(await turn.finish()) == ["a"]
    assert not (paths.cache / "snapshots").exists()


async def test_filters_line_endings_and_the_users_git_setup_play_no_part(
    begin, folder, tmp_path, monkeypatch
):
    commit(folder, {".gitattributes": "* text=auto eol=lf ident filter=x\n", "a": "a\n"})
    write(folder, {"a": b"$Id: kept $\r\nb\r\n"})
    run = f"touch {tmp_path}/ran"
    settings = f'[filter "x"]\nclean = {run}\n[core]\nautocrlf = true\nfsmonitor = {run}\n'
    write(tmp_path, {".gitconfig": settings, ".config/git/ignore": "a\n", "project/.git/config": settings})
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_INDEX_FILE", str(folder / ".git/index"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(folder / ".git/objects"))
    before = contents(folder)
    turn = await begin()
    await turn.run("echo new > a")
    await turn.finish()
    await turn.undo()
    assert contents(folder) == before
    assert not (tmp_path / "ran").exists()


async def test_submodules_and_nested_repositories_are_covered(begin, folder, tmp_path):
    commit(tmp_path / "library", {"x": "x"})
    commit(folder, {"a": "a"})
    git(folder, "submodule", "add", str(tmp_path / "library"), "module")
    commit(folder / "nested", {"y": "y", ".gitignore": "*.o\n"})
    commit(folder / "nested/deeper", {"z": "z"})
    (folder / "hollow").mkdir()
    git(folder / "hollow", "init")
    before = contents(folder)
    turn = await begin()
    await turn.run("echo 1 > module/x; rm nested/y; echo 1 > nested/deeper/z; touch hollow/new")
    assert list(await turn.finish()) == ["hollow/new", "module/x", "nested/deeper/z", "nested/y"]
    await turn.undo()
    assert contents(folder) == before


async def test_ignored_files_count_when_a_tool_edits_them_or_git_tracks_them(begin, folder):
    commit(folder, {".gitignore": "*.log\n/skipped/\n", "app/forced.log": "old", "sibling": "old"})
    write(folder, {"app/edited.log": "old", ".git/info/exclude": "local\n", "skipped/x": "old"})
    turn = await begin(folder=folder / "app")
    await turn.edit({"edited.log": "new", "../sibling": "new"})
    await turn.run("echo new | tee forced.log noise.log local ../sibling; echo more >> edited.log")
    assert list(await turn.finish()) == ["edited.log", "forced.log"]
    await turn.undo()
    assert (folder / "app/edited.log").read_text() == (folder / "app/forced.log").read_text() == "old"

    turn = await begin(folder=folder / "skipped")
    await turn.run("rm x")
    assert list(await turn.finish()) == ["x"]


async def test_a_file_that_stops_being_ignored_is_not_taken_for_new(begin, folder):
    write(folder, {".gitignore": "*.db\n", "precious.db": "data", "touched.db": "data"})
    turn = await begin()
    await turn.run("rm .gitignore; echo more >> touched.db")
    assert {path: file.doubtful for path, file in (await turn.finish()).items()} == {
        ".gitignore": False,
        "touched.db": True,
    }
    assert await turn.undo() == ([".gitignore"], [])


async def test_our_own_files_are_left_out_of_a_folder_that_holds_them(begin, tmp_path):
    turn = await begin(folder=tmp_path)
    await turn.run("touch a")
    assert list(await turn.finish()) == ["a"]


async def test_a_turn_that_is_stopped_during_its_first_snapshot_ends_at_once(begin, monkeypatch):
    reached, released = threading.Event(), threading.Event()

    def take(_):
        reached.set()
        assert released.wait(60)
        return snapshots.Snapshot()

    monkeypatch.setattr(snapshots.Snapshots, "take", take)
    turn = await begin()
    async with anyio.create_task_group() as group:
        group.start_soon(turn.start, "command")
        await anyio.to_thread.run_sync(reached.wait, 60)
        assert (await turn.finish(), turn.tracker.warning) == ({}, None)
        released.set()


async def test_huge_files_are_listed_and_never_touched(begin, folder):
    write(folder, dict.fromkeys(["grows", "shrinks", "stays", "goes"], "x"))
    for name in ("shrinks", "stays", "goes"):
        os.truncate(folder / name, MAX_FILE_BYTES + 1)
    turn = await begin()
    await turn.run(f"truncate -s {MAX_FILE_BYTES + 1} grows; truncate -s 1 shrinks; rm goes; mkfifo pipe")
    files = await turn.finish()
    assert {path: file.change for path, file in files.items()} == {
        "goes": "deleted",
        "grows": "modified",
        "shrinks": "modified",
    }
    assert {file.skipped for file in files.values()} == {"It is larger than 20 MB."}
    assert await turn.undo() == ([], [])
    with pytest.raises(OarError, match="larger than 20 MB"):
        await turn.undo(paths=["grows"])


async def test_many_files_at_once(begin, folder, monkeypatch):
    monkeypatch.setattr(observer, "MAX_KEPT_FILES", 550)
    write(folder, {f"src/{number:03}": f"{number}\r\n" for number in range(600)})
    turn = await begin()
    await turn.run("rm -r src")
    assert sum(bool(file.skipped) for file in (await turn.finish()).values()) == 50
    await turn.undo()
    assert (folder / "src/549").read_bytes() == b"549\r\n"


@pytest.mark.parametrize("cause", ["git is not installed", "more than 2 files", "home directory"])
async def test_without_snapshots_edits_are_still_undone_and_the_user_is_told_once(
    begin, folder, monkeypatch, cause
):
    write(folder, dict.fromkeys("abc", "old"))
    if "git" in cause:
        monkeypatch.setenv("PATH", str(folder))
    elif "home" in cause:
        monkeypatch.setenv("HOME", str(folder))
    else:
        monkeypatch.setattr(snapshots, "MAX_FILES", 2)
    warnings = []
    for _ in range(2):
        turn = await begin()
        await turn.end(await turn.start("command", command="make"))
        await turn.edit({"a": "new"})
        await turn.finish()
        assert await turn.undo() == (["a"], [])
        warnings.append(turn.tracker.warning)
    assert cause in warnings[0]
    assert warnings[1] is None


@pytest.mark.parametrize("damaged", ["index", "snapshot.json", "HEAD", "draft-left.lock"])
async def test_a_damaged_store_is_made_again(begin, folder, paths, damaged):
    write(folder, {"a": "old"})
    turn = await begin()
    await turn.run("true")
    await turn.finish()
    (paths.cache / "snapshots" / objects.store_name(folder) / damaged).write_text("broken")
    turn = await begin()
    await turn.run("echo new > a")
    await turn.finish()
    assert await turn.undo() == (["a"], [])


async def test_a_store_that_is_deleted_between_commands_loses_nothing(begin, folder, paths):
    write(folder, {"a": "old", "b": "old"})
    turn = await begin()
    await turn.run("echo new > a")
    shutil.rmtree(paths.cache / "snapshots")
    write(folder, {"between": "x"})
    await turn.run("echo new > b")
    await turn.finish()
    assert (await turn.undo(), turn.tracker.warning) == ((["a", "b"], []), None)


def test_pruning_goes_by_age_and_size_and_spares_what_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_TURN_BYTES", 25)
    monkeypatch.setattr(pruning, "MAX_STORE_BYTES", 15)
    days = {
        "turns/c/new": 0,
        "turns/c/fits": 1,
        "turns/c/surplus": 2,
        "turns/c/running": 3,
        "turns/c/old": 31,
    }
    days |= {"stores/new": 1, "stores/surplus": 2, "stores/busy": 3}
    for name, age in days.items():
        write(tmp_path / name, {"progress.json" if "running" in name else "data": "0123456789"})
        os.utime(tmp_path / name, (time.time() - age * 86400,) * 2)
    pruning.prune(tmp_path / "turns", tmp_path / "stores", {"busy"}, time.time())
    gone = [name for name in days if not (tmp_path / name).exists()]
    assert gone == ["turns/c/surplus", "turns/c/old", "stores/surplus"]
