"""The server's entry point. It imports little: the pipes must be out of reach before anything else loads."""

import gc
import os
from contextlib import suppress
from typing import NoReturn


def main() -> NoReturn:
    # Start-up makes many objects and no garbage. Collection resumes after the handshake.
    gc.disable()
    source, sink, stderr = _take_pipes()

    import logging

    import anyio

    from oar_ls.server.class_cache import cached_classes
    from oar_ls.server.logs import Log
    from oar_ls.store.paths import Paths

    with cached_classes():
        import oar_ls.server.lsp_types  # noqa: F401  (before pygls would import them in full)
        from oar_ls.server.lifecycle import serve

    paths = Paths.find()
    log = Log(paths.logs)
    log.start()
    try:
        code = anyio.run(serve, source, sink, paths, log)
    except Exception:
        logging.getLogger(__name__).exception("The server failed")
        with suppress(OSError):
            os.write(stderr, os.fsencode(f"oar-ls met an unexpected fault. Its log is {log.path}.\n"))
        code = 1
    # Everything is closed. A normal exit would wait for abandoned threads, and then unload every module.
    os._exit(code)


def _take_pipes() -> tuple[int, int, int]:
    """Moves the protocol to descriptors that no library prints to and no child inherits."""
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:  # One of the three was closed.
        os.set_inheritable(null, True)
    taken = os.dup(0), os.dup(1), os.dup(2)
    os.dup2(null, 0)
    os.dup2(2, 1)
    os.close(null)
    return taken
