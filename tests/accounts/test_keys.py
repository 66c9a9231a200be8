"""Saving keys, where they go, and what switching a provider off moves."""

import json
import socket
import ssl
from pathlib import Path

import trustme

from oar_ls.providers.claude.rows import CLAUDE_API
from tests.accounts.scenes import checked, configure, fields, info, labels, page, press
from tests.support.client import until
from tests.vendors.anthropic import AnthropicHandler
from tests.vendors.claude import ClaudeCodeRig
from tests.vendors.script import Say, Script, Shell

KEY = "sk-made-up-0123456789"


class Recording(AnthropicHandler):
    """Notes every request's key. As a proxy, it answers for its rig's `host` itself, over TLS."""

    def parse_request(self):
        parsed = super().parse_request()
        if parsed and self.command != "CONNECT":
            self.server.rig.keys.append(self.key)
        return parsed

    def do_CONNECT(self):
        rig = self.server.rig
        rig.tunnels.append(self.path)
        if self.path != f"{rig.host}:443":
            super().do_CONNECT()
            return
        self._start(200, {})
        try:
            self.request = rig.tls.wrap_socket(self.connection, server_side=True)
        except ssl.SSLError:
            self.close_connection = True
            return
        self.setup()
        self.close_connection = False


class Endpoint(ClaudeCodeRig):
    handler = Recording
    host = "models.example"

    def __init__(self, home, name, script=None):
        super().__init__(script or home.script)
        self.keys, self.tunnels = [], []
        home.rigs[name] = self
        home.env |= {"HTTPS_PROXY": self.url, "NO_PROXY": "127.0.0.1,localhost"}


def files_holding(root, text):
    return [path for path in root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_a_key_is_checked_kept_private_and_bound_to_its_host(home):
    other, ours = Endpoint(home, "other", Script()), Endpoint(home, "ours")
    home.script.keys = {KEY}
    client = home.connect()
    assert not info(client, "claude-api")["enabled"]

    configure(client, "claude-api", apiKey="sk-made-up-and-wrong", baseUrl=ours.url)
    refused = checked(client, "claude-api")
    assert (refused["enabled"], refused["ready"]) == (True, False)
    assert refused["status"].startswith("The key is saved, but was refused.")
    assert labels(refused) == ["Claude API settings"]

    configure(client, "claude-api", apiKey=f" \u200b{KEY[:9]}\r\n{KEY[9:]} \n", baseUrl=f"{ours.url}/")
    assert checked(client, "claude-api")["ready"]
    assert not info(client, "claude-cloud")["enabled"]
    models = fields(client, "claude-api")["model"]["choices"]
    assert {model["id"] for model in models} - {model.id for model in CLAUDE_API.models}
    assert fields(client, "claude-api")["api_key"]["isSet"]
    assert KEY not in json.dumps([client.request("oar/provider/settings"), client.notifications])
    (kept,) = files_holding(home.root, KEY)
    assert kept.stat().st_mode & 0o777 == 0o600

    asked = len(ours.keys)
    assert info(home.connect(), "claude-api")["ready"]
    assert len(ours.keys) == asked, "a second window answers from the first one's reading"

    settings = home.oar / "config" / "settings.toml"
    settings.write_text(settings.read_text().replace(ours.url, other.url))
    chat = client.create("claude-api")
    failure = chat.ended(chat.send("hello"))["failure"]
    assert f"is for {ours.url}. Enter it again for {other.url}." in failure["message"]
    assert configure(client, "claude-api", baseUrl=f"{ours.url}/gateway")["ready"]
    assert "Enter it again" in configure(client, "claude-api", baseUrl=other.url)["status"]
    client.request("oar/usage/read")
    assert other.keys == []

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        configure(client, "claude-api", apiKey=KEY, baseUrl=f"http://127.0.0.1:{unused.getsockname()[1]}")
        assert checked(client, "claude-api")["status"].startswith(
            "The key is saved, but could not be checked."
        )
    assert fields(client, "claude-api")["model"]["choices"] == models


def test_the_usual_variable_is_offered_only_for_the_vendor_and_until_a_key_is_given(home):
    endpoint = Endpoint(home, "endpoint")
    home.env["DEEPSEEK_API_KEY"] = KEY
    client = home.connect()
    offered = info(client, "deepseek")
    assert not offered["enabled"]
    assert "DEEPSEEK_API_KEY" in offered["status"]
    assert endpoint.tunnels == []

    assert "Enter the API key" in configure(client, "deepseek", enabled=True, baseUrl=endpoint.url)["status"]
    assert endpoint.keys == []

    configure(client, "deepseek", enabled=False, baseUrl="")
    press(client, page(client, "deepseek"), "Use the key in DEEPSEEK_API_KEY")
    assert "Using the API key in DEEPSEEK_API_KEY" in checked(client, "deepseek")["status"]
    assert set(endpoint.tunnels) == {"api.deepseek.com:443"}

    assert configure(client, "deepseek", apiKey="")["status"] == "Enter the API key."


def test_a_subscription_never_uses_a_key_from_the_editors_environment(home):
    rig = home.add("claude")
    home.env |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_AUTH_TOKEN": KEY}
    client = home.connect()
    chat = client.create("claude", mode="autopilot")
    turn = chat.run(home.script.on("show the environment", Shell("env"), Say("Done.")))
    assert {seen.key for seen in home.script.seen} == {rig.key}
    assert home.script.heard("LANG=C.UTF-8")
    assert not home.script.heard(KEY)

    assert "costUsd" not in turn["usage"]
    usage = client.request("oar/usage/read", refresh=False)
    assert usage["total"] == "Last 30 days: 240 tokens · on your plan"
    (tab,) = [tab for tab in usage["tabs"] if "claude" in tab["providers"]]
    assert (tab["meters"][0]["fraction"], tab["meters"][0]["resetsAt"]) == (0.25, rig.resets_at * 1000)
    assert client.create().conversation["provider"] == "claude"


def test_keys_go_to_the_keychain_when_there_is_one(home):
    endpoint = Endpoint(home, "endpoint")
    del home.env["OAR_HOME"]
    home.env |= {"PYTHON_KEYRING_BACKEND": "keychain.Keychain", "PYTHONPATH": str(Path(__file__).parent)}
    keychain, locked = home.user / "keychain", home.user / "locked"
    keychain.write_text("{}")
    locked.touch()
    client = home.connect()

    configure(client, "deepseek", apiKey=KEY, baseUrl=endpoint.url)
    assert [path.name for path in files_holding(home.root, KEY)] == ["secrets.json"]
    locked.unlink()
    configure(client, "deepseek", apiKey=KEY)
    assert checked(client, "deepseek")["ready"]
    assert files_holding(home.root, KEY) == [keychain]
    assert set(endpoint.keys) == {KEY}

    locked.touch()
    chat = home.connect().create("deepseek")
    assert "keychain" in chat.ended(chat.send("hello"))["failure"]["message"]
    locked.unlink()
    configure(client, "deepseek", apiKey="")
    assert files_holding(home.root, KEY) == []


def test_a_proxy_its_authority_and_its_exceptions_are_followed(home):
    direct, proxy = Endpoint(home, "direct"), Endpoint(home, "proxy")
    authority = trustme.CA()
    proxy.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(proxy.host).configure_cert(proxy.tls)
    home.env["HTTP_PROXY"] = proxy.url

    doubter = home.connect()
    configure(doubter, "claude-api", apiKey=KEY, baseUrl=f"https://{proxy.host}")
    assert not checked(doubter, "claude-api")["ready"]
    assert proxy.tunnels
    assert proxy.keys == [], "a certificate of an unknown authority is refused"
    doubter.close()

    authority.cert_pem.write_to_path(home.root / "authority.pem")
    home.env |= dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(home.root / "authority.pem"))
    client = home.connect()
    configure(client, "claude-api")
    until(lambda: info(client, "claude-api")["ready"], "our own call to pass the proxy")
    client.create("claude-api").run("through the proxy")
    assert home.script.heard("through the proxy")

    configure(client, "deepseek", apiKey="sk-made-up-direct", baseUrl=f"{direct.url}/anthropic")
    assert checked(client, "deepseek")["ready"]
    client.create("deepseek").run("past the proxy")
    assert set(direct.keys) - {None} == {"sk-made-up-direct"}
    assert "sk-made-up-direct" not in proxy.keys


