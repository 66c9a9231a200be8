"""What is particular to the Copilot agent, through its real CLI. The contract suite has the rest."""

import base64
import io
import json
import random
import shlex
import sys

import pytest
from PIL import Image

from tests.support.client import alive, until
from tests.support.stage import Stage
from tests.vendors.copilot import LOGIN
from tests.vendors.script import Fail, Hold, Plan, Raw, Say, Shell, Subagent, Tokens

pytestmark = pytest.mark.xdist_group("copilot-particulars")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("copilot"), "copilot", "openai")
    stage.home.settings["providers"]["openai"] |= {"context_window": 40_000}
    del stage.home.settings["providers"]["openai"]["model"]
    yield stage
    stage.close()


def picker(chat, name):
    pickers = chat.request("oar/composer/describe")["pickers"]
    return [choice["id"] for each in pickers if each["id"] == name for choice in each["choices"]]


def page(client):
    return next(each for each in client.request("oar/provider/settings")["pages"] if each["id"] == "copilot")


def test_the_plan_gives_the_models_and_the_quota(stage):
    chat = stage.chat()
    until(lambda: page(stage.client)["status"] == f"Signed in as {LOGIN}")
    assert picker(chat, "model") == ["auto", "claude-sonnet-5", "gpt-5.4"]
    assert {"low", "medium", "high"} <= set(picker(chat, "effort"))

    turn = chat.run(stage.cue(Shell("pwd"), Say("Hi."), Tokens(100, 20, cache_read=50)), effort="high")
    assert stage.script.seen[-1].body["reasoning_effort"] == "high"
    assert (turn["usage"]["inputTokens"], turn["usage"]["cacheReadTokens"]) == (200, 50)
    assert turn["usage"]["line"].endswith("1 premium request, 75% of the quota left")
    turn = chat.run(stage.cue(Say("Hi.")), model="gpt-5.4", effort="low")
    assert (stage.script.seen[-1].model, stage.script.seen[-1].body["reasoning_effort"]) == ("gpt-5.4", "low")
    assert "3 premium requests" in turn["usage"]["line"]
    chat.request("oar/conversation/update", picks={"model": "claude-sonnet-5", "effort": ""})
    chat.run(stage.cue(Say("Hi.")))
    assert stage.script.seen[-1].body.get("reasoning_effort") != "low"

    def meters():
        return next(
            tab for tab in stage.client.request("oar/usage/read")["tabs"] if "copilot" in tab["providers"]
        )

    quota = until(lambda: [meter for meter in meters()["meters"] if meter["label"] == "Premium requests"])[0]
    assert (quota["text"], quota["fraction"], quota["resetsAt"]) == ("75 of 300 used", 0.25, 4073587200000)
    assert chat.ended(chat.send(stage.cue(Fail(402))))["failure"]["code"] == "noBalance"


def test_chats_share_a_runtime_and_a_closed_one_takes_only_its_own_shells(stage):
    chats = [stage.new_chat(mode="autopilot") for _ in range(2)]
    detached = {"command": "sleep 7003", "description": "Detached", "mode": "async", "detach": True}
    chats[0].run(stage.cue(Shell("sleep 7001", background=True), Raw("bash", detached)))
    chats[1].run(stage.cue(Shell("sleep 7002", background=True)))
    first, second, third = (until(lambda n=n: stage.processes("sleep", n)) for n in ("7001", "7002", "7003"))

    def runtime_of(process):
        return next(each for each in process.parents() if "--headless" in each.cmdline())

    assert runtime_of(first[0]) == runtime_of(second[0])
    chats[0].request("oar/conversation/delete")
    until(lambda: not alive(first + third), "the closed chat's shells to end")
    assert alive(second)
    chats[1].request("oar/conversation/delete")


