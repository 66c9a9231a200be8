"""`oar/card/*` and `oar/item/*`."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles, to_owner
from oar_ls.protocol import chat, methods

to_owner(methods.CARD_ANSWER)


@handles(methods.ITEM_OUTPUT)
async def output(app: App, params: chat.ItemOutputParams) -> chat.OutputPage:
    return app.conversations.output(params)


@handles(methods.ITEM_SAVE_IMAGE)
async def save_image(app: App, params: chat.SaveImageParams) -> chat.FileRef:
    return chat.FileRef(path=str(app.conversations.save_image(params)))
