"""A server on bare pipes, for bytes that no well-made client would send."""

import json
import subprocess
import sys

from tests.support.client import PATIENCE


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(number, method, params=None):
    return {
        "jsonrpc": "2.0",
        "id": number,
        "method": method,
        **({} if params is None else {"params": params}),
    }


def notification(method, params=None):
    return {"jsonrpc": "2.0", "method": method, "params": params}


class RawServer:
    def __init__(self, home, command=(sys.executable, "-m", "oar_ls"), **options):
        self.home = home
        self.notifications = []
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=home.env, cwd=home.folder, **options
        )

    def initialize(self, **options):
        params = {"rootUri": self.home.folder.as_uri(), "capabilities": {}, "initializationOptions": options}
        return self.call("initialize", params)

    def write(self, *parts):
        self.process.stdin.write(
            b"".join(part if isinstance(part, bytes) else framed(part) for part in parts)
        )
        self.process.stdin.flush()

    def message(self):
        """Takes nothing but well-made frames."""
        header = self.process.stdout.readline()
        assert header.startswith(b"Content-Length: "), header
        assert self.process.stdout.readline() == b"\r\n"
        return json.loads(self.process.stdout.read(int(header[16:])).decode(), parse_constant=_not_json)

    def response(self):
        while "method" in (message := self.message()):
            self.notifications.append(message)
        return message

    def call(self, method, params=None):
        self.write(request("call", method, params))
        response = self.response()
        assert response["id"] == "call", response
        return response

    def refusals(self, *parts):
        """The id and code of each error that these parts get, before a request that must still work."""
        self.write(*parts, request("after", "oar/conversation/list"))
        found = []
        while (response := self.response())["id"] != "after":
            found.append((response["id"], response["error"]["code"]))
        assert "result" in response
        return found

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()


def _not_json(constant):
    raise AssertionError(constant)
