"""The real server, with a few handlers replaced by ones that do what a handler must be able to get away with."""

import logging
import subprocess
from pathlib import Path

import anyio

import oar_ls.server.features  # noqa: F401  Registers the real handlers first.
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.common import Empty
from oar_ls.protocol.errors import OarError
from oar_ls.server.main import main

began = []


@handles(methods.CONVERSATION_SEARCH)
async def misbehave(app, params):
    verb, _, argument = params.query.partition(" ")
    began.append(params.query)
    match verb:
        case "raise":
            raise RuntimeError(argument)
        case "refuse":
            raise OarError("busy", argument)
        case "nan":
            return {"value": float("nan")}
        case "object":
            return {"value": object()}
        case "surrogate":
            return {"path": "a\udcffb\U0001f600\\ud800"}
        case "print":
            print(argument, flush=True)
            logging.getLogger("oar_ls.test").warning("logged %s", argument)
            subprocess.run(["sh", "-c", "echo from a child; cat"], check=True)
        case "sleep":
            await anyio.sleep(float(argument))
        case "began":
            return began
        case "flood":
            for _ in range(200):
                app.client.notify_json(methods.USAGE_CHANGED, f'{{"padding":"{"x" * 10_000}"}}')
            await anyio.sleep(0.01)
            await anyio.Path(argument).touch()
            await app.client.drained()
        case "selection":
            return await app.client.request(methods.EDITOR_SELECTION, Empty())
        case "document":
            return {"text": app.client.document(Path(argument))}
    return None


main()