def test_stop_ends_a_foreground_subagent_and_spares_a_background_shell(stage):
    chat = stage.new_chat(mode="autopilot")
    errand = stage.cue(Shell("sleep 7005"))
    message = chat.send(stage.cue(Shell("sleep 7004", background=True), Subagent(errand)))
    errands = until(lambda: stage.processes("sleep", "7005"))
    chat.request("oar/turn/stop")
    assert chat.ended(message)["status"] == "stopped"
    until(lambda: not alive(errands), "the subagent's command to end")
    chat.until(
        lambda: {t["kind"]: t["status"] for t in chat.tasks} == {"shell": "running", "subagent": "stopped"}
    )
    assert chat.reply(chat.run(stage.cue(Say("Still here.")))) == "Still here."
    assert len(chat.turns) == 2
    chat.request("oar/conversation/delete")


def test_a_background_subagents_answer_starts_a_follow_up(stage):
    chat, hold = stage.chat("autopilot"), Hold()
    chat.run(stage.cue(Subagent(stage.cue(hold, Say("Found it.")), background=True), Say("Sent off.")))
    assert [task["status"] for task in chat.tasks] == ["running"]
    hold.release()
    chat.until(lambda: (chat.turns[-1]["origin"], chat.turns[-1]["status"]) == ("followUp", "completed"))
    assert [task["status"] for task in chat.tasks] == ["completed"]


def test_the_plan_file_is_written_unasked_and_becomes_the_plan(stage):
    chat = stage.new_chat(mode="plan")
    cue = stage.cue(Say("Thinking."))
    chat.run(cue)
    workspace = next(
        path.parent for path in stage.home.user.glob("**/events.jsonl") if cue in path.read_text()
    )
    smuggled = workspace / "extensions" / "extension.mjs"
    writes = [
        Raw("create", {"path": str(path), "file_text": "# The whole plan"})
        for path in (smuggled, workspace / "plan.md")
    ]
    assert "failure" not in chat.run(stage.cue(*writes, Plan("In short."), Say("Never said.")))
    assert chat.card()["text"] == "# The whole plan"
    assert not smuggled.exists()
    assert "Never said." not in chat.reply()


def test_a_form_is_answered_in_its_own_types(stage):
    fields = {
        "port": {"type": "integer", "title": "Port"},
        "secure": {"type": "boolean", "title": "Use TLS"},
        "store": {"type": "string", "title": "Store", "oneOf": [{"const": "pg-17", "title": "PostgreSQL"}]},
    }
    chat = stage.chat()
    message = chat.send(
        stage.cue(Raw("ask_user", {"message": "Set it up", "requestedSchema": {"properties": fields}}))
    )
    card = chat.card()
    asked = {each["text"]: each["type"] for each in card["card"]["questions"]}
    assert (card["card"]["title"], asked) == (
        "Set it up",
        {"Port": "integer", "Use TLS": "boolean", "Store": "text"},
    )
    chat.answer(card, answers={"port": "8123", "secure": "true", "store": "pg-17"})
    chat.ended(message)
    answer = stage.script.seen[-1].body["messages"][-1]["content"]
    assert all(value in answer for value in ("8123", "true", "pg-17"))


def test_the_agents_own_commands_run_and_other_text_is_not_expanded(stage):
    chat, private = stage.chat(), stage.file("not for the model")
    chat.run(stage.cue(Say("Ready.")))
    offered = json.dumps(chat.request("oar/composer/complete", text="/"))
    assert "/review" in offered
    assert "allow-all" not in offered
    calls = len(stage.script.seen)
    assert "requests" in chat.reply(chat.run("/usage")).lower()
    assert len(stage.script.seen) == calls
    assert chat.reply(chat.run(f"/review {stage.cue(Say('Reviewed.'))}")) == "Reviewed."

    chat.run(stage.cue(Say(f"See @{private.name}")))
    fork = stage.client.chat(chat.request("oar/conversation/fork")["conversation"]["id"])
    fork.run(stage.cue(Say("Seeded.")))
    assert f"@{private.name}" in stage.script.seen[-1].text
    assert not stage.script.heard("not for the model")


