"""A throwaway user: a home, a project folder, a clean environment, and the servers that they start."""

import os
import sys
from pathlib import Path

import tomlkit

from tests.support import tools
from tests.support.client import Client
from tests.vendors.rig import rig_class
from tests.vendors.script import Script


class Home:
    def __init__(self, root):
        self.root = root = Path(root).resolve()
        self.folder = root / "project"
        self.user = root / "home"
        self.oar = root / "oar"
        for folder in (self.folder, self.user, root / "tmp"):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.user),
            "OAR_HOME": str(self.oar),
            "TMPDIR": str(root / "tmp"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(tools.node().parent), os.defpath]),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }
        self.settings = {}
        """Written to the settings file when the first server starts."""
        self.script = Script(self.folder)
        self.rigs = {}
        self.clients = []
        self._unconfigured = []

    def add(self, name):
        """Sets up one of the rigs. Call it before starting a server."""
        rig = self.rigs[name] = rig_class(name)(self.script)
        self.env |= {"HTTPS_PROXY": rig.url, "NO_PROXY": "127.0.0.1,localhost"}
        rig.install(self)
        self._unconfigured.append(rig)
        return rig

    def connect(self, **options):
        """Starts a server. The first one also configures the rigs' providers."""
        path = self.oar / "config" / "settings.toml"
        if self.settings and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(tomlkit.dumps(self.settings))
        client = Client(self, **options)
        self.clients.append(client)
        while self._unconfigured:
            rig = self._unconfigured.pop(0)
            rig.configure(client)
            if rig.needs_trust:
                client.request("oar/folder/trust", folder=str(self.folder), trusted=True)
        return client

    def log(self):
        files = [self.root / "stderr.log", *sorted((self.oar / "logs").glob("*"))]
        return "".join(path.read_text(errors="replace") for path in files if path.exists())

    def close(self):
        for client in self.clients:
            client.close()
        for rig in self.rigs.values():
            rig.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
