"""The Anthropic Messages API, played from a script in the terms of Claude Code's tools."""

import json
import re
import uuid

from tests.vendors import script as steps
from tests.vendors.rig import Handler

ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
COMPACTING = "must be plain text: a <summary> block"
REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.S)
PLAN_FILE = re.compile(r"/\S+/plans/[\w-]+\.md")


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def all_text(content):
    return "\n".join(block.get("text") or all_text(block.get("content")) for block in blocks(content))


def history(messages):
    for message in messages:
        for block in blocks(message["content"]):
            if message["role"] == "assistant":
                if block["type"] == "tool_use":
                    yield None
            elif block["type"] == "text":
                yield PLAN_FILE.sub("", block["text"])  # A plan file is named after the prompt.
            elif block["type"] == "tool_result":
                yield from REMINDER.findall(all_text(block.get("content")))


class AnthropicHandler(Handler):
    def refuse(self, status, headers=None):
        error = {"type": ERRORS.get(status, "api_error"), "message": f"Scripted failure {status}"}
        self.send_json({"type": "error", "error": error}, status, headers)

    def do_HEAD(self):
        self._start(200, {"Content-Length": 0})

    def do_GET(self):
        path = self.route
        if self.key_is_bad():
            self.refuse(401)
        elif path.endswith("/v1/models"):
            model = {"type": "model", "id": "claude-opus-5-6", "display_name": "Claude Opus 5.6"}
            self.send_json({"data": [model], "has_more": False})
        elif path == "/models":
            self.send_json({"data": [{"id": "deepseek-flash"}, {"id": "deepseek-v4-pro"}]})
        elif path == "/user/balance":
            balance = {"total_balance": "12.50", "granted_balance": "2.50", "topped_up_balance": "10.00"}
            self.send_json({"is_available": True, "balance_infos": [{"currency": "USD", **balance}]})
        else:
            self.refuse(404)

    def do_POST(self):
        body = json.loads(self.read_body() or "{}")
        path = self.route
        if path.endswith("/count_tokens"):
            self.send_json({"input_tokens": 100})
        elif not path.endswith("/v1/messages"):
            self.refuse(404)
        elif not body.get("tools"):
            self.play(body, [steps.Fail(401) if self.key_is_bad() else steps.Say("OK.")])
        else:
            self.play(body, self.reply(body))

    def reply(self, body):
        messages = body["messages"]
        text = "\n".join([all_text(body.get("system")), *(all_text(each["content"]) for each in messages)])
        images = sum(block["type"] == "image" for each in messages for block in blocks(each["content"]))
        seen = steps.Seen(text, self.key, body["model"], body, images)
        if any(COMPACTING in all_text(each["content"]) for each in messages[-2:]):
            self.script.seen.append(seen)
            return [steps.Say("<summary>What went before, in short.</summary>")]

        def expand(step):
            if isinstance(step, steps.Plan):
                files = PLAN_FILE.findall(text)
                writing = [steps.Write(files[-1], step.text)] if files else []
                return [*writing, steps.Raw("ExitPlanMode", {})]
            return [step]

        return self.script.reply(seen, list(history(messages)), expand)

    def play(self, body, playing):
        if isinstance(playing[0], steps.Fail):
            self.refuse(playing[0].status, self.server.rig.headers(playing[0].status))
            return
        tokens = steps.tokens_of(playing)
        usage = {
            "input_tokens": tokens.input,
            "output_tokens": 1,
            "cache_read_input_tokens": tokens.cache_read,
            "cache_creation_input_tokens": tokens.cache_write,
        }
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [],
            "stop_reason": None,
            "usage": usage,
        }
        if not body.get("stream"):
            text = "".join(step.text for step in playing if type(step) is steps.Say)
            self.send_json(message | {"content": blocks(text or "OK."), "stop_reason": "end_turn"})
            return
        self.start_stream(headers=self.server.rig.headers(200))
        self.event("message_start", message=message)
        self.index, self.open = -1, None
        for step in playing:
            self.play_step(step)
        self.begin_block(None)
        reason = "tool_use" if isinstance(playing[-1], steps.Call) else "end_turn"
        self.event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": tokens.output})
        self.event("message_stop")
        self.send_chunk(b"")

    def play_step(self, step):
        match step:
            case steps.Say():
                kind = "thinking" if isinstance(step, steps.Think) else "text"
                if self.open != kind:
                    self.begin_block(kind, **{kind: ""})
                for piece in step.pieces():
                    self.delta(f"{kind}_delta", **{kind: piece})

            case steps.Hold():
                step.play()
            case steps.Unknown():
                self.event("novelty", detail="from a later version")
            case steps.Call():
                name, arguments = self.tool(step)
                self.begin_block("tool_use", id=f"toolu_{uuid.uuid4().hex}", name=name, input={})
                self.delta("input_json_delta", partial_json=json.dumps(arguments))

    def tool(self, step):
        path = self.script.path
        match step:
            case steps.Read():
                return "Read", {"file_path": path(step.path)}
            case steps.Write():
                return "Write", {"file_path": path(step.path), "content": step.content}
            case steps.Edit():
                return "Edit", {"file_path": path(step.path), "old_string": step.old, "new_string": step.new}
            case steps.Shell():
                return "Bash", {"command": step.command, "run_in_background": step.background}
            case steps.Ask():
                options = [{"label": option, "description": option} for option in step.options]
                question = {"question": step.question, "header": "Question", "options": options}
                return "AskUserQuestion", {"questions": [question | {"multiSelect": step.multiple}]}
            case steps.Todos():
                todos = [{"content": text, "activeForm": text, "status": "pending"} for text in step.texts]
                todos[0]["status"] = "in_progress"
                return "TodoWrite", {"todos": todos}
            case steps.Subagent():
                task = {"description": "Helper", "subagent_type": "general-purpose", "prompt": step.prompt}
                return "Agent", task | {"run_in_background": step.background}
            case steps.OurTool():
                return f"mcp__oar__{step.name}", step.arguments
        return step.name, step.arguments

    def begin_block(self, kind, **fields):
        """Ends the open content block, and starts one of this kind unless it is None."""
        if self.open == "thinking":
            self.delta("signature_delta", signature="c2NyaXB0ZWQ=")
        if self.open:
            self.event("content_block_stop", index=self.index)
        self.index, self.open = self.index + 1, kind
        if kind:
            self.event("content_block_start", index=self.index, content_block={"type": kind, **fields})

    def delta(self, kind, **fields):
        self.event("content_block_delta", index=self.index, delta={"type": kind, **fields})

    def event(self, kind, **fields):
        self.send_event({"type": kind, **fields}, kind)
