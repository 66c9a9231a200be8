"""Claude Cloud: the real `anthropic` package against a scripted Managed Agents API."""

import itertools
import json
import subprocess
import threading
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

from tests.vendors import script as steps
from tests.vendors.anthropic import AnthropicHandler, all_text
from tests.vendors.claude import ClaudeApiRig
from tests.vendors.rig import Rig

CENTS_PER_CALL = 7
PAGE = 20
ERRORS = {402: "billing_error", 429: "model_rate_limited_error"}
numbers = itertools.count(1)


class InterruptedTurn(Exception):
    pass


def text(words):
    return [{"type": "text", "text": words}]


class Sandbox:
    """One session: its log, and the agent that adds to it."""

    def __init__(self, rig, request):
        self.rig, self.request = rig, request
        self.id = f"sesn_{next(numbers)}"
        self.events = []
        """Those with an id are the log. The others are only streamed."""
        self.changed = threading.Condition()
        self.cents = 0
        self.history = []
        self.turn = None

    def describe(self):
        usage = {"list_cost": {"amount": str(self.cents), "currency": "USD"}}
        status = "running" if self.turn else "idle"
        return {"id": self.id, "status": status, "budget": self.request.get("budget"), "usage": usage}

    def log(self, kind=None):
        return [event for event in self.events if "id" in event and kind in (None, event["type"])]

    def add(self, kind, turn=None, **fields):
        with self.changed:
            if turn and turn is not self.turn:
                raise InterruptedTurn
            if not kind.startswith("event_"):
                fields = {
                    "id": f"sevt_{next(numbers)}",
                    "processed_at": datetime.now(UTC).isoformat(),
                } | fields
            self.events.append({**fields, "type": kind})
            self.changed.notify_all()
            return self.events[-1]

    def receive(self, event, key):
        with self.changed:
            self.add(event["type"], **event)
            if event["type"] == "user.message":
                self.start_turn(all_text(event["content"]), key)
            elif event["type"] == "user.interrupt" and self.turn:
                self.end_turn(None, "end_turn")

    def start_turn(self, prompt, key):
        self.history.append(prompt)
        self.turn = object()
        self.add("session.status_running")
        threading.Thread(target=self.work, args=(self.turn, key), daemon=True).start()

    def end_turn(self, turn, reason):
        with self.changed:
            self.add("session.status_idle", turn, stop_reason={"type": reason})
            self.turn = None

    def work(self, turn, key):
        try:
            while not (reason := self.call_model(turn, key)):
                self.history.append(None)
            self.end_turn(turn, reason)
        except InterruptedTurn:
            pass

    def call_model(self, turn, key):
        budget = self.request.get("budget")
        if budget and self.cents >= int(budget["max_list_cost"]["amount"]):
            return "budget_reached"
        said = "\n".join(event.get("deny_message") or all_text(event.get("content")) for event in self.log())
        images = sum(
            block["type"] == "image" for each in self.log("user.message") for block in each["content"]
        )
        seen = steps.Seen(said, key, self.request["agent"]["model"]["id"], self.request, images)
        playing = self.rig.script.reply(seen, self.history)
        if isinstance(playing[0], steps.Fail):
            kind = ERRORS.get(playing[0].status, "model_overloaded_error")
            error = {"type": kind, "message": "Scripted failure", "retry_status": {"type": "exhausted"}}
            self.add("session.error", turn, error=error)
            return "retries_exhausted"
        self.speak(turn, playing)
        tokens = steps.tokens_of(playing)
        usage = {
            "input_tokens": tokens.input,
            "output_tokens": tokens.output,
            "cache_read_input_tokens": tokens.cache_read,
            "cache_creation_input_tokens": tokens.cache_write,
        }
        self.add("span.model_request_end", turn, model_usage=usage)
        self.cents += CENTS_PER_CALL
        return self.use_tool(turn, playing[-1]) if isinstance(playing[-1], steps.Call) else "end_turn"

    def speak(self, turn, playing):
        message, said = f"sevt_{next(numbers)}", ""
        for step in playing:
            if isinstance(step, steps.Say):
                if not said:
                    self.add("event_start", turn, event={"type": "agent.message", "id": message})
                for piece in step.pieces():
                    delta = {"type": "content_delta", "index": 0, "content": text(piece)[0]}
                    self.add("event_delta", turn, event_id=message, delta=delta)

                said += step.text
            elif isinstance(step, steps.Hold):
                step.play()
            elif isinstance(step, steps.Unknown):
                self.add("agent.novelty", turn, detail="from a later version")
        if said:
            self.add("agent.message", turn, id=message, content=text(said))

    def use_tool(self, turn, step):
        toolset, custom = self.request["agent"]["tools"]
        if isinstance(step, steps.Ask):
            question = {"question": step.question, "options": step.options, "multiple": step.multiple}
            call = self.add(
                "agent.custom_tool_use", turn, name=custom["name"], input={"questions": [question]}
            )
            self.wait_for(turn, call)
            return
        name, given = self.tool(step)
        policies = {each["name"]: each["permission_policy"]["type"] for each in toolset["configs"]}
        asks = policies.get(name) == "always_ask"
        call = self.add(
            "agent.tool_use", turn, name=name, input=given, evaluated_permission="ask" if asks else "allow"
        )
        denied = asks and self.wait_for(turn, call)["result"] == "deny"
        output = "Denied." if denied else self.rig.outputs.get(given.get("command"), "")
        self.add("agent.tool_result", turn, tool_use_id=call["id"], content=text(output), is_error=denied)

    def tool(self, step):
        match step:
            case steps.Shell():
                return "bash", {"command": step.command}
            case steps.Read():
                return "read", {"file_path": step.path}
            case steps.Write():
                return "write", {"file_path": step.path, "content": step.content}
            case steps.Edit():
                return "edit", {"file_path": step.path, "old_string": step.old, "new_string": step.new}
        return step.name, step.arguments

    def wait_for(self, turn, call):
        def answers():
            return [
                e for e in self.log() if call["id"] in (e.get("tool_use_id"), e.get("custom_tool_use_id"))
            ]

        with self.changed:
            self.add(
                "session.status_idle",
                turn,
                stop_reason={"type": "requires_action", "event_ids": [call["id"]]},
            )
            self.changed.wait_for(lambda: answers() or self.turn is not turn)
            self.add("session.status_running", turn)
            return answers()[0]


