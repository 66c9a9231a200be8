"""The settings file and the pages, with no provider switched on."""

import sys
import time

import pytest

from tests.accounts.scenes import changes, configure, fields, info, page
from tests.support.client import Refused, until
from tests.support.home import Home

CLEAN = """\
# Año & Co
[providers.claude-api]
base_url = "https://gateway.example/v1"  # the office's
monthly_cap_usd = 1200.5
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("settings")) as home:
        home.connect(), home.connect()
        yield home


@pytest.fixture
def client(shared):
    return shared.clients[0]


@pytest.fixture
def file(shared):
    path = shared.oar / "config" / "settings.toml"
    path.unlink(missing_ok=True)
    path.write_text("# Nothing yet.\n")
    shared.clients[0].request("oar/provider/settings")
    path.unlink()
    return path


def address_and_cap(client):
    found = fields(client, "claude-api")
    return found["base_url"]["value"], found["monthly_cap_usd"]["value"]


def test_pages_come_in_order_with_the_users_agents_last(client, file):
    file.write_text('[agents.mine]\nname = "My agent"\ncommand = ["no-such-agent", "acp"]\n')
    pages = client.request("oar/provider/settings")["pages"]
    order = [
        "copilot",
        "openai",
        "claude",
        "claude-api",
        "claude-cloud",
        "grok",
        "cursor",
        "deepseek",
        "mine",
    ]
    assert [each["id"] for each in pages] == order
    assert [each["id"] for each in pages if "program" in each] == ["copilot", "claude", "grok"]
    assert info(client, "openai-image")["page"] == "openai"
    assert "enabled" not in fields(client, "copilot")
    assert fields(client, "deepseek")["auto_compact_window"]["placeholder"] == "400000"

    mine = info(client, "mine")
    assert (mine["name"], mine["enabled"], mine["ready"]) == ("My agent", True, False)
    assert "`no-such-agent`" in mine["status"]
    assert not configure(client, "mine", enabled=False)["enabled"]
    assert file.read_text().endswith('"acp"]\nenabled = false\n')


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("/v1", "/v1/ ")
        .replace("https://gateway.example", " HTTPS://Gateway.example:443")
        .encode(),
        CLEAN.replace("1200.5", '"$1,200.50"').rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(client, file, saved):
    file.write_bytes(saved)
    assert "problem" not in client.request("oar/provider/settings")
    assert address_and_cap(client) == ("https://gateway.example/v1", "1200.5")


@pytest.mark.parametrize(
    ("saved", "line", "cause"),
    [
        (CLEAN.replace('v1"', "v1").encode(), 3, "not valid TOML"),
        (CLEAN.replace("usd =", "usd\u00a0=").encode(), 4, "no-break space"),
        (CLEAN.encode("utf-16"), 1, "UTF-8"),
        (CLEAN.encode("cp1252"), 1, "UTF-8"),
        (CLEAN.replace("monthly_cap_usd", "monthly_cap").encode(), 4, "monthly_cap_usd"),
        (CLEAN.replace("claude-api", "claude_api").encode(), 2, "claude-api"),
        (CLEAN.replace("providers", "provider").encode(), 2, "providers"),
        (CLEAN.replace("1200.5", '"12,5"').encode(), 4, "must be a number"),
        (CLEAN.replace("1200.5", "nan").encode(), 4, "must be a number"),
        (CLEAN.replace("1200.5", "-1").encode(), 4, "at least 0"),
        (CLEAN.replace("https://", "").encode(), 3, "https://"),
        (f'{CLEAN}api_key = "sk-made-up-in-a-file"\n'.encode(), 5, "keys are not kept"),
        (f'{CLEAN}[agents.mine]\ncommand = "mine acp"\n'.encode(), 6, "list of words"),
        (f'{CLEAN}[agents.claude]\ncommand = ["mine"]\n'.encode(), 5, "built-in"),
        (f"{CLEAN}[prices.model-1.5]\ninput = 1\noutput = 2\n".encode(), 5, "in quotes"),
        (f"{CLEAN}[prices.model]\ninput = 1\n".encode(), 5, "`output`"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_never_overwritten(client, file, saved, line, cause):
    file.write_text(CLEAN)
    assert address_and_cap(client)[1] == "1200.5"
    file.write_bytes(saved)

    problem = client.request("oar/provider/settings")["problem"]
    assert problem.startswith(f"{file}, line {line}: ")
    assert cause in problem
    assert "sk-made-up" not in problem
    assert address_and_cap(client) == ("https://gateway.example/v1", "1200.5")
    with pytest.raises(Refused) as refusal:
        configure(client, "claude-api", monthlyCapUsd=5)
    assert refusal.value.code == "settings"
    assert file.read_bytes() == saved


def test_the_moment_in_which_an_editor_has_emptied_the_file_changes_nothing(client, file):
    file.write_text(CLEAN)
    assert address_and_cap(client)[1] == "1200.5"
    emptied_at = time.monotonic()
    file.write_text("")
    until(lambda: address_and_cap(client)[1] == "", "an empty file to count")
    assert time.monotonic() - emptied_at >= 1


def test_no_turn_starts_on_a_broken_file(client, file):
    file.write_text("[providers.claude-api\n")
    chat = client.create("claude-api")
    failure = chat.ended(chat.send("hello"))["failure"]
    assert failure["code"] == "notConfigured"
    assert "line 1" in failure["message"]


def test_saving_keeps_comments_line_ends_mode_and_link(shared, client, file):
    target = shared.user / "dotfiles.toml"
    target.write_bytes(CLEAN.replace("\n", "\r\n").encode())
    target.chmod(0o644)
    file.symlink_to(target)

    configure(client, "claude-api", values={"monthly_cap_usd": " $25 ", "auto_compact_window": "150K"})

    expected = CLEAN.replace("1200.5", "25") + "auto_compact_window = 150000\n"
    assert target.read_bytes() == expected.replace("\n", "\r\n").encode()
    assert file.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize(
    "layout",
    [
        "providers.claude-api.monthly_cap_usd = 5\nlinger_minutes = 1\n",
        "providers = { claude-api = { monthly_cap_usd = 5 } }\n",
        "[providers.claude-api]\nmonthly_cap_usd = 5\n[prices.m]\ninput = 1\noutput = 1\n[providers.grok]\n",
    ],
)
def test_saving_works_on_any_layout(client, file, layout):
    file.write_text(layout)
    configure(client, "deepseek", model="other")
    configure(client, "claude-api", baseUrl="http://localhost:1/")
    assert fields(client, "deepseek")["model"]["value"] == "other"
    assert address_and_cap(client) == ("http://localhost:1", "5")
    configure(client, "claude-api", values={"monthly_cap_usd": ""})
    assert address_and_cap(client) == ("http://localhost:1", "")


@pytest.mark.parametrize(
    ("provider", "params", "cause"),
    [
        ("claude-api", {"apiKey": "sk-made-up-key", "monthlyCapUsd": -1}, "at least 0"),
        ("claude-api", {"apiKey": "sk-made…up"}, "Copy it again"),
        ("claude-api", {"baseUrl": "https://api.example\\@other.example"}, "must be an address"),
        ("claude-api", {"baseUrl": "https://me:pass@api.example"}, "no user name"),
        ("claude-api", {"values": {"auto_compact_window": "50"}}, "at least 100,000"),
        ("copilot", {"enabled": False}, "cannot be switched off"),
        ("copilot", {"values": {"engine": "steam"}}, "sdk, extension"),
        ("grok", {"apiKey": "made-up-key"}, "no setting"),
        ("nobody", {}, "no provider"),
    ],
)
def test_a_bad_request_saves_nothing(shared, client, file, provider, params, cause):
    with pytest.raises(Refused, match=cause):
        configure(client, provider, **params)
    assert not file.exists()
    assert not (shared.oar / "data" / "secrets.json").exists()


def test_windows_hear_of_changes_and_lose_none(shared, file):
    first, second = shared.clients
    providers = ["openai", "claude", "claude-api", "grok", "cursor", "deepseek"]
    saving = [
        shared.clients[number % 2].start(
            "oar/provider/configure", provider=provider, model=f"{provider}-model"
        )
        for number, provider in enumerate(providers)
    ]
    for each in saving:
        each.result(60)
    assert [fields(first, each)["model"]["value"] for each in providers] == [f"{p}-model" for p in providers]

    heard = changes(second)
    configure(first, "claude-api", monthlyCapUsd=7)
    until(lambda: changes(second) > heard, "the other window to be told")

    file.write_text("linger = 3\n")
    until(
        lambda: any("`linger`" in str(message.get("params")) for message in second.notifications), "a warning"
    )


def test_nothing_slow_is_loaded_to_list_and_show_settings(home):
    client = home.connect(command=(sys.executable, "-X", "importtime", "-m", "oar_ls"))
    client.request("oar/conversation/list")
    assert not info(client, "copilot")["ready"]
    assert page(client, "claude")["status"] == "Switched off."
    client.request("oar/usage/read")
    client.close()
    loaded = {line.rpartition("|")[2].strip() for line in home.log().splitlines()}
    assert "oar_ls.core.accounts" in loaded
    assert not loaded & {
        "keyring",
        "genai_prices",
        "tomlkit",
        "copilot",
        "claude_agent_sdk",
        "openai",
        "anthropic",
    }
