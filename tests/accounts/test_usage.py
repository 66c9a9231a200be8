"""The ledger, the monthly cap, Check Usage, and the commands that print them."""

import subprocess
import sys
from datetime import date

import pytest

from tests.accounts.scenes import configure, labels
from tests.support.client import until
from tests.vendors.script import Fail, Hold, Read, Say, Shell, Subagent, Tokens


def tab(client, provider):
    tabs = client.request("oar/usage/read", refresh=False)["tabs"]
    return next(each for each in tabs if provider in each["providers"])


def meters(client, provider):
    return {meter["label"]: meter for meter in tab(client, provider)["meters"]}


def command(home, name):
    argv = [sys.executable, "-m", "oar_ls", name]
    return subprocess.run(argv, env=home.env, capture_output=True, text=True, timeout=120, check=False)


def test_totals_match_a_hand_calculation(home):
    """At Anthropic's prices for Opus 4.8, per million: $5 in, $25 out, $0.50 read and $6.25 written."""
    home.add("claude-api")
    (home.folder / "a.txt").write_text("a")
    first, second = home.connect(), home.connect()
    on, model = home.script.on, "claude-opus-4-8"

    chat = first.create("claude-api", model=model, mode="autopilot")
    helper = on("count the files", Tokens(2000, 200), Say("One."))
    turn = chat.run(
        on("delegate", Tokens(1000, 100, 10_000, 4000), Subagent(helper), Tokens(3000, 300), Say("Hi."))
    )
    assert turn["usage"]["costUsd"] == pytest.approx(0.030 + 0.015 + 0.005 + 0.025)
    assert turn["usage"]["line"] == "6,000 in · 600 out · 14.0K cached · $0.0750"

    def counted():
        return first.request("oar/usage/read", refresh=False)["byDay"][0]["tokens"]

    def held(window, cue, tokens):
        """One whole model call, and then one that counts nothing and never ends."""
        hold, other = Hold(), window.open(chat.id)
        before = counted()
        message = other.send(on(cue, tokens, Read("a.txt"), Tokens(0, 0), hold))
        hold.wait()
        until(lambda: counted() >= before + tokens.input + tokens.output, "the call to be booked")
        return other, message

    other, message = held(second, "get stopped", Tokens(20_000, 2000))
    other.request("oar/turn/stop")
    assert other.ended(message)["status"] == "stopped"
    other.request("oar/queue/resume")
    held(second, "get killed", Tokens(40_000, 4000))
    second.kill()
    chat.until(lambda: chat.turns[-1]["status"] == "interrupted")
    chat.request("oar/queue/resume")
    chat.run(on("carry on", Tokens(10_000, 1000), Say("Back.")))

    chat.request("oar/conversation/delete")
    usage = first.request("oar/usage/read", refresh=False)
    slack = 2  # A call that is cut off has announced one output token.
    for chart, label in (("byDay", str(date.today())), ("byModel", model), ("byFolder", str(home.folder))):
        (bar,) = usage[chart]
        assert bar["label"] == label
        assert bar["tokens"] == pytest.approx(20_600 + 22_000 + 44_000 + 11_000, abs=slack)
        assert bar["costUsd"] == pytest.approx(0.075 + 0.15 + 0.30 + 0.075, abs=slack * 25e-6 + 1e-9)
    assert meters(first, "claude-api")["Estimated spend this month"]["text"] == "$0.60"


def test_two_servers_racing_at_the_cap_start_nothing_past_it(home):
    home.add("claude-api")
    windows = home.connect(), home.connect()
    configure(windows[0], "claude-api", monthlyCapUsd=0.25, model="claude-opus-4-8")
    configure(windows[0], "claude-cloud", enabled=True, values={"github_token": "made-up-token"})
    chats = [window.create("claude-api", mode="autopilot") for window in windows]
    holds = [Hold(), Hold()]
    messages = []
    for number, (chat, hold) in enumerate(zip(chats, holds, strict=True)):
        steps = Tokens(0, 8000), hold, Shell("sleep 60"), Say("Past the cap.")
        messages.append(chat.send(home.script.on(f"spend twenty cents, {number}", *steps)))
        hold.wait()
        chat.send("waiting behind it", delivery="queue")
    for hold in holds:
        hold.release()

    for chat, message in zip(chats, messages, strict=True):
        failure = chat.ended(message)["failure"]
        assert failure["code"] == "capReached"
        assert "Claude API settings" in labels(failure)
    for chat in (windows[0].create("claude-api"), windows[1].create("claude-cloud"), home.connect().create()):
        assert chat.ended(chat.send("after the cap"))["failure"]["code"] == "capReached"
    assert len(home.script.seen) == 2
    cap = meters(windows[1], "claude-api")["Monthly cap"]
    assert (cap["text"], cap["fraction"]) == ("$0.40 of $0.25", 1)

    configure(windows[1], "claude-api", monthlyCapUsd=1)
    windows[0].create("claude-api").run("under the new cap")


