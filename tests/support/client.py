"""A protocol client that shares no code with the server: raw pipes, and plain dicts."""

import itertools
import json
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import Future

import psutil

PATIENCE = 60
ENDED = {"completed", "stopped", "interrupted", "failed", "paused"}


def until(condition, what="the condition"):
    """Polls until `condition()` gives something true, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return value


def alive(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.error = error
        self.code = (error.get("data") or {}).get("code", error["code"])


def refusal(request, /, *arguments, **params):
    """The error that this request ends in."""
    try:
        result = request(*arguments, **params)
    except Refused as error:
        return error
    raise AssertionError(f"expected a refusal, got {result!r}")


class Client:
    """One window: a server process, and what it has told us."""

    def __init__(self, home, *, editor=False, linger=True, command=(sys.executable, "-m", "oar_ls")):
        self.home = home
        self.notifications = []
        self.chats = {}
        self.answers = {}
        """By method, a function of the params that answers the server's requests."""
        self._ids = itertools.count(1)
        self._pending = {}
        self._writing = threading.Lock()
        with (home.root / "stderr.log").open("ab") as log:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=home.env,
                cwd=home.root,
            )
        threading.Thread(target=self._read, daemon=True).start()
        self.initialized = self.request(
            "initialize",
            processId=None,
            rootUri=home.folder.as_uri(),
            capabilities={},
            initializationOptions={"editor": editor, "linger": linger},
        )
        self.notify("initialized")

    def request(self, method, /, **params):
        return self.start(method, **params).result(PATIENCE)

    def start(self, method, /, **params):
        number = next(self._ids)
        future = self._pending[number] = Future()
        self._write({"id": number, "method": method, "params": params})
        return future

    def notify(self, method, /, **params):
        self._write({"method": method, "params": params})

    def create(self, provider=None, **params):
        if provider:
            params["provider"] = provider
        return self.chat(self.request("oar/conversation/create", **params)["conversation"]["id"])

    def open(self, conversation_id):
        self.chats.pop(conversation_id, None)
        self.request("oar/conversation/open", conversationId=conversation_id)
        return self.chat(conversation_id)

    def chat(self, conversation_id):
        return until(lambda: self.chats.get(conversation_id), "the snapshot")

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def leave(self):
        """Goes away as an editor does, and leaves the server to decide when to exit."""
        self.process.stdin.close()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.kill()

    def _write(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            length = int(header.split(b":")[1])
            if len(body := stream.read(length)) == length:
                self._take(json.loads(body))
        for future in list(self._pending.values()):
            future.set_exception(ConnectionError("the server has gone"))

    def _take(self, message):
        method, params = message.get("method"), message.get("params")
        if method is None:
            future = self._pending.pop(message["id"])
            if "error" in message:
                future.set_exception(Refused(message["error"]))
            else:
                future.set_result(message["result"])
            return
        self.notifications.append(message)
        if "id" in message:
            self._write({"id": message["id"], "result": self.answers.get(method, lambda _: {})(params)})
        elif method == "oar/event":
            key = params["conversationId"]
            if params["event"]["type"] == "snapshot" or key in self.chats:
                chat = self.chats.get(key) or Chat(self, key)
                chat.apply(params["seq"], params["event"])
                self.chats[key] = chat


class Chat:
    """A conversation as its events describe it."""

    def __init__(self, client, conversation_id):
        self.client = client
        self.id = conversation_id
        self.events = []
        self.defaults = {}
        """Parameters for every message."""
        self._gap = None

    def apply(self, seq, event):
        kind = event["type"]
        if kind == "snapshot":
            self.conversation = event["conversation"]
            self.older_cursor = event.get("olderCursor")
            self._objects = {
                name: {each["id"]: each for each in event[f"{name}s"]} for name in ("turn", "item", "task")
            }
        elif seq != self._seq + 1:
            self._gap = (self._seq, seq)
        elif kind == "conversation":
            self.conversation = event["conversation"]
        elif kind != "append":
            self._objects[kind][event[kind]["id"]] = event[kind]
        elif item := self._objects["item"].get(event["itemId"]):
            self._objects["item"][item["id"]] = {**item, "text": item["text"] + event["text"]}
        self._seq = seq
        self.events.append(event)

    @property
    def turns(self):
        return list(self._objects["turn"].values())

    @property
    def tasks(self):
        return list(self._objects["task"].values())

    def item(self, item_id):
        return self._objects["item"].get(item_id, {})

    def items(self, kind=None, status=None):
        found = sorted(self._objects["item"].copy().values(), key=lambda item: item["position"])
        return [item for item in found if kind in (None, item["kind"]) and status in (None, item["status"])]

    def reply(self, turn=None):
        """The main agent's text, in one turn or in all."""
        replies = [item for item in self.items("reply") if "parentId" not in item]
        return "\n".join(item["text"] for item in replies if not turn or item["turnId"] == turn["id"])

    def request(self, method, /, **params):
        return self.client.request(method, conversationId=self.id, **params)

    def send(self, text, **params):
        """Returns the message's id. `self.outcome` is what became of it."""
        params.setdefault("messageId", uuid.uuid4().hex)
        self.outcome = self.request("oar/turn/send", text=text, **self.defaults | params)["outcome"]
        return params["messageId"]

    def pick(self, **picks):
        self.request("oar/conversation/update", picks=picks)
        self.until(lambda: picks.items() <= (self.conversation | self.conversation["options"]).items())

    def forget(self):
        """Drops all that is past, so that what follows can be looked at alone."""
        self.events = []
        self._objects = {name: {} for name in self._objects}

    def until(self, condition):
        value = until(lambda: self._gap or condition(), self.describe)
        assert not self._gap, f"seq jumped: {self._gap}"
        return value

    def ended(self, message_id):
        """Waits for the end of the turn that took this message, and returns it."""

        def turn():
            found = self._objects["turn"].get(self.item(message_id).get("turnId"))
            return found if found and found["status"] in ENDED else None

        return self.until(turn)

    def run(self, text, **params):
        """Sends, and expects the turn to complete."""
        turn = self.ended(self.send(text, **params))
        assert turn["status"] == "completed", self.describe()
        return turn

    def card(self):
        return self.until(lambda: self.items("card", "pending"))[0]

    def answer(self, card, *choices, **params):
        if choices:
            params["choices"] = list(choices)
        self.request("oar/card/answer", itemId=card["id"], **params)
        self.until(lambda: self.item(card["id"])["status"] != "pending")

    def describe(self):
        items = [(item["kind"], item["status"], item["text"][:200]) for item in self.items()]
        turns = [(turn["status"], turn.get("failure", {}).get("message")) for turn in self.turns]
        return f"turns {turns}, items {items}, tasks {self.tasks}"
