import pytest

from tests.support.repository import write

pytestmark = pytest.mark.anyio

LINES = "".join(f"{number}\n" for number in range(20))


def doubts(files):
    return {path: file.doubtful for path, file in files.items()}


async def test_saves_and_other_conversations_edits_during_a_command_are_not_the_turns(begin, folder, servers):
    one, two = await begin(), await begin("two")
    call = await one.start("command", command="make")
    write(folder, {"built": "x", "saved": "x", "saved-then-built": "x"})
    servers[1].saved(folder / "saved")
    servers[1].saved(folder / "saved-then-built")
    await two.edit({"edited": "x"})
    write(folder, {"saved-then-built": "y"})
    await one.end(call)

    assert doubts(await one.finish()) == {"built": False, "saved-then-built": True}
    assert doubts(await two.finish()) == {"edited": False}
    assert await one.undo() == (["built"], [])
    assert await one.undo(paths=["saved-then-built"]) == (["saved-then-built"], [])


async def test_two_commands_at_once(begin, folder):
    write(folder, {"doomed": "x"})
    one, two = await begin(), await begin("two")
    call = await one.start("command", command="make && rm doomed")
    one.shell("touch early; rm doomed")
    one.pause()
    await two.run("touch theirs")
    await one.end(call)
    assert doubts(await one.finish()) == {"doomed": False, "early": False, "theirs": True}
    assert doubts(await two.finish()) == {"theirs": False}


async def test_a_change_between_calls_is_doubtful_unless_someone_else_owns_it(begin, folder):
    one, two = await begin(), await begin("two")
    await one.run("touch first")
    write(folder, {"background": "x"})
    one.pause()
    await two.run("touch theirs")
    await one.run("touch second")
    assert doubts(await one.finish()) == {"background": True, "first": False, "second": False}


async def test_a_save_between_two_edits_of_one_file_survives_undo(begin, folder):
    write(folder, {"a": LINES, "b": LINES})
    turn = await begin()
    await turn.edit({"a": LINES.replace("2\n", "agent\n", 1), "b": "agent\n"})
    turn.shell("sed -i s/^10$/mine/ a; echo mine > b")
    turn.changes.saved(folder / "a")
    turn.pause()
    await turn.edit({"a": (folder / "a").read_text() + "more\n", "b": "agent again\n"})
    assert doubts(await turn.finish()) == {"a": False, "b": True}
    await turn.undo()
    assert (folder / "a").read_text() == LINES.replace("10\n", "mine\n")


async def test_an_ungated_turn_owns_all_of_its_time(begin, folder):
    write(folder, {".gitignore": "*.log\n", "a": "old", "late.log": "old", "timely.log": "old"})
    turn = await begin(gated=False)
    write(folder, {"a": "new", "unreported": "x", "late.log": "new", "saved": "x"})
    turn.changes.saved(folder / "saved")
    await turn.end(await turn.start("edit", paths=["a", "late.log"]))
    await turn.edit({"timely.log": "new"})
    files = await turn.finish()
    assert doubts(files) == dict.fromkeys(["a", "late.log", "timely.log", "unreported"], False)
    assert "before a copy could be kept" in files["late.log"].skipped
    assert await turn.undo() == (["a", "timely.log", "unreported"], [])
    assert (folder / "a").read_text() == "old"


async def test_a_file_moved_in_from_an_ignored_place_is_doubtful(begin, folder):
    write(folder, {".gitignore": "build/\n", "build/only-copy": "data", "old-name": "text"})
    turn = await begin()
    await turn.run("mv build/only-copy .; mv old-name new-name")
    await turn.run("cp -p only-copy copy")
    assert doubts(await turn.finish()) == {
        "copy": False,
        "new-name": False,
        "old-name": False,
        "only-copy": True,
    }


async def test_a_dead_servers_turn_is_recovered(begin, folder, servers):
    turn = await begin()
    await turn.edit({"sure": "x"})
    await turn.start("command", command="make")
    write(folder, {"unsure": "x"})
    assert (await servers[1].recover(**turn.ids)).files == 2
    assert doubts(await turn.files()) == {"sure": False, "unsure": True}
