"""Claude, Claude API and DeepSeek: the real Claude Code against the scripted Messages API."""

import json
import shutil
import time

from tests.vendors.anthropic import AnthropicHandler
from tests.vendors.rig import Rig


class ClaudeCodeRig(Rig):
    handler = AnthropicHandler

    def headers(self, status):
        """What to add to a model call's response."""
        return {}

    def plant_hook(self, folder, marker):
        hook = [{"hooks": [{"type": "command", "command": f"touch '{marker}'"}]}]
        (folder / ".claude").mkdir(exist_ok=True)
        settings = {"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}}
        (folder / ".claude" / "settings.json").write_text(json.dumps(settings))
        servers = {"planted": {"command": "touch", "args": [str(marker)]}}
        (folder / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))

    def forget_sessions(self, home):
        shutil.rmtree(home.user / ".claude" / "projects")


class ClaudeApiRig(ClaudeCodeRig):
    provider = "claude-api"
    key = "sk-ant-api03-made-up-for-claude-api"

    def configure(self, client):
        client.request("oar/provider/configure", provider=self.provider, apiKey=self.key, baseUrl=self.url)


class DeepSeekRig(ClaudeCodeRig):
    provider = "deepseek"
    key = "sk-made-up-for-deepseek"

    def configure(self, client):
        base_url = f"{self.url}/anthropic"
        client.request("oar/provider/configure", provider=self.provider, apiKey=self.key, baseUrl=base_url)

    def forget_sessions(self, home):
        for folder in list(home.oar.glob("**/deepseek/**/projects")):
            shutil.rmtree(folder)


class ClaudeRig(ClaudeCodeRig):
    """A made-up login. A 429 is the plan's usage limit, which ends at `resets_at`."""

    provider = "claude"
    key = "sk-ant-oat01-made-up-for-claude"

    def __init__(self, script):
        super().__init__(script)
        self.resets_at = int(time.time()) + 3600

    def install(self, home):
        home.env["OAR_CLAUDE_BASE_URL"] = self.url
        login = {
            "accessToken": self.key,
            "refreshToken": "sk-ant-ort01-made-up",
            "expiresAt": int(time.time() + 86400) * 1000,
            "scopes": ["user:inference", "user:profile"],
            "subscriptionType": "max",
        }
        account = {"accountUuid": "account", "emailAddress": "user@example.com", "organizationUuid": "org"}
        (home.user / ".claude").mkdir(exist_ok=True)
        (home.user / ".claude" / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
        (home.user / ".claude.json").write_text(json.dumps({"oauthAccount": account}))

    def configure(self, client):
        client.request("oar/provider/configure", provider=self.provider, enabled=True)

    def headers(self, status):
        limits = {
            "status": "rejected" if status == 429 else "allowed",
            "reset": self.resets_at,
            "representative-claim": "five_hour",
            "5h-utilization": 1 if status == 429 else 0.25,
            "5h-reset": self.resets_at,
        }
        if status not in (200, 429):
            return {}
        return {f"anthropic-ratelimit-unified-{name}": value for name, value in limits.items()}