class CloudHandler(AnthropicHandler):
    def do_GET(self):
        self.answer(None)

    def do_POST(self):
        self.answer(json.loads(self.read_body()))

    def answer(self, body):
        rig, address = self.server.rig, urlsplit(self.path)
        _, kind, *rest = address.path.strip("/").split("/")
        if self.key_is_bad():
            self.refuse(401)
        elif kind in rig.made and body:
            rig.made[kind].append(body | {"id": f"{kind}_{next(numbers)}"})
            self.send_json(rig.made[kind][-1])
        elif kind in rig.made:
            self.send_json({"data": rig.made[kind], "next_page": None})
        elif kind != "sessions":
            super().do_GET()
        elif not rest:
            sandbox = Sandbox(rig, body)
            rig.sandboxes[sandbox.id] = sandbox
            self.send_json(sandbox.describe())
        elif not (sandbox := rig.sandboxes.get(rest[0])):
            self.refuse(404)
        elif rest[-1] == "stream":
            self.stream(sandbox)
        elif rest[-1] == "events":
            self.accept(sandbox, body["events"]) if body else self.page(sandbox, parse_qs(address.query))
        else:
            changes = body or {}
            sandbox.request["agent"] |= changes.pop("agent", {})
            sandbox.request |= changes
            self.send_json(sandbox.describe())

    def accept(self, sandbox, events):
        rig, is_message = self.server.rig, events[0]["type"] == "user.message"
        if is_message and self.is_refused(all_text(events[0]["content"])):
            self.refuse(401)
            return
        if is_message and rig.stall:
            (hold, arrives), rig.stall = rig.stall, None
            hold.play()
            if not arrives:
                self.close_connection = True
                return
        with sandbox.changed:
            for event in events:
                sandbox.receive(event, self.key)
        if is_message and rig.drops_receipts:
            self.close_connection = True
        else:
            self.send_json({"data": []})

    def is_refused(self, prompt):
        """A bad key fails the request itself, where other failures are events."""
        first = [played[0] for cue, played in self.script._steps.items() if cue in prompt and played]
        return first[-1:] == [steps.Fail(401)]

    def page(self, sandbox, query):
        events = sandbox.log()[:: -1 if query.get("order") == ["desc"] else 1]
        ids = [event["id"] for event in events]
        start = ids.index(query["page"][0]) if "page" in query else 0
        self.send_json({"data": events[start : start + PAGE], "next_page": [*ids[start + PAGE :], None][0]})

    def stream(self, sandbox):
        rig = self.server.rig
        sent, generation = len(sandbox.events), rig.generation
        self.start_stream()
        while True:
            with sandbox.changed:
                sandbox.changed.wait_for(
                    lambda n=sent: len(sandbox.events) > n or rig.generation != generation
                )
            if rig.generation != generation:
                self.close_connection = True
                return
            for event in sandbox.events[sent:]:
                self.send_event(event, event["type"])
                sent += 1


class ClaudeCloudRig(Rig):
    provider = "claude-cloud"
    handler = CloudHandler
    key = ClaudeApiRig.key
    github_token = "github_pat_made_up"
    lacks = (steps.Think, steps.Plan, steps.Todos, steps.Subagent, steps.OurTool)

    def __init__(self, script):
        self.made = {"agents": [], "environments": []}
        self.sandboxes = {}
        self.outputs = {}
        """What a command prints. Nothing is run."""
        self.generation = 0
        self.drops_receipts = False
        self.stall = None
        """A `Hold` for the next message, and whether it then arrives. Its sender hears nothing of it."""
        super().__init__(script)

    def headers(self, status):
        return {}

    def install(self, home):
        for words in (
            ["init", "-q", "-b", "main"],
            ["config", "remote.origin.url", "git@github.com:acme/app.git"],
        ):
            subprocess.run(["git", *words], cwd=home.folder, env=home.env, check=True)

    def configure(self, client):
        client.request("oar/provider/configure", provider="claude-api", apiKey=self.key, baseUrl=self.url)
        values = {"github_token": self.github_token}
        client.request("oar/provider/configure", provider=self.provider, enabled=True, values=values)

    def forget_sessions(self, home):
        self.sandboxes.clear()

    def drop_streams(self):
        self.generation += 1
        for sandbox in list(self.sandboxes.values()):
            with sandbox.changed:
                sandbox.changed.notify_all()

    def close(self):
        self.drop_streams()
        super().close()
