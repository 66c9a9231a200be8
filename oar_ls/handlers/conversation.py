"""`oar/conversation/*`, and the composer's pickers and draft."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import chat, history, methods


@handles(methods.CONVERSATION_CREATE)
async def create(app: App, params: history.CreateParams) -> history.ConversationResult:
    return history.ConversationResult(conversation=app.conversations.start(params))


@handles(methods.CONVERSATION_OPEN)
async def open_(app: App, params: chat.ConversationRef) -> history.OpenResult:
    return app.conversations.open(params.conversation_id)


@handles(methods.CONVERSATION_CLOSE)
async def close(app: App, params: chat.ConversationRef) -> None:
    app.conversations.feeds.close(params.conversation_id)


@handles(methods.CONVERSATION_LIST)
async def list_(app: App, params: history.ListParams) -> history.ListResult:
    return app.conversations.list_page(params)


@handles(methods.CONVERSATION_HISTORY)
async def older(app: App, params: history.HistoryParams) -> history.HistoryResult:
    return app.conversations.older(params)


@handles(methods.CONVERSATION_SEARCH)
async def search(app: App, params: history.SearchParams) -> history.SearchResult:
    return history.SearchResult(hits=app.conversations.search(params.query))


@handles(methods.CONVERSATION_UPDATE)
async def update(app: App, params: chat.UpdateParams) -> None:
    await app.conversations.update(params)


@handles(methods.CONVERSATION_DELETE)
async def delete(app: App, params: chat.ConversationRef) -> None:
    await app.conversations.delete(params)


@handles(methods.CONVERSATION_EXPORT)
async def export(app: App, params: history.ExportParams) -> history.ExportResult:
    return await app.conversations.export(params)


@handles(methods.CONVERSATION_FORK)
async def fork(app: App, params: history.ForkParams) -> history.ConversationResult:
    return history.ConversationResult(conversation=await app.conversations.fork(params))


@handles(methods.CONVERSATION_COMPACT)
async def compact(app: App, params: chat.CompactParams) -> None:
    await app.conversations.compact(params)


@handles(methods.COMPOSER_DESCRIBE)
async def describe(app: App, params: chat.ConversationRef) -> chat.ComposerResult:
    return await app.conversations.describe(params.conversation_id)


@handles(methods.COMPOSER_SAVE_DRAFT)
async def save_draft(app: App, params: chat.DraftParams) -> None:
    app.conversations.save_draft(params)
