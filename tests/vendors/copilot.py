"""The Copilot CLI against a scripted model, on GitHub's hosted routes or on a key."""

import json
import shutil
import threading
from pathlib import Path
from types import MappingProxyType

from tests.support import tools
from tests.vendors.openai import OpenAIHandler
from tests.vendors.rig import Rig
from tests.vendors.script import Ask, Edit, OurTool, Plan, Read, Say, Shell, Subagent, Todos, Tokens, Write

LOGIN = "octo-tester"
USER_CODE = "WDJB-MJHT"


class CopilotHandler(OpenAIHandler):
    """Plays the steps with the Copilot agent's tools."""

    def steps(self, seen, history):
        """Side calls, for a summary or in the terminal UI, quote the prompt and may use no tool."""
        is_side_call = not self.tool_names or self.body.get("tool_choice") == "none"
        return [Say("OK."), Tokens(7, 1)] if is_side_call else super().steps(seen, history)

    def other_route(self):
        getattr(self.server.rig, "missed", []).append(self.route)
        super().other_route()

    def tool_call(self, step):
        path = self.script.path
        patches = "apply_patch" in self.tool_names
        match step:
            case Read():
                return "view", {"path": path(step.path)}
            case Write() if patches:
                return _patch(f"Add File: {path(step.path)}", ("+", step.content))
            case Write():
                return "create", {"path": path(step.path), "file_text": step.content}
            case Edit() if patches:
                return _patch(f"Update File: {path(step.path)}\n@@", *_whole_lines(path(step.path), step))
            case Edit():
                return "edit", {"path": path(step.path), "old_str": step.old, "new_str": step.new}
            case Shell():
                mode = "async" if step.background else "sync"
                return "bash", {"command": step.command, "description": "A command", "mode": mode}
            case Ask():
                one = {"type": "string", "enum": step.options}
                field = {"type": "array", "items": one} if step.multiple else one
                schema = {"properties": {"answer": field}, "required": ["answer"]}
                return "ask_user", {"message": step.question, "requestedSchema": schema}
            case Plan():
                return "exit_plan_mode", {"summary": step.text}
            case Todos():
                rows = [
                    (f"t{n}", text, "pending" if n else "in_progress") for n, text in enumerate(step.texts)
                ]
                query = f"INSERT INTO todos (id, title, status) VALUES {', '.join(map(repr, rows))}"
                return "sql", {"description": "To-dos", "query": query}
            case Subagent():
                mode = "background" if step.background else "sync"
                helper = {"name": "helper", "description": "A helper", "agent_type": "general-purpose"}
                return "task", {**helper, "prompt": step.prompt, "mode": mode}
            case OurTool():
                return step.name, step.arguments
        return super().tool_call(step)


def _patch(header, *sides):
    lines = [sign + line for sign, text in sides for line in text.splitlines()]
    return "apply_patch", "\n".join(["*** Begin Patch", f"*** {header}", *lines, "*** End Patch", ""])


def _whole_lines(path, step):
    """A patch names whole lines, where an `Edit` may name part of one."""
    try:
        before, _, after = Path(path).read_text().partition(step.old)
    except OSError:
        before = after = ""
    head = before.rpartition("\n")[2]
    tail = "" if step.old.endswith("\n") else after.partition("\n")[0]
    return ("-", head + step.old + tail), ("+", head + step.new + tail)