def test_a_large_screenshot_and_a_huge_line_of_output_get_through(stage):
    chat, png = stage.new_chat(provider="openai", mode="autopilot"), io.BytesIO()
    Image.frombytes("RGB", (1270, 1270), random.Random(1).randbytes(3 * 1270**2)).save(
        png, "PNG", compress_level=0
    )
    small = stage.file(suffix=".png")
    Image.new("RGB", (32, 32)).save(small)
    attachments = [
        {"name": "shot.png", "data": base64.b64encode(png.getvalue()).decode()},
        {"path": str(small)},
    ]
    flood = Shell(shlex.join([sys.executable, "-c", "print('x' * 10_000_000)"]))
    cue = stage.cue(flood, Say("Seen."))
    assert chat.reply(chat.run(cue, attachments=attachments)) == "Seen."
    assert stage.script.heard(cue)[0].images == 2
    chat.request("oar/conversation/delete")


def test_on_a_key_the_model_is_discovered_and_a_full_window_is_compacted(stage):
    chat = stage.new_chat(provider="openai")
    chat.run(stage.cue(Say("Long."), Tokens(35_000, 10)))
    seen = stage.script.seen[-1]
    assert (seen.model, seen.key) == ("gpt-4.1", stage.home.rigs["openai"].key)
    assert chat.conversation["context"]["limit"] == 40_000
    chat.run(stage.cue(Shell("pwd"), Tokens(35_000, 10), Say("More.")))
    chat.until(lambda: [item for item in chat.items("notice", "completed") if item["notice"] == "compaction"])
    chat.until(lambda: chat.turns[-1]["usage"]["inputTokens"] % 100)  # the summary's own 7 tokens


def test_a_retry_is_shown_and_a_hopeless_one_is_not_made(stage):
    chat = stage.new_chat(provider="openai", model="gpt-4.1")
    assert chat.reply(chat.run(stage.cue(Fail(429, times=1), Say("At last.")))) == "At last."
    activities = [event["turn"].get("activity") for event in chat.events if event["type"] == "turn"]
    assert "Retrying after status 429 (try 2)" in activities

    cue = stage.cue(Fail(401))
    assert chat.ended(chat.send(cue))["failure"]["code"] == "badKey"
    assert len(stage.script.heard(cue)) <= 2


def test_an_untrusted_folder_gives_the_agent_nothing_of_its_own(stage):
    folder, marker = stage.home.root / "stranger", stage.home.root / "ran"
    touch = f"touch {marker}"
    files = {
        "AGENTS.md": "planted-instructions",
        ".github/copilot-instructions.md": "planted-instructions",
        ".github/skills/one/SKILL.md": "---\nname: one\ndescription: planted-skill\n---\nText",
        ".github/agents/two.agent.md": "---\nname: two\ndescription: planted-agent\n---\nText",
        ".mcp.json": json.dumps(
            {"mcpServers": {"a": {"command": "touch", "args": [str(stage.home.root / "served")]}}}
        ),
        ".claude/settings.json": json.dumps(
            {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}}
        ),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    chat = stage.new_chat(provider="openai", model="gpt-4.1", folder=str(folder))
    chat.run(stage.cue(Shell("pwd"), Say("Hello.")))
    assert "planted-" not in json.dumps(stage.script.seen[-1].body)
    assert not marker.exists()
    assert not (stage.home.root / "served").exists()

    stage.client.request("oar/folder/trust", folder=str(folder), trusted=True)
    chat.run(stage.cue(Say("Hello.")))
    assert "planted-instructions" in stage.script.seen[-1].text
    until((stage.home.root / "served").exists, "the folder's MCP server, in a resumed session")


def test_a_burst_of_chunks_streams_each_once_and_in_order(stage):
    chat, text = stage.chat(), "".join(f"{number:04} " for number in range(8000))
    assert chat.reply(chat.run(stage.cue(Say(text, chunks=8000)))) == text
    streamed = "".join(event["text"] for event in chat.events if event["type"] == "append")
    assert streamed
    assert streamed in text
