"""`oar-ls open`: starts the editor that is there, with the chat showing."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import oar_ls
from oar_ls.cli import clients
from oar_ls.cli.install import install_vscode
from oar_ls.cli.launch import SERVER_COMMAND
from oar_ls.protocol.errors import OarError

# After the user's own configuration, since lazy.nvim resets the runtime path.
_LOAD_PLUGIN = "lua vim.opt.runtimepath:prepend(vim.env.OAR_LS_PLUGIN) vim.cmd.runtime('plugin/oar.lua')"


def run(folder: Path, editor: str | None) -> int:
    if (editor or preferred_editor()) == "vscode":
        return _open_vscode(folder)
    return _open_neovim(folder)


def preferred_editor() -> str:
    if not clients.find_vscode():
        return "neovim"
    if os.environ.get("TERM_PROGRAM") == "vscode":
        return "vscode"
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY"]))
    usual = os.environ.get("VISUAL") or os.environ.get("EDITOR", "")
    likes_neovim = "nvim" in usual and shutil.which("nvim")
    return "vscode" if has_screen and not likes_neovim else "neovim"


def _open_vscode(folder: Path) -> int:
    if not (program := clients.find_vscode()):
        raise OarError("notFound", f"None of {', '.join(clients.DESKTOP_VSCODES)} is on PATH.")
    command = [program, "--list-extensions", "--show-versions"]
    installed = subprocess.run(command, capture_output=True, errors="replace", check=False).stdout
    if f"oar-ls.oar@{oar_ls.__version__}" not in installed.split():
        print(f"Installing the extension with {program}...", file=sys.stderr)
        install_vscode([program])
    asked = {"OAR_OPEN": str(folder), "OAR_LAUNCH": uuid.uuid4().hex}
    return subprocess.call([program, str(folder)], env=os.environ | asked)


def _open_neovim(folder: Path) -> int:
    if not (program := shutil.which("nvim")):
        raise OarError(
            "notFound", "No editor was found on PATH. Install Neovim or VS Code, or use `oar-ls ask`."
        )
    if not (os.isatty(0) and os.isatty(1)):
        raise OarError("unsupported", "Neovim needs a terminal. Without one, use `oar-ls ask`.")
    command = [str(Path(program).absolute()), "-c", _LOAD_PLUGIN, "-c", "Oar"]
    os.environ.update(OAR_LS_PLUGIN=str(clients.neovim_plugin()), OAR_LS_COMMAND=json.dumps(SERVER_COMMAND))
    os.chdir(folder)
    if sys.platform != "win32":
        os.execv(command[0], command)
    return subprocess.call(command)
