"""`oar-ls install`. Each client is given a `server.json`, so it finds this installation whatever its PATH."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from oar_ls.cli import clients
from oar_ls.cli.launch import SERVER_COMMAND
from oar_ls.protocol.errors import OarError


def run(editor: str, program: str | None, extensions_dir: str | None, user_data_dir: str | None) -> int:
    if editor == "neovim":
        folder = install_neovim()
        print(f"Installed the plugin in {folder}. Start Neovim and run :Oar.")
        print("lazy.nvim does not load that folder by itself. With it, add this spec:")
        print(f'  {{ dir = {json.dumps(str(folder), ensure_ascii=False)}, name = "oar", lazy = false }}')
        return 0
    if not (found := shutil.which(program) if program else clients.find_vscode("code-server")):
        names = program or ", ".join([*clients.DESKTOP_VSCODES, "code-server"])
        raise OarError(
            "notFound", f"VS Code was not found on PATH (looked for {names}). Name it with --program."
        )
    folders = {"--extensions-dir": extensions_dir, "--user-data-dir": user_data_dir}
    install_vscode([found, *(part for pair in folders.items() if pair[1] for part in map(str, pair))])
    print(f"Installed the extension with {found}. Reload any open window, and look for Oar in the side bar.")
    return 0


def install_neovim() -> Path:
    target = _neovim_data() / "site" / "pack" / "oar" / "start" / "oar"
    if os.path.lexists(target) and (target.is_symlink() or not (target / "server.json").exists()):
        raise OarError("invalid", f"{target} was not put there by oar-ls. Move it away, and try again.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parents[1]) as scratch:
        staged = Path(scratch, "new")
        shutil.copytree(
            clients.neovim_plugin(), staged, ignore=shutil.ignore_patterns(".*", "*.toml", "*.yml")
        )
        (staged / "server.json").write_text(json.dumps(SERVER_COMMAND))
        if target.exists():
            target.rename(Path(scratch, "old"))
        staged.rename(target)
    return target


def install_vscode(command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        package = shutil.copyfile(clients.vsix(), Path(scratch, "oar.vsix"))
        with zipfile.ZipFile(package, "a") as archive:
            archive.writestr("extension/server.json", json.dumps({"command": SERVER_COMMAND}))
        done = subprocess.run(
            [*command, "--install-extension", package, "--force"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
    if done.returncode:
        raise OarError(
            "unreachable", f"{command[0]} could not install it:\n{(done.stdout + done.stderr).strip()}"
        )


def _neovim_data() -> Path:
    """Neovim's `stdpath("data")`, which follows XDG on macOS too."""
    name = os.environ.get("NVIM_APPNAME") or "nvim"
    if sys.platform == "win32":
        return Path(os.environ.get("XDG_DATA_HOME") or os.environ["LOCALAPPDATA"], f"{name}-data")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", name)
