"""`oar/folder/*`."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import folder, methods


@handles(methods.FOLDER_STATUS)
async def status(app: App, params: folder.FolderRef) -> folder.TrustStatus:
    return app.trust.status(params.folder)


@handles(methods.FOLDER_TRUST)
async def trust(app: App, params: folder.TrustParams) -> None:
    app.trust.set(params.folder, params.trusted, window_only=params.window_only)
