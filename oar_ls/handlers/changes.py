"""Reviewing what a turn changed."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.changes import ChangesResult, VersionsParams, VersionsResult
from oar_ls.protocol.chat import TurnRef


@handles(methods.TURN_CHANGES)
async def changes(app: App, params: TurnRef) -> ChangesResult:
    app.conversations.get(params.conversation_id)
    return await app.changes.list(params)


@handles(methods.TURN_VERSIONS)
async def versions(app: App, params: VersionsParams) -> VersionsResult:
    return await app.changes.versions(params)
