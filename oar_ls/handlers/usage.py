"""Check Usage."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.usage import UsageParams, UsageResult


@handles(methods.USAGE_READ)
async def read(app: App, params: UsageParams) -> UsageResult:
    return await app.usage.read(refresh=params.refresh)
