"""Puts both editor clients into the wheel. An editable install uses them where they lie."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ClientsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from scripts import vsix

        build_data["force_include"] |= {
            str(vsix.build()): "oar_ls/clients/oar.vsix",
            str(Path(self.root, "editors", "neovim")): "oar_ls/clients/neovim",
        }
