"""oar-ls and its peers behind one interface, each in a throwaway home and on a made-up key."""

import importlib.util
import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.model import Model
from benchmarks.wire import Wire, answers
from oar_ls.cli.launch import SERVER_COMMAND
from scripts.fetch import fetch
from tests.support import tools
from tests.support.home import Home

KEY = "sk-made-up-for-the-benchmark"
OPENAI_MODEL = "gpt-5.4"


class Contender(ABC):
    wire: Wire

    def __init__(self, home: Home, model: Model) -> None:
        self.home = home
        self.folder = str(home.folder)
        home.env |= {"HTTPS_PROXY": model.anthropic, "NO_PROXY": "127.0.0.1,localhost"}

    @abstractmethod
    def start(self) -> None:
        """Spawns it, and completes its handshake."""

    @abstractmethod
    def list(self) -> None: ...

    @abstractmethod
    def create(self) -> str: ...

    @abstractmethod
    def send(self, chat: str, text: str) -> Iterator[str]:
        """For each notification up to the end of the turn, the text that it adds to the reply."""

    @abstractmethod
    def reopen(self, chat: str) -> None:
        """Returns when a client has what it needs to show the chat."""


class Oar(Contender):
    def __init__(self, provider: str, home: Home, model: Model) -> None:
        super().__init__(home, model)
        self._provider = provider
        settings: dict[str, object] = {"baseUrl": model.anthropic}
        if provider == "openai":
            settings = {"baseUrl": f"{model.openai}/v1", "model": OPENAI_MODEL}
            home.settings["providers"] = {provider: {"program": str(_copilot(home))}}
        client = home.connect()
        client.request("oar/provider/configure", provider=provider, apiKey=KEY, **settings)
        client.close()

    def start(self) -> None:
        self.wire = Wire(SERVER_COMMAND, self.home, framed=True)
        self.wire.call("initialize", rootUri=self.home.folder.as_uri(), capabilities={})

    def list(self) -> None:
        self.wire.call("oar/conversation/list", folder=self.folder)

    def create(self) -> str:
        return str(self.wire.call("oar/conversation/create", provider=self._provider)["conversation"]["id"])

    def send(self, chat: str, text: str) -> Iterator[str]:
        self.wire.start("oar/turn/send", conversationId=chat, messageId=uuid.uuid4().hex, text=text)
        replies: dict[str, int] = {}
        turn = None
        for message in self.wire:
            if "method" not in message:
                continue
            params = message["params"]
            event = params.get("event") if params.get("conversationId") == chat else None
            added = ""
            match event:
                case {"item": {"kind": "reply", "id": key, "text": whole, "turnId": owner}} if owner == turn:
                    added, replies[key] = whole[replies.get(key, 0) :], len(whole)
                case {"type": "append", "itemId": key, "text": added} if key in replies:
                    replies[key] += len(added)
                case {"turn": {"status": "running", "id": key}}:
                    turn = key
                case {"turn": {"id": key}} if key == turn:
                    return
            yield added

    def reopen(self, chat: str) -> None:
        self.wire.start("oar/conversation/open", conversationId=chat)
        next(message for message in self.wire if message.get("method") == "oar/event")


class Acp(Contender):
    command: tuple[str | Path, ...]

    def start(self) -> None:
        self.wire = Wire(self.command, self.home)
        self.wire.call("initialize", protocolVersion=1, clientCapabilities={})

    def list(self) -> None:
        self.wire.call("session/list", cwd=self.folder)

    def create(self) -> str:
        return str(self.wire.call("session/new", cwd=self.folder, mcpServers=[])["sessionId"])

    def send(self, chat: str, text: str) -> Iterator[str]:
        number = self.wire.start("session/prompt", sessionId=chat, prompt=[{"type": "text", "text": text}])
        for message in self.wire:
            if answers(message, number):
                return
            params = message.get("params", {})
            update = params.get("update", {}) if params.get("sessionId") == chat else {}
            yield update["content"]["text"] if update.get("sessionUpdate") == "agent_message_chunk" else ""

    def reopen(self, chat: str) -> None:
        self.wire.call("session/load", sessionId=chat, cwd=self.folder, mcpServers=[])


class ClaudeAgentAcp(Acp):
    def __init__(self, home: Home, model: Model) -> None:
        super().__init__(home, model)
        self.command = (fetch("peers") / "claude-agent-acp",)
        home.env |= _claude_variables(model)


