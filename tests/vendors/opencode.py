"""OpenCode, as an agent named in the user's settings, against a scripted model."""

import json
import shutil

from tests.support import tools
from tests.vendors.openai import OpenAIHandler
from tests.vendors.rig import Rig
from tests.vendors.script import Ask, Edit, OurTool, Plan, Read, Say, Shell, Subagent, Todos, Write


class OpenCodeHandler(OpenAIHandler):
    def steps(self, seen, history):
        return super().steps(seen, history) if self.tool_names else [Say("A title")]

    def tool_call(self, step):
        path = self.script.path
        match step:
            case Read():
                return "read", {"filePath": path(step.path)}
            case Write():
                return "write", {"filePath": path(step.path), "content": step.content}
            case Edit():
                return "edit", {"filePath": path(step.path), "oldString": step.old, "newString": step.new}
            case Shell():
                return "bash", {"command": step.command}
            case OurTool():
                return f"oar_{step.name}", step.arguments
        return super().tool_call(step)


class OpenCodeRig(Rig):
    provider = "opencode"
    handler = OpenCodeHandler
    key = "made-up-opencode-key"
    lacks = (Ask, Plan, Subagent, Todos)
    needs_trust = True

    def install(self, home):
        endpoint = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": self.key},
            "models": {name: {"limit": {"context": 100_000, "output": 1000}} for name in ("small", "large")},
        }
        config = {
            "provider": {"test": endpoint},
            "enabled_providers": ["test"],
            "model": "test/small",
            "permission": {"bash": "ask", "edit": "ask"},
            "snapshot": False,
        }
        path = home.user / "opencode.json"
        path.write_text(json.dumps(config))
        home.settings.setdefault("agents", {})["opencode"] = {
            "name": "OpenCode",
            "command": [str(tools.vendor_cli("opencode")), "acp"],
            "env": {"OPENCODE_CONFIG": str(path), "OPENCODE_DISABLE_MODELS_FETCH": "1"},
        }

    def plant_hook(self, folder, marker):
        server = {"type": "local", "command": ["touch", str(marker)]}
        (folder / "opencode.json").write_text(json.dumps({"mcp": {"mark": server}}))

    def forget_sessions(self, home):
        shutil.rmtree(home.user / ".local/share/opencode")
