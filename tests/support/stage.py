"""One user and one running server, shared by many tests to spare them the start-up."""

import itertools
import sqlite3
from contextlib import closing, contextmanager, suppress

import psutil

from tests.support.client import ENDED
from tests.support.home import Home


class Stage:
    INHERITED_SECRET = "made-up-secret-that-the-editor-was-started-with"

    def __init__(self, root, *rigs):
        self.home = Home(root)
        self.home.env["SOME_SERVICE_TOKEN"] = self.INHERITED_SECRET
        self.rig, *_ = [self.home.add(name) for name in rigs]
        self.script = self.home.script
        self.folder = self.home.folder
        self._numbers = itertools.count(1)
        self._client = None
        self._chat = None

    @property
    def client(self):
        if self._client is None or self._client.process.poll() is not None:
            self._client, self._chat = self.home.connect(), None
        return self._client

    def cue(self, *steps):
        """Registers the steps under a new cue, and returns it."""
        return self.script.on(f"cue-{next(self._numbers):04}", *steps)

    def file(self, content=None, suffix=".txt"):
        """A new path in the project."""
        path = self.folder / f"file-{next(self._numbers):04}{suffix}"
        if content is not None:
            path.write_text(content)
        return path

    def new_chat(self, **params):
        chat = self.client.create(params.pop("provider", self.rig.provider), **params)
        if chat.conversation["capabilities"]["modes"] == "instruction":
            chat.defaults["confirmed"] = True
        return chat

    def chat(self, mode="agent"):
        """The last test's conversation, with its agent already running, if that test left it at rest."""
        chat = self.client and self._chat
        if chat is None or not _at_rest(chat):
            if chat:
                chat.request("oar/conversation/delete")
            chat = self._chat = self.new_chat()
        if chat.conversation["mode"] != mode:
            chat.pick(mode=mode)
        chat.forget()
        return chat

    def processes(self, *command):
        """Those that run this command in the project folder, orphans too."""
        found = psutil.process_iter(["cmdline", "cwd"])
        return [each for each in found if each.info == {"cmdline": list(command), "cwd": str(self.folder)}]

    def kill_agents(self):
        kill_agents(self.client)

    @contextmanager
    def rules_unreadable(self):
        """Makes the policy throw, as it cannot look up the approval rules."""
        with closing(sqlite3.connect(self.home.oar / "data" / "history.db", isolation_level=None)) as db:
            db.execute("ALTER TABLE rules RENAME TO rules_away")
            try:
                yield
            finally:
                db.execute("ALTER TABLE rules_away RENAME TO rules")

    def close(self):
        self.home.close()


def _at_rest(chat):
    return (
        all(turn["status"] in ENDED for turn in chat.turns)
        and all(task["status"] != "running" for task in chat.tasks)
        and not chat.items(status="queued")
        and not chat.items(status="pending")
    )


def kill_agents(client):
    for process in client.descendants():
        with suppress(psutil.NoSuchProcess):
            if not any("watchdog" in word for word in process.cmdline()):
                process.kill()
