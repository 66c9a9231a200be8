"""The Grok CLI, signed in with a made-up token, against a scripted model."""

import json
import re
import shutil
import subprocess
from datetime import UTC, datetime

from tests.support import tools
from tests.vendors.openai import OpenAIHandler
from tests.vendors.rig import Rig
from tests.vendors.script import (
    Ask,
    Edit,
    OurTool,
    Plan,
    Raw,
    Read,
    Say,
    Shell,
    Subagent,
    Todos,
    Unknown,
    Write,
)

BILLING = {
    "creditUsagePercent": 42.0,
    "currentPeriod": {"type": "USAGE_PERIOD_TYPE_WEEKLY", "end": "2027-02-01T00:00:00Z"},
}


class GrokHandler(OpenAIHandler):
    models = ("grok-4.6", "grok-4.5")

    def list_models(self):
        return [
            {"id": id, "context_window": 500_000, "supports_reasoning_effort": True} for id in self.models
        ]

    def other_route(self):
        if self.route.endswith("/billing"):
            self.send_json({"config": BILLING})
        elif self.route == "/oauth2/device/code":
            code = {"device_code": "device", "user_code": "ABCD-1234", "interval": 1, "expires_in": 600}
            self.send_json({**code, "verification_uri": f"{self.server.rig.url}/device"})
        elif self.route == "/oauth2/token" and not self.server.rig.code_entered:
            self.send_json({"error": "authorization_pending"}, 400)
        elif self.route == "/oauth2/token":
            self.send_json({"access_token": GrokRig.key, "token_type": "Bearer", "expires_in": 86400})
        else:
            super().other_route()

    def steps(self, seen, history):
        return super().steps(seen, history) if "read_file" in self.tool_names else [Say("A title")]

    def expand(self, step):
        if isinstance(step, Plan):
            path = re.findall(r"/[^\s\"`]+/plan\.md", self.raw.decode())[-1]
            return [Write(path, step.text), Raw("exit_plan_mode", {})]
        return [step]

    def tool_call(self, step):
        path = self.script.path
        match step:
            case Read():
                return "read_file", {"target_file": path(step.path)}
            case Write():
                return "write", {"file_path": path(step.path), "content": step.content}
            case Edit():
                change = {"old_string": step.old, "new_string": step.new}
                return "search_replace", {"file_path": path(step.path), **change}
            case Shell():
                details = {"description": "A command", "background": step.background}
                return "run_terminal_command", {"command": step.command, **details}
            case Ask():
                options = [{"label": label, "description": label} for label in step.options]
                question = {"question": step.question, "options": options, "multi_select": step.multiple}
                return "ask_user_question", {"questions": [question]}
            case Todos():
                todos = [
                    {"id": str(n), "content": text, "status": "pending" if n else "in_progress"}
                    for n, text in enumerate(step.texts)
                ]
                return "todo_write", {"merge": False, "todos": todos}
            case Subagent():
                details = {"description": "A helper", "background": step.background}
                return "spawn_subagent", {"prompt": step.prompt, **details}
            case OurTool():
                return "use_tool", {"tool_name": f"oar__{step.name}", "tool_input": step.arguments}
        return super().tool_call(step)


class GrokRig(Rig):
    provider = "grok"
    handler = GrokHandler
    key = "made-up-grok-login-token"
    code_entered = False
    """Set it to finish a sign-in by device code."""
    lacks = (Unknown,)  # Grok itself fails on an unknown event from its model.

    def install(self, home):
        addresses = ("GROK_XAI_API_BASE_URL", "GROK_CLI_CHAT_PROXY_BASE_URL")
        home.env |= dict.fromkeys(addresses, f"{self.url}/v1") | {"GROK_TELEMETRY_ENABLED": "0"}
        home.env |= {"GROK_OAUTH2_ISSUER": self.url, "GROK_OAUTH2_CLIENT_ID": "test"}
        home.settings.setdefault("providers", {})["grok"] = {"program": str(tools.vendor_cli("grok"))}
        self.sign_in(home)

    def sign_in(self, home):
        """Leaves what `grok login` does, which takes a second or more."""
        login = {
            "key": self.key,
            "auth_mode": "oidc",
            "create_time": datetime.now(UTC).isoformat(),
            "user_id": "user",
            "email": "dev@example.com",
            "oidc_issuer": "https://auth.x.ai",  # Only a label here, without which there is no billing.
            "oidc_client_id": "test",
        }
        (home.user / ".grok").mkdir(exist_ok=True)
        (home.user / ".grok/auth.json").write_text(json.dumps({f"{self.url}::test": login}))

    def configure(self, client):
        client.request("oar/provider/configure", provider="grok", enabled=True)

    def plant_hook(self, folder, marker):
        """Grok looks for a folder's hooks at the root of its repository."""
        subprocess.run(["git", "init", "-q", folder], check=True)
        hook = {"hooks": [{"type": "command", "command": f"touch '{marker}'"}]}
        (folder / ".grok/hooks").mkdir(parents=True)
        (folder / ".grok/hooks/mark.json").write_text(json.dumps({"hooks": {"UserPromptSubmit": [hook]}}))

    def forget_sessions(self, home):
        shutil.rmtree(home.user / ".grok/sessions")
