"""Changes and undo over stdio, with the real Claude Code."""

import shutil

import pytest

from tests.support.client import until
from tests.support.repository import commit, contents, git, write
from tests.support.stage import Stage
from tests.vendors.script import Edit, Read, Say, Shell, Write


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path, "claude-api")
    yield stage
    stage.close()
    print(stage.home.log()[-6000:])


def test_undo_restores_the_agents_four_files_and_spares_the_users_and_another_conversations(stage):
    folder, gate = stage.folder, stage.home.root / "go"
    write(folder, {"one.txt": b"old\r\nline\r\n", "two.sh": "old\n", "four.bin": b"\0\xff"})
    write(folder, {"five.txt": "old\n", "six.txt": "old\n"})
    (folder / "two.sh").chmod(0o750)
    (folder / "four.bin").chmod(0o600)
    before = contents(folder)
    chat, window = stage.chat("autopilot"), stage.home.connect(editor=True)
    steps = [Read("one.txt"), Edit("one.txt", "old", "new"), Read("two.sh"), Edit("two.sh", "old", "new")]
    steps += [
        Write("new/three.txt", "new\n"),
        Shell(f"rm four.bin; until [ -e {gate} ]; do sleep 0.05; done"),
    ]
    message = chat.send(stage.cue(*steps, Say("Done.")))

    chat.until(lambda: not (folder / "four.bin").exists())
    write(folder, {"five.txt": "the user's\n"})
    window.notify("textDocument/didSave", textDocument={"uri": (folder / "five.txt").as_uri()})
    other = window.create("claude-api")
    other_turn = other.run(stage.cue(Read("six.txt"), Edit("six.txt", "old", "the other's"), Say("Done.")))
    gate.touch()
    turn = chat.ended(message)
    after = contents(folder)

    four = ["four.bin", "new/three.txt", "one.txt", "two.sh"]
    assert turn["changes"] == {"files": 4, "added": 3, "removed": 2, "undone": 0}
    assert other_turn["changes"]["files"] == 1
    assert [file["path"] for file in chat.request("oar/turn/changes", turnId=turn["id"])["files"]] == four
    assert chat.request("oar/turn/versions", turnId=turn["id"], path="new/three.txt") == {"after": "new\n"}
    assert chat.request("oar/turn/undo", turnId=turn["id"]) == {"restored": four, "conflicts": []}
    assert contents(folder) == {**before, "five.txt": after["five.txt"], "six.txt": after["six.txt"]}
    assert after["six.txt"][0] == b"the other's\n"
    chat.until(lambda: chat.turns[-1]["changes"]["undone"] == 4)

    window.notify("oar/editor/unsaved", paths=[str(folder / "one.txt")])
    window.request("oar/conversation/list")
    assert window.open(chat.id).request("oar/turn/redo", turnId=turn["id"])["conflicts"] == ["one.txt"]
    assert contents(folder) == {**after, "one.txt": before["one.txt"]}


def test_a_kill_in_mid_snapshot_leaves_the_repository_untouched_and_the_next_turn_undoable(stage):
    folder, root = stage.folder, stage.home.root
    commit(root / "library", {"x.txt": "old\n"})
    commit(folder, {"a.txt": "old\n"})
    git(folder, "submodule", "add", str(root / "library"), "module")
    write(folder, {"a.txt": "staged\n"})
    git(folder, "add", "a.txt")
    # A git that, once, stops with our index locked.
    stall = f"""#!/bin/sh
    case "$*" in *update-index*--add*)
        if mkdir {root}/stalled 2>/dev/null; then
            {{ cat; until [ -e {root}/go ]; do sleep 0.05; done; }} | {shutil.which("git")} "$@"; exit
        fi
    esac
    exec {shutil.which("git")} "$@"
    """
    write(root, {"bin/git": stall})
    (root / "bin/git").chmod(0o755)
    stage.home.env["PATH"] = f"{root}/bin:{stage.home.env['PATH']}"
    before = contents(folder)
    work = [Shell("echo new | tee a.txt module/x.txt"), Say("Done.")]

    try:
        chat = stage.chat("autopilot")
        chat.send(stage.cue(*work))
        until((root / "stalled").exists)
        until(lambda: list(stage.home.oar.glob("cache/snapshots/*/draft-*.lock")))
        stage.client.kill()
        assert contents(folder) == before

        chat = stage.client.open(chat.id)
        chat.until(lambda: chat.turns[-1]["status"] == "interrupted")
        turn = chat.run(stage.cue(*work))
    finally:
        (root / "go").touch()
    assert chat.request("oar/turn/undo", turnId=turn["id"])["restored"] == ["a.txt", "module/x.txt"]
    assert contents(folder) == before