def test_the_call_that_reaches_the_cap_is_the_last(home):
    home.add("claude-api")
    client = home.connect()
    configure(client, "claude-api", monthlyCapUsd=0.1, model="claude-opus-4-8")
    (home.folder / "notes").write_text("quick to read")
    chat = client.create("claude-api")
    steps = Tokens(40_000, 10), Read("notes"), Say("Past the cap.")
    message = chat.send(home.script.on("spend twenty cents", *steps))
    assert chat.ended(message)["failure"]["code"] == "capReached"
    assert len(home.script.seen) == 1


def test_deepseek_has_its_balance_its_own_prices_and_a_way_to_top_up(home):
    rig = home.add("deepseek")
    client = home.connect()
    chat = client.create("deepseek", model="deepseek-v4-pro")
    listed = chat.run(home.script.on("think hard", Tokens(100_000, 10_000, 100_000), Say("Done.")))
    peak = 0.132 + 0.0396 + 0.0044
    assert listed["usage"]["costUsd"] in (pytest.approx(peak), pytest.approx(peak / 2))

    chat = client.create("deepseek", model="deepseek-unheard-of")
    unknown = chat.run(home.script.on("guess", Tokens(1000, 500, 2000), Say("Done.")))["usage"]
    assert "costUsd" not in unknown
    assert unknown["line"].endswith("cost unknown")
    assert meters(client, "deepseek")["Estimated spend this month"]["text"].endswith(" + unknown")
    assert "[prices]" in tab(client, "deepseek")["note"]

    with (home.oar / "config" / "settings.toml").open("a") as settings:
        settings.write("\n[prices.deepseek-unheard-of]\ninput = 10\noutput = 20\ncache_read = 1\n")
    bars = {bar["label"]: bar for bar in client.request("oar/usage/read")["byModel"]}
    assert bars["deepseek-unheard-of"]["costUsd"] == pytest.approx(0.01 + 0.01 + 0.002)
    until(lambda: any("12.50" in each["text"] for each in meters(client, "deepseek").values()), "the balance")
    until(
        lambda: any(message["method"] == "oar/usage/changed" for message in client.notifications), "the news"
    )

    failure = chat.ended(chat.send(home.script.on("spend more", Fail(402))))["failure"]
    assert failure["code"] == "noBalance"
    assert {
        "id": "topUp",
        "label": "Top up DeepSeek",
        "url": "https://platform.deepseek.com/top_up",
    } in failure["actions"]

    printed = command(home, "usage")
    assert printed.returncode == 0
    for part in ("Last 30 days: 213.5K tokens", "deepseek-v4-pro", str(home.folder), "12.50"):
        assert part in printed.stdout

    doctor = command(home, "doctor")
    assert doctor.returncode == 0, doctor.stdout
    for part in (
        "ready  DeepSeek [deepseek]",
        "npm install -g @github/copilot",
        "claude-agent-sdk ",
        str(home.oar),
    ):
        assert part in doctor.stdout
    assert rig.key not in doctor.stdout + doctor.stderr + printed.stdout + printed.stderr

    home.script.keys = set()
    client.request("oar/usage/read")
    until(lambda: "could not be read" in tab(client, "deepseek").get("note", ""), "the failure")
    assert any("12.50" in each["text"] for each in meters(client, "deepseek").values())


def test_doctor_names_a_broken_settings_file(home):
    (home.oar / "config").mkdir(parents=True)
    (home.oar / "config" / "settings.toml").write_text("\nidle_workers = many\n")
    doctor = command(home, "doctor")
    assert doctor.returncode == 1
    assert "settings.toml, line 2" in doctor.stdout


def test_a_plans_quota_and_a_budget_are_meters_and_not_money(home):
    home.add("copilot"), home.add("cursor")
    client = home.connect()
    configure(client, "cursor", values={"monthly_budget_usd": "20"})
    with (home.oar / "config" / "settings.toml").open("a") as settings:
        settings.write('\n[prices."composer-2"]\ninput = 40\noutput = 100\n')
    cue = home.script.on("hello there", Tokens(100_000, 10_000), Say("Hello."))
    assert "$" not in client.create("cursor", model="composer-2").run(cue)["usage"]["line"]

    assert client.request("oar/usage/read")["total"].endswith("on your plan")
    estimate = meters(client, "cursor")["Estimated use this month"]
    assert (estimate["text"], estimate["fraction"]) == ("$5.00 of $20.00", 0.25)
    until(lambda: tab(client, "copilot").get("readAt"), "the quota")
    assert tab(client, "copilot")["meters"][0]["fraction"] == pytest.approx(0.25)
