"""Loading adapters, each once and off the event loop."""

import pkgutil
from collections import defaultdict

import anyio
import anyio.to_thread

from oar_ls.core.background import Background
from oar_ls.providers.base import Provider, Service
from oar_ls.providers.row import Row
from oar_ls.providers.updates import AgentError


def _build(name: str) -> Provider:
    adapter: Provider = pkgutil.resolve_name(name)()
    return adapter


class Adapters:
    def __init__(self, background: Background) -> None:
        self._background = background
        self._loaded: dict[str, Provider] = {}
        self._loading: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def get(self, row: Row) -> Provider:
        async with self._loading[row.adapter]:
            if row.adapter not in self._loaded:
                try:
                    adapter = await anyio.to_thread.run_sync(_build, row.adapter, abandon_on_cancel=True)
                except ImportError as error:
                    raise AgentError("programMissing", f"{row.name} cannot be loaded: {error}") from error
                self._loaded[row.adapter] = adapter
                if isinstance(adapter, Service):
                    self._background.start(adapter.serve)
        return self._loaded[row.adapter]
