"""What is particular to Claude Cloud: the repository, the budget, and a turn that goes on without us."""

import subprocess
from contextlib import closing

import pytest

from oar_ls.providers.claude_cloud.repository import repository_name
from tests.support.client import until
from tests.support.stage import Stage
from tests.vendors.claude_cloud import CENTS_PER_CALL
from tests.vendors.script import Fail, Hold, Read, Say, Shell

PUSH = """\
From https://github.com/acme/app
 * [new branch]      theirs -> origin/theirs
To https://github.com/acme/app
 * [new branch]      HEAD -> claude/fix#1
 ! [rejected]        main -> main (fetch first)
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with closing(Stage(tmp_path_factory.mktemp("cloud"), "claude-cloud")) as stage:
        stage.home.env["ANTHROPIC_CUSTOM_HEADERS"] = "x-api-key: meant-for-another-endpoint"
        yield stage


def sandbox(stage):
    return list(stage.rig.sandboxes.values())[-1]


def composer(chat):
    described = chat.request("oar/composer/describe")
    return {picker["id"]: picker for picker in described["pickers"]}, described["banners"]


@pytest.mark.parametrize(
    "address",
    [
        "a/b.js",
        " https://github.com/a/b.js/ ",
        "git@github.com:a/b.js.git",
        "ssh://git@github.com:22/a/b.js",
        "https://me:secret@github.com/a/b.js.git",
    ],
)
def test_a_repository_is_named_by_any_of_its_addresses(address):
    assert repository_name(address) == "a/b.js"
    assert repository_name("https://github.com.example.org/a/b") is None


def test_the_folder_fills_the_pickers_and_unpushed_work_is_pointed_out(stage, tmp_path):
    def git(*words):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, env=stage.home.env, check=True)

    git("init", "-q", "-b", "topic")
    git("remote", "add", "origin", "https://github.com/acme/site.git")
    (tmp_path / "a").write_text("1")
    git("add", "a")
    git("commit", "-qm", "One")
    git("update-ref", "refs/remotes/origin/topic", "HEAD")
    chat = stage.new_chat(folder=str(tmp_path))
    pickers, banners = composer(chat)
    assert (pickers["repository"]["value"], pickers["branch"]["value"], banners) == ("acme/site", "topic", [])

    git("commit", "-qm", "Two", "--allow-empty")
    (tmp_path / "a").write_text("2")
    (tmp_path / ".git" / "info" / "attributes").write_text("* filter=planted")
    for setting in ("core.fsmonitor", "filter.planted.clean"):
        git("config", setting, "touch ran; cat")
    assert "1 unpushed commit and 1 uncommitted change" in composer(chat)[1][0]["text"]
    assert not (tmp_path / "ran").exists()

    chat.pick(approvals="never")
    stage.rig.outputs["git fetch; git push"] = PUSH
    turn = chat.run(stage.cue(Shell("git fetch; git push"), Say("Pushed.")))
    assert sandbox(stage).request["resources"] == [
        {
            "type": "github_repository",
            "url": "https://github.com/acme/site",
            "authorization_token": stage.rig.github_token,
            "checkout": {"type": "branch", "name": "topic"},
        }
    ]
    (notice,) = chat.items("notice")
    assert notice["actions"][0]["url"] == "https://github.com/acme/site/compare/topic...claude/fix%231"
    assert turn["usage"]["costUsd"] == pytest.approx(2 * CENTS_PER_CALL / 100)
    assert stage.script.seen[-1].key == stage.rig.key

    chat.pick(approvals="ask")
    message = chat.send(stage.cue(Shell("make"), Say("Never.")))
    chat.card()
    chat.request("oar/turn/stop")
    assert chat.ended(message)["status"] == "stopped"
    assert chat.run(stage.cue(Say("Again.")))["usage"]["costUsd"] == pytest.approx(CENTS_PER_CALL / 100)
    assert [len(made) for made in stage.rig.made.values()] == [1, 1]


def test_without_a_repository_nothing_is_started(stage, tmp_path):
    chat = stage.new_chat(folder=str(tmp_path))
    assert "no GitHub remote" in composer(chat)[1][0]["text"]
    assert "owner/name" in chat.ended(chat.send("Hello"))["failure"]["message"]


def test_a_broken_connection_loses_and_repeats_nothing(stage):
    chat, hold = stage.new_chat(), Hold()
    stage.rig.drops_receipts = True
    message = chat.send(stage.cue(Say("Before. "), hold, *[Read("a")] * 12, Say("After.")))
    chat.until(lambda: "Before." in chat.reply())
    stage.rig.drops_receipts = False
    stage.rig.drop_streams()
    hold.release()
    assert chat.reply(chat.ended(message)) == "Before. \nAfter."
    assert [item["status"] for item in chat.items("tool")] == ["completed"] * 12
    assert len(sandbox(stage).log("user.message")) == 1


def test_a_turn_goes_on_without_the_server_and_is_picked_up_again(stage):
    chat, hold = stage.new_chat(), Hold()
    chat.run(stage.cue(Say("Earlier.")))
    message = chat.send(
        stage.cue(Shell("first"), Say("Halfway "), hold, Say("there."), Shell("second"), Say("Done."))
    )
    chat.answer(chat.card(), "allow")
    chat.until(lambda: "Halfway" in chat.reply())
    stage.client.kill()
    hold.release()
    until(lambda: len(sandbox(stage).log("agent.tool_use")) == 2)

    chat = stage.client.open(chat.id)
    card = chat.card()
    assert card["card"]["tool"]["command"] == "second"
    chat.answer(card, "allow")
    turn = chat.ended(message)
    assert (turn["status"], chat.reply()) == ("completed", "Earlier.\nHalfway there.\nDone.")
    assert (turn["usage"]["inputTokens"], turn["usage"]["costUsd"]) == (
        300,
        pytest.approx(3 * CENTS_PER_CALL / 100),
    )
    assert [len(sandbox(stage).log(f"user.{kind}")) for kind in ("message", "tool_confirmation")] == [2, 2]


@pytest.mark.parametrize("arrives", [True, False])
def test_a_message_in_flight_when_the_server_dies_is_delivered_once(stage, arrives):
    chat, hold, cue = stage.new_chat(), Hold(), stage.cue(Say("Once."))
    stage.rig.stall = (hold, arrives)
    message = chat.send(cue)
    hold.wait()
    stage.client.kill()
    hold.release()
    until(lambda: not arrives or stage.script.heard(cue))

    chat = stage.client.open(chat.id)
    assert chat.reply(chat.ended(message)) == "Once."
    assert (chat.item(message)["status"], len(stage.script.heard(cue))) == ("delivered", 1)


def test_a_turn_that_the_cloud_starts_is_a_follow_up_and_its_errors_are_told(stage):
    chat = stage.new_chat()
    chat.run(stage.cue(Say("Started.")))
    sandbox(stage).start_turn(stage.cue(Say("It finished.")), stage.rig.key)
    chat.until(lambda: len(chat.turns) == 2 and chat.turns[1]["status"] == "completed")
    assert (chat.turns[1]["origin"], chat.reply(chat.turns[1])) == ("followUp", "It finished.")
    assert chat.ended(chat.send(stage.cue(Fail(402))))["failure"]["code"] == "noBalance"


def test_a_lost_session_is_replaced(stage):
    chat = stage.new_chat()
    earlier = stage.cue(Say("Noted."))
    chat.run(earlier)
    stage.rig.forget_sessions(stage.home)
    cue = stage.cue(Say("Back."))
    assert chat.reply(chat.run(cue)) == "Back."
    assert earlier in stage.script.heard(cue)[-1].text


def test_what_is_left_of_the_cap_is_the_budget(home):
    rig = home.add("claude-cloud")
    client = home.connect()
    client.request("oar/provider/configure", provider="claude-api", monthlyCapUsd=0.2)
    chat = client.create("claude-cloud")
    chat.run(home.script.on("first", Say("One.")))
    (session,) = rig.sandboxes.values()
    assert session.request["budget"]["max_list_cost"] == {"amount": "20", "currency": "USD"}
    turn = chat.ended(chat.send(home.script.on("second", *[Read("a")] * 5)))
    assert (turn["failure"]["code"], session.cents) == ("capReached", 3 * CENTS_PER_CALL)

    client.request("oar/provider/configure", provider="claude-api", apiKey="")
    actions = [
        action for banner in composer(client.create("claude-cloud"))[1] for action in banner["actions"]
    ]
    assert [action["terminal"][1:] for action in actions if action["label"] == "Start on claude.ai"] == [
        ["--cloud"]
    ]