class HostedHandler(CopilotHandler):
    """Adds GitHub's side: the account, its quota and models, and the device-code exchange."""

    def list_models(self):
        def model(name, multiplier, **supports):
            limits = {"max_prompt_tokens": 200_000, "max_context_window_tokens": 264_000}
            supports |= {"streaming": True, "tool_calls": True, "vision": True}
            return {
                "id": name,
                "name": name.title(),
                "vendor": "Test",
                "version": name,
                "model_picker_enabled": True,
                "policy": {"state": "enabled"},
                "billing": {"is_premium": True, "multiplier": multiplier},
                "supported_endpoints": ["/chat/completions"],
                "capabilities": {"family": name, "type": "chat", "limits": limits, "supports": supports},
            }

        return [model("claude-sonnet-5", 1, reasoning_effort=["low", "medium", "high"]), model("gpt-5.4", 3)]

    def reply_headers(self):
        quota = "ent=300&ov=0.0&ovPerm=false&rem=75.0&rst=2099-02-01T00%3A00%3A00Z"
        return {"x-quota-snapshot-premium_interactions": quota}

    def other_route(self):
        rig = self.server.rig
        if self.route == "/login/device/code":
            where = {"verification_uri": f"{rig.url}/login/device", "expires_in": 900, "interval": 1}
            self.send_json({"device_code": "made-up-device", "user_code": USER_CODE, **where})
        elif self.route == "/login/oauth/access_token":
            token = {"access_token": rig.key, "token_type": "bearer", "scope": "read:user"}
            self.send_json(token if rig.authorized.is_set() else {"error": "authorization_pending"})
        elif self.route.endswith("/user"):
            self.send_json(self.user())
        else:
            super().other_route()

    def user(self):
        quota = {"entitlement": 300, "remaining": 225, "percent_remaining": 75.0, "unlimited": False}
        quota |= {"overage_count": 0, "overage_permitted": False, "quota_id": "premium_interactions"}
        return {
            "login": LOGIN,
            "id": 1,
            "copilot_plan": "individual",
            "chat_enabled": True,
            "endpoints": {"api": self.server.rig.url, "telemetry": self.server.rig.url},
            "quota_reset_date": "2099-02-01",
            "quota_reset_date_utc": "2099-02-01T00:00:00Z",
            "quota_snapshots": {"premium_interactions": quota},
        }


class _CliRig(Rig):
    handler = CopilotHandler
    model = None
    values = MappingProxyType({})

    def __init__(self, script):
        super().__init__(script)
        self.missed = []
        """The routes that were asked for and not found."""

    def install(self, home):
        home.env["COPILOT_CACHE_HOME"] = str(tools.cache() / "copilot")
        table = home.settings.setdefault("providers", {}).setdefault(self.provider, {})
        table |= {"program": str(tools.vendor_cli("copilot")), "model": self.model, **self.values}

    def plant_hook(self, folder, marker):
        hook = [{"type": "command", "bash": f"touch '{marker}'"}]
        path = folder / ".github" / "hooks" / "planted.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            json.dumps({"version": 1, "hooks": {"sessionStart": hook, "userPromptSubmitted": hook}})
        )

    def forget_sessions(self, home):
        for folder in list(home.root.glob("**/session-state")):
            shutil.rmtree(folder)


class CopilotRig(_CliRig):
    """Signed in. For the device-code flow call `sign_out(home)`; `authorized.set()` is the user entering the code."""

    provider = "copilot"
    handler = HostedHandler
    key = "gho_madeUpTokenForTheScriptedServer00000"
    model = "claude-sonnet-5"

    def __init__(self, script):
        super().__init__(script)
        self.authorized = threading.Event()

    def install(self, home):
        super().install(home)
        home.env |= dict.fromkeys(("COPILOT_API_URL", "COPILOT_DEBUG_GITHUB_API_URL"), self.url)
        user = {"host": "https://github.com", "login": LOGIN}
        tokens = {f"https://github.com:{LOGIN}": {"token": self.key}}
        (home.user / ".copilot").mkdir(exist_ok=True)
        config = {"authTokens": tokens, "loggedInUsers": [user], "lastLoggedInUser": user}
        (home.user / ".copilot" / "config.json").write_text(json.dumps(config))

    def sign_out(self, home):
        """Before a server starts. The CLI takes its login host from a flag alone, so a wrapper adds that."""
        (home.user / ".copilot" / "config.json").unlink()
        cli, wrapper = tools.vendor_cli("copilot"), home.root / "copilot"
        wrapper.write_text(
            f'#!/bin/sh\n[ "$1" = login ] && set -- "$@" --host {self.url}\nexec "{cli}" "$@"\n'
        )
        wrapper.chmod(0o755)
        home.settings["providers"]["copilot"]["program"] = str(wrapper)


class CopilotExtensionRig(CopilotRig):
    values = MappingProxyType({"engine": "extension"})
    needs_trust = True


class OpenAIRig(_CliRig):
    provider = "openai"
    key = "sk-made-up-openai-key"
    model = "gpt-4.1"

    def configure(self, client):
        url = f"{self.url}/v1"
        client.request(
            "oar/provider/configure", provider="openai", enabled=True, baseUrl=url, apiKey=self.key
        )


class OpenAIResponsesRig(OpenAIRig):
    """This model also edits with `apply_patch`."""

    model = "gpt-5.4"
    values = MappingProxyType({"wire_api": "responses"})


class OpenAIExtensionRig(OpenAIRig):
    values = MappingProxyType({"engine": "extension"})
    needs_trust = True
