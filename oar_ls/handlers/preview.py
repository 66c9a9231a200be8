"""Previews."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.chat import ConversationRef
from oar_ls.protocol.editor import ClosePreviewParams, Preview, PreviewParams, PreviewsResult


@handles(methods.PREVIEW_OPEN)
async def open_preview(app: App, params: PreviewParams) -> Preview:
    return await app.previews.open(app.conversations.get(params.conversation_id), params.target, params.label)


@handles(methods.PREVIEW_LIST)
async def list_previews(app: App, params: ConversationRef) -> PreviewsResult:
    return PreviewsResult(previews=list(app.previews.list(params.conversation_id)))


@handles(methods.PREVIEW_CLOSE)
async def close_previews(app: App, params: ClosePreviewParams) -> None:
    await app.previews.close(params.conversation_id, params.preview)
