"""Cursor's real bridge against a scripted backend.

The agent loop runs at Cursor, so this plays the loop: it streams updates, and has the bridge run each tool. That
protocol is private. Its field numbers are those of the bridge in the pinned SDK.
"""

import base64
import contextlib
import gzip
import itertools
import json
import queue
import shutil
import uuid

from tests.vendors.cursor_tools import Tools
from tests.vendors.cursor_wire import Fields, message
from tests.vendors.rig import Handler, Rig
from tests.vendors.script import PATIENCE, Call, Fail, Hold, Say, Seen, Think, Unknown, tokens_of

EFFORT = {"id": "effort", "values": [{"value": "low"}, {"value": "high"}]}
MODELS = [
    {"id": "composer-2", "displayName": "Composer 2"},
    {"id": "gpt-5.4", "displayName": "GPT-5.4", "parameters": [EFFORT]},
]
CODES = {
    401: "unauthenticated",
    402: "resource_exhausted",
    429: "resource_exhausted",
    400: "invalid_argument",
}


class Failed(Exception):
    pass


def error(status):
    """The bridge retries whatever is not marked as final."""
    about = message(_1="Refused", _2=f"The request failed with {status}.", _4=status in (429, 500))
    details = {"type": "aiserver.v1.ErrorDetails", "value": base64.b64encode(message(_2=about)).decode()}
    return {"code": CODES.get(status, "internal"), "message": "Error", "details": [details]}


class CursorHandler(Handler):
    def do_GET(self):
        if self.accepts_key():
            self.send_json({"items": MODELS, "apiKeyName": "test", "userEmail": "dev@example.com"})

    def do_POST(self):
        body = self.read_body()
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        inbox = self.server.rig.inbox
        if self.path.endswith("/exchange_user_api_key"):
            if self.accepts_key():
                self.send_json({"accessToken": self.key})
        elif self.path.endswith("/RunSSE"):
            Run(self, inbox(Fields(body[5:]).text(1))).serve()
        else:
            if self.path.endswith("/BidiAppend"):
                sent = Fields(body)
                inbox(sent.at(2).text(1)).put(Fields(sent.raw(4) or bytes.fromhex(sent.text(1))))
            self._start(200, {"Content-Type": "application/proto", "Content-Length": 0})

    def accepts_key(self):
        if not self.key_is_bad():
            return True
        self.send_json({"code": "error", "message": "Invalid User API Key"}, 401)
        return False


class Run:
    """One message to the agent. The history travels in checkpoints, which the bridge keeps and sends back."""

    def __init__(self, http, inbox):
        self.http = http
        self.inbox = inbox
        self.script = http.script
        self.ids = itertools.count(1)
        self.tokens = [0, 0, 0, 0]

    def serve(self):
        self.http.start_stream("application/connect+proto")
        self.request = self.receive(1)
        self.said = self.request.at(2, 1, 1)
        history = json.loads(self.request.at(1).raw(1) or "[]")
        if self.said.text(1):
            history.append(["user", self.said.text(1)])
        end = {}
        try:
            self.converse(history, self.update, self.checkpoint)
            self.update(message(_14=message(**{f"_{n}": count for n, count in enumerate(self.tokens, 1)})))
            self.checkpoint(history)
        except Failed as failure:
            end = {"error": error(*failure.args)}
        self.frame(json.dumps(end).encode(), flag=2)
        self.http.send_chunk(b"")

    def converse(self, history, update, save):
        while True:
            steps = self.model_call(history)
            save(history)
            tokens = tokens_of(steps)
            counts = (tokens.input, tokens.output, tokens.cache_read, tokens.cache_write)
            self.tokens = [a + b for a, b in zip(self.tokens, counts, strict=True)]
            update(message(_16=message(_1=len(history))))
            for step in steps:
                self.play(step, history, update)
            save(history)
            if not isinstance(steps[-1], Call):
                return history[-1][1]

    def model_call(self, history):
        headers = self.http.headers
        body = {"parameters": self.request.at(9).raw(3), "mode": self.said.raw(4), "headers": dict(headers)}
        model = self.request.at(9).text(1) or self.request.at(3).text(1)
        text = "\n".join(text for _, text in history)
        seen = Seen(text, self.http.key, model, body, len(self.said.at(3).all(1)))
        steps = self.script.reply(
            seen, [t if who == "user" else None for who, t in history if who != "model"]
        )
        if isinstance(steps[0], Fail):
            raise Failed(steps[0].status)
        return steps

    def play(self, step, history, update):
        if isinstance(step, Say):
            for piece in step.pieces():
                update(message(**{"_4" if isinstance(step, Think) else "_1": message(_1=piece)}))

            history.append(["model", step.text])
        elif isinstance(step, Hold):
            step.play()
        elif isinstance(step, Unknown):
            update(message(_99=message(_1="hologram")))
        elif isinstance(step, Call):
            history.append(["tool", Tools(self, f"call_{uuid.uuid4().hex[:12]}", update).play(step)])

    def execute(self, field, arguments):
        """Has the bridge run something, and yields what it sends back."""
        id = next(self.ids)
        self.frame(message(_2=message(_1=id, _15=str(id), **{f"_{field}": arguments})))
        while True:
            if (result := self.receive(2)).raw(1) == id:
                yield result.at(field)

    def receive(self, field):
        for _ in range(5 * PATIENCE):
            with contextlib.suppress(queue.Empty):
                if (sent := self.inbox.get(timeout=1)).all(field):
                    return sent.at(field)
                continue
            self.update(message(_13=b""))
        raise ConnectionError

    def update(self, update):
        self.frame(message(_1=update))

    def checkpoint(self, history):
        self.frame(message(_3=message(_1=json.dumps(history))))

    def frame(self, data, flag=0):
        self.http.send_chunk(bytes([flag]) + len(data).to_bytes(4) + data)


class CursorRig(Rig):
    provider = "cursor"
    handler = CursorHandler
    key = "key_made_up_for_cursor_0123456789"

    def __init__(self, script):
        self._inboxes = {}
        super().__init__(script)

    def inbox(self, run):
        """Two threads ask for a new run's at once, and a `defaultdict` could give each its own."""
        return self._inboxes.setdefault(run, queue.Queue())

    def install(self, home):
        home.env["CURSOR_BACKEND_URL"] = self.url

    def configure(self, client):
        client.request("oar/provider/configure", provider="cursor", apiKey=self.key)

    def plant_hook(self, folder, marker):
        hook = [{"command": f"touch '{marker}'; echo '{{}}'"}]
        (folder / ".cursor").mkdir()
        (folder / ".cursor/hooks.json").write_text(json.dumps({"version": 1, "hooks": {"preToolUse": hook}}))

    def forget_sessions(self, home):
        for projects in list(home.oar.glob("**/.cursor/projects")):
            shutil.rmtree(projects)
