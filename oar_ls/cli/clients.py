"""The two editor clients that ship with the server."""

import shutil
from pathlib import Path

import oar_ls
from oar_ls.protocol.errors import OarError

_PACKAGE = Path(oar_ls.__file__).parent
_IN_WHEEL = _PACKAGE / "clients"
_IN_CHECKOUT = _PACKAGE.parent / "editors"

DESKTOP_VSCODES = ["code", "code-insiders", "codium", "cursor"]
_MAC_VSCODE = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code"


def neovim_plugin() -> Path:
    return (_IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT) / "neovim"


def vsix() -> Path:
    path = _IN_WHEEL / "oar.vsix" if _IN_WHEEL.is_dir() else _IN_CHECKOUT / "vscode" / "dist" / "oar.vsix"
    if not path.exists():
        raise OarError("notFound", "The extension is not built yet. `scripts/run install vscode` builds it.")
    return path


def find_vscode(*others: str) -> str | None:
    return next(filter(None, map(shutil.which, [*DESKTOP_VSCODES, _MAC_VSCODE, *others])), None)