class CopilotAcp(Acp):
    def __init__(self, home: Home, model: Model) -> None:
        super().__init__(home, model)
        self.command = (_copilot(home), "--acp")
        home.env |= {
            "COPILOT_PROVIDER_BASE_URL": f"{model.openai}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": OPENAI_MODEL,
            "COPILOT_OFFLINE": "true",
        }


class OpenCodeAcp(Acp):
    def __init__(self, home: Home, model: Model) -> None:
        super().__init__(home, model)
        self.command = (fetch("vendors") / "opencode", "acp")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.openai}/v1", "apiKey": KEY},
            "models": {OPENAI_MODEL: {}},
        }
        config = {
            "provider": {"scripted": provider},
            "model": f"scripted/{OPENAI_MODEL}",
            "autoupdate": False,
        }
        home.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}


class Codex(Contender):
    def __init__(self, home: Home, model: Model) -> None:
        super().__init__(home, model)
        self._program = fetch("peers") / "codex"
        home.env["SCRIPTED_KEY"] = KEY
        (home.user / ".codex").mkdir()
        (home.user / ".codex" / "config.toml").write_text(
            f'model = "{OPENAI_MODEL}"\nmodel_provider = "scripted"\n[model_providers.scripted]\n'
            f'name = "scripted"\nbase_url = "{model.openai}/v1"\nenv_key = "SCRIPTED_KEY"\n'
        )

    def start(self) -> None:
        self.wire = Wire([self._program, "app-server"], self.home)
        self.wire.call("initialize", clientInfo={"name": "benchmark", "version": "1"})
        self.wire.write({"method": "initialized"})

    def list(self) -> None:
        self.wire.call("thread/list", cwd=self.folder)

    def create(self) -> str:
        return str(self.wire.call("thread/start", cwd=self.folder)["thread"]["id"])

    def send(self, chat: str, text: str) -> Iterator[str]:
        self.wire.start("turn/start", threadId=chat, input=[{"type": "text", "text": text}])
        for message in self.wire:
            if (method := message.get("method")) == "turn/completed":
                return
            if method:
                yield message["params"]["delta"] if method == "item/agentMessage/delta" else ""

    def reopen(self, chat: str) -> None:
        self.wire.call("thread/resume", threadId=chat)


class ClaudeCode(Contender):
    """With no adapter in front: the floor for both of those that have one. A process is one chat."""

    def __init__(self, home: Home, model: Model) -> None:
        super().__init__(home, model)
        home.env |= _claude_variables(model)
        sdk = importlib.util.find_spec("claude_agent_sdk")
        self._program = Path(str(sdk and sdk.origin)).with_name("_bundled") / "claude"

    def start(self) -> None:
        formats = ["--input-format", "stream-json", "--output-format", "stream-json"]
        self.wire = Wire([self._program, *formats, "--verbose", "--include-partial-messages"], self.home)
        self.wire.write({"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}})
        next(message for message in self.wire if message["type"] == "control_response")

    def list(self) -> None:
        raise NotImplementedError

    def create(self) -> str:
        return ""

    def send(self, chat: str, text: str) -> Iterator[str]:
        self.wire.write({"type": "user", "message": {"role": "user", "content": text}})
        for message in self.wire:
            if message["type"] == "result":
                return
            yield message.get("event", {}).get("delta", {}).get("text", "")

    def reopen(self, chat: str) -> None:
        raise NotImplementedError


def _claude_variables(model: Model) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": model.anthropic,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _copilot(home: Home) -> Path:
    home.env["COPILOT_CACHE_HOME"] = str(tools.cache() / "copilot")
    return fetch("vendors") / "copilot"


CONTENDERS: dict[str, tuple[str, Callable[[Home, Model], Contender]]] = {
    "oar-claude": ("oar-ls, Claude API", partial(Oar, "claude-api")),
    "oar-openai": ("oar-ls, OpenAI", partial(Oar, "openai")),
    "claude-acp": ("claude-agent-acp", ClaudeAgentAcp),
    "claude-code": ("Claude Code alone", ClaudeCode),
    "copilot": ("copilot --acp", CopilotAcp),
    "codex": ("Codex", Codex),
    "opencode": ("OpenCode", OpenCodeAcp),
}
