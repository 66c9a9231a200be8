"""Reading what a child prints."""

import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream

from oar_ls.providers.process.children import spawn
from oar_ls.providers.process.launchers import Argv

_TAIL_BYTES = 2000


async def output_of(argv: Argv, env: Mapping[str, str], cwd: Path | None = None, seconds: float = 30) -> str:
    """What a quick command prints. Empty when it cannot run, and cut short when it is not quick."""
    printed, quiet = bytearray(), subprocess.DEVNULL
    with anyio.move_on_after(seconds), suppress(OSError):
        async with spawn(argv, env=env, cwd=cwd or Path.home(), stdin=quiet, stderr=quiet) as process:
            assert process.stdout
            async for chunk in process.stdout:
                printed += chunk
    return printed.decode(errors="replace")


class Tail:
    """The end of a child's stderr, which may say why it died."""

    def __init__(self) -> None:
        self._kept = b""

    @property
    def text(self) -> str:
        return self._kept.decode(errors="replace").strip()

    async def follow(self, stream: ByteReceiveStream | None) -> None:
        assert stream
        with suppress(anyio.ClosedResourceError):
            async for chunk in stream:
                self._kept = (self._kept + chunk)[-_TAIL_BYTES:]
