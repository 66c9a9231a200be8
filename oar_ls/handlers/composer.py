"""Completion and mentions in a draft."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.editor import CompletionResult, ComposerText, MentionsResult


@handles(methods.COMPOSER_COMPLETE)
async def complete(app: App, params: ComposerText) -> CompletionResult:
    conversation = app.conversations.get(params.conversation_id)
    return await app.composer.complete(conversation, params.text, app.conversations.commands(conversation.id))


@handles(methods.COMPOSER_MENTIONS)
async def mentions(app: App, params: ComposerText) -> MentionsResult:
    return await app.composer.mentions(app.conversations.get(params.conversation_id), params.text)