def test_switching_off_moves_only_what_it_should(home):
    """Every program is named and absent, so that no agent and no check runs."""
    Endpoint(home, "proxy")
    absent = {"program": str(home.root / "absent")}
    home.settings |= {
        "idle_workers": 0,
        "providers": dict.fromkeys(("copilot", "claude", "grok"), absent),
    }
    client = home.connect()

    def after(provider, change, watched=None):
        """Where a new conversation, a started one and another provider's are after the change."""
        keyed = provider not in ("claude", "grok", "claude-cloud")
        configure(client, provider, **({"apiKey": KEY} if keyed else {"enabled": True}))
        chats = [client.create(each) for each in (watched or provider, provider, "claude-cloud")]
        chats[1].ended(chats[1].send("hello"))
        configure(client, provider, **change)
        listed = client.request("oar/conversation/list", limit=100)["conversations"]
        new, *rest = (next(each["provider"] for each in listed if each["id"] == chat.id) for chat in chats)
        assert rest == [provider, "claude-cloud"]
        return new

    off, no_key = {"enabled": False}, {"apiKey": ""}
    assert {after(provider, off) for provider in ("claude", "claude-api", "grok")} == {"copilot"}
    assert {after(provider, no_key) for provider in ("openai", "deepseek", "claude-api")} == {"copilot"}
    assert after("openai", no_key, watched="openai-image") == "copilot"
    for provider in ("openai", "deepseek", "claude-cloud"):
        assert after(provider, off) == provider

    configure(client, "cursor", apiKey=KEY, enabled=False)
    chat = client.create("cursor")
    configure(client, "cursor", apiKey="")
    chat.until(lambda: chat.conversation["provider"] == "copilot")

    configure(client, "grok", enabled=True)
    chat = client.create("grok")
    (home.oar / "config" / "settings.toml").write_text("idle_workers = 0\n")
    chat.until(lambda: chat.conversation["provider"] == "copilot")
