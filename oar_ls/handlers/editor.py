"""What the editor tells us of its files, and the code actions that it asks for."""

from pathlib import Path
from typing import Literal

from lsprotocol import types
from pygls.uris import to_fs_path

from oar_ls.core.app import App
from oar_ls.core.context.actions import code_actions
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.convert import unstructure
from oar_ls.protocol.editor import Diagnostic, UnsavedParams

_SEVERITIES: dict[int | None, Literal["error", "warning", "information", "hint"]] = {
    types.DiagnosticSeverity.Error: "error",
    types.DiagnosticSeverity.Warning: "warning",
    types.DiagnosticSeverity.Information: "information",
    types.DiagnosticSeverity.Hint: "hint",
}


@handles(methods.EDITOR_UNSAVED)
async def unsaved(app: App, params: UnsavedParams) -> None:
    app.editors.set_unsaved(params.paths)


def did_save(app: App, params: types.DidSaveTextDocumentParams) -> None:
    if path := to_fs_path(params.text_document.uri):
        app.changes.saved(Path(path))


def code_action(app: App, params: types.CodeActionParams) -> list[types.CodeAction]:
    path = to_fs_path(params.text_document.uri)
    if not path or (text := app.client.document(Path(path))) is None:
        return []
    start, end = params.range.start, params.range.end
    selected = (start.line + 1, end.line + (end.character > 0)) if start != end else None
    diagnostics = [
        Diagnostic(
            path=path,
            line=each.range.start.line + 1,
            severity=_SEVERITIES.get(each.severity, "error"),
            message=each.message if isinstance(each.message, str) else each.message.value,
            source=each.source,
        )
        for each in params.context.diagnostics
    ]
    actions = [
        types.CodeAction(
            title=action.title,
            kind=types.CodeActionKind.QuickFix if action.is_fix else types.CodeActionKind.Refactor,
            command=types.Command(action.title, "oar.chat", arguments=[unstructure(action.intent)]),
        )
        for action in code_actions(Path(path), text, selected, diagnostics)
    ]
    return [action for action in actions if not params.context.only or action.kind in params.context.only]
