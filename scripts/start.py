"""`scripts/run`: gets the editor client ready, then hands over to `oar-ls`."""

import os
import shutil
import subprocess
import sys
from typing import NoReturn

from oar_ls.cli.launch import SERVER_COMMAND
from oar_ls.cli.open import preferred_editor
from scripts import fetch, vsix


def neovim_path() -> str:
    """PATH, with a fetched Neovim in front if the user has none that is new enough."""
    path = os.environ["PATH"]
    new_enough = ["nvim", "--clean", "--headless", "-c", "execute has('nvim-0.11') ? 'quit' : 'cquit'"]
    if (
        shutil.which("nvim")
        and subprocess.run(new_enough, stdin=subprocess.DEVNULL, check=False).returncode == 0
    ):
        return path
    # Alone in a folder: the libraries' programs beside it must not shadow the user's own.
    program = fetch.fetch("neovim") / "nvim"
    link = program.parent.with_name("alone") / "nvim"
    if not link.exists():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(program)
    return os.pathsep.join([str(link.parent), path])


def main(arguments: list[str]) -> NoReturn:
    if arguments == ["--demo"]:
        from scripts import demo

        sys.exit(demo.run(neovim_path() if os.isatty(0) and os.isatty(1) else None))
    arguments = arguments or ["open"]
    if arguments[0] in ("open", "install"):
        editors = {argument.removeprefix("--editor=") for argument in arguments} & {"neovim", "vscode"}
        if (editors.pop() if editors else preferred_editor()) == "vscode":
            vsix.build()
        elif arguments[0] == "open":
            os.environ["PATH"] = neovim_path()
    os.execv(SERVER_COMMAND[0], [*SERVER_COMMAND, *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
