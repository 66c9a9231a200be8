"""`oar/turn/*`."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles, to_owner
from oar_ls.protocol import chat, methods

to_owner(methods.TURN_RETRY, methods.TURN_UNDO, methods.TURN_REDO)


@handles(methods.TURN_SEND)
async def send(app: App, params: chat.SendParams) -> chat.SendResult:
    return await app.conversations.sending.send(params)


@handles(methods.TURN_STOP)
async def stop(app: App, params: chat.ConversationRef) -> None:
    await app.conversations.sending.stop(params)
