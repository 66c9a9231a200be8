"""A provider set up to run its vendor's real program against a scripted server on loopback."""

import importlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RIGS = {
    "copilot": "copilot:CopilotRig",
    "copilot-extension": "copilot:CopilotExtensionRig",
    "openai": "copilot:OpenAIRig",
    "openai-responses": "copilot:OpenAIResponsesRig",
    "openai-extension": "copilot:OpenAIExtensionRig",
    "openai-image": "openai_image:OpenAIImageRig",
    "claude": "claude:ClaudeRig",
    "claude-api": "claude:ClaudeApiRig",
    "claude-cloud": "claude_cloud:ClaudeCloudRig",
    "grok": "grok:GrokRig",
    "cursor": "cursor:CursorRig",
    "deepseek": "claude:DeepSeekRig",
    "opencode": "opencode:OpenCodeRig",
}


def rig_class(name):
    module, cls = RIGS[name].split(":")
    return getattr(importlib.import_module(f"tests.vendors.{module}"), cls)


class Handler(BaseHTTPRequestHandler):
    """The base of a scripted server's request handler. `self.server.rig` is its rig."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    @property
    def script(self):
        return self.server.rig.script

    @property
    def route(self):
        return self.path.split("?")[0]

    @property
    def key(self):
        return (
            self.headers.get("x-api-key") or self.headers.get("Authorization", "").partition(" ")[2] or None
        )

    def key_is_bad(self):
        return self.script.refuses(self.key)

    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def send_json(self, body, status=200, headers=None):
        data = json.dumps(body).encode()
        self._start(
            status, {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}
        )
        self.wfile.write(data)

    def start_stream(self, content_type="text/event-stream", headers=None):
        self._start(200, {"Content-Type": content_type, "Transfer-Encoding": "chunked", **(headers or {})})

    def send_chunk(self, data):
        """An empty one ends the stream."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def send_event(self, data, event=None):
        name = f"event: {event}\n" if event else ""
        self.send_chunk(f"{name}data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode())

    def do_CONNECT(self):
        """As the tests' proxy, refuses whatever is bound for another host."""
        self.send_json({}, 403)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *args):
        pass

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


class _Server(ThreadingHTTPServer):
    block_on_close = False
    request_queue_size = 128
    """Agents open more connections at once than the default of 5 holds."""


class Rig:
    provider: str
    handler: type[Handler]
    key = None
    """The made-up key or token that the scripted server should be sent."""
    lacks = ()
    """The types of step that this vendor has no way to play."""
    needs_trust = False

    def __init__(self, script):
        self.script = script
        self._http = _Server(("127.0.0.1", 0), self.handler)
        self._http.rig = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()

    def install(self, home):
        """Before a server starts: adds to `home.env` and `home.settings`, and writes the vendor's own files."""

    def configure(self, client):
        """Through the protocol, as a user would: the switch, the key and the base URL."""

    def plant_hook(self, folder, marker):
        """Gives the folder a hook of this vendor's kind that creates the file `marker` when it loads or runs."""
        raise NotImplementedError

    def forget_sessions(self, home):
        """Deletes the vendor's own record of its sessions."""
        raise NotImplementedError

    def close(self):
        self.script.release()
        self._http.shutdown()
        self._http.server_close()
