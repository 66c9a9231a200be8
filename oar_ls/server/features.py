"""Registers the handlers with pygls."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

import oar_ls.handlers
from oar_ls.core.app import App
from oar_ls.handlers import editor
from oar_ls.handlers.routing import HANDLERS, Handler
from oar_ls.protocol import convert
from oar_ls.server import lsp_types

for _module in pkgutil.iter_modules(oar_ls.handlers.__path__, "oar_ls.handlers."):
    importlib.import_module(_module.name)


def register(server: LanguageServer, app: App) -> None:
    for name, handler in HANDLERS.items():
        server.feature(name)(_bound(handler, app))

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
    def code_action(params: types.CodeActionParams) -> object:
        return lsp_types.converter().unstructure(editor.code_action(app, params))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        editor.did_save(app, params)


def _bound(handler: Handler[Any, Any], app: App) -> Callable[[LanguageServer, Any], Awaitable[object]]:
    async def feature(_: LanguageServer, params: object) -> object:
        result = await handler(app, params)
        return {} if result is None else convert.unstructure(result)

    return feature
