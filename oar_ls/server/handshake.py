"""`initialize`, read and answered by hand: lsprotocol's types for it take long to prepare."""

from pathlib import Path
from typing import Any

from attrs import frozen
from pygls.uris import to_fs_path

import oar_ls
from oar_ls.protocol import VERSION
from oar_ls.protocol.editor import InitializationOptions
from oar_ls.store.paths import Paths


def result(paths: Paths) -> dict[str, Any]:
    return {
        "serverInfo": {"name": "oar-ls", "version": oar_ls.__version__},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": True, "change": 2, "save": {"includeText": False}},
            "codeActionProvider": True,
            "experimental": {"oar": {"protocol": VERSION, "drafts": str(paths.drafts)}},
        },
    }


@frozen(kw_only=True)
class WorkspaceFolder:
    uri: str


@frozen(kw_only=True)
class InitializeParams:
    """The fields that we use."""

    root_uri: str | None = None
    workspace_folders: list[WorkspaceFolder] | None = None
    initialization_options: InitializationOptions | None = None

    def folder(self) -> Path:
        uri = self.workspace_folders[0].uri if self.workspace_folders else self.root_uri
        return Path((uri and to_fs_path(uri)) or Path.cwd())
