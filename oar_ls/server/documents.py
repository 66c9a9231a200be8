"""The editor's open files, kept by pygls."""

import io
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pygls.workspace import TextDocument, Workspace


class Document(TextDocument):
    @property
    def lines(self) -> Sequence[str]:
        """pygls also breaks at form feeds and U+2028, which would put later edits on the wrong line."""
        return io.StringIO(self.source, newline="").readlines()

    @cached_property
    def real_path(self) -> str | None:
        return os.path.realpath(self.path) if self.uri.startswith("file:") and "\0" not in self.path else None


class Documents(Workspace):
    def _create_text_document(
        self,
        doc_uri: str,
        source: str | None = None,
        version: int | None = None,
        language_id: str | None = None,
    ) -> TextDocument:
        return Document(doc_uri, source, version, language_id)

    def text(self, path: Path) -> str | None:
        real_path = os.path.realpath(path)
        for document in list(self.text_documents.values()):
            if isinstance(document, Document) and document.real_path == real_path:
                return document.source
        return None
