"""The command line."""

import argparse
import importlib
import io
import os
import sys
from pathlib import Path

import oar_ls


def run(arguments: list[str]) -> int:
    options = vars(_parser().parse_args(arguments))
    if (command := options.pop("command")) is None:
        _parser().error("name a command")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        code: int = importlib.import_module(f"oar_ls.cli.{command}").run(**options)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except Exception as error:
        from oar_ls.cli.terminal import tell
        from oar_ls.protocol.errors import OarError

        if not isinstance(error, OarError | OSError):
            raise
        tell(f"oar-ls: {error}")
        return 1


def _folder(text: str) -> Path:
    path = Path(text)
    if not path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return path.resolve()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="oar-ls",
        description=oar_ls.__doc__,
        epilog="Started by an editor, with no command or with --stdio, oar-ls is its server.",
    )
    parser.add_argument("--version", action="version", version=f"oar-ls {oar_ls.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    ask = commands.add_parser("ask", help="send one message, and stream the reply")
    ask.add_argument("words", nargs="*", metavar="PROMPT", help="the message; none, or -, reads stdin")
    ask.add_argument("-p", "--provider", help="an id from `oar-ls doctor`; by default the one last used")
    ask.add_argument("--mode", choices=["plan", "ask", "agent", "autopilot"], help="what may run unasked")
    ask.add_argument("-m", "--model", help="one of the provider's models")
    ask.add_argument("--effort", help="one of the model's levels of reasoning")
    ask.add_argument(
        "-a", "--attach", action="append", default=[], type=Path, metavar="FILE", help="repeatable"
    )
    ask.add_argument("-C", "--folder", type=_folder, default=".", help="where the agent works")
    ask.add_argument(
        "-c",
        "--continue",
        dest="resume",
        action="store_true",
        help="go on with the folder's last conversation",
    )
    ask.add_argument("--trust", action="store_true", help="load the folder's own agent settings, this once")
    ask.add_argument("--json", dest="as_json", action="store_true", help="print events, one to a line")

    opener = commands.add_parser("open", help="start an editor with the chat showing")
    opener.add_argument("folder", nargs="?", type=_folder, default=".")
    opener.add_argument("--editor", choices=["neovim", "vscode"])

    install = commands.add_parser("install", help="install the Neovim plugin or the VS Code extension")
    install.add_argument("editor", choices=["neovim", "vscode"])
    install.add_argument("--program", help="the VS Code to use: code, codium, cursor, code-server or a path")
    install.add_argument("--extensions-dir", metavar="DIR", help="passed on to VS Code")
    install.add_argument("--user-data-dir", metavar="DIR", help="passed on to VS Code")

    commands.add_parser("status", help="list the conversations that are at work")
    commands.add_parser("stop", help="stop them all")
    commands.add_parser("doctor", help="check each provider, and say what it lacks")
    commands.add_parser("usage", help="show spend and quotas")
    return parser
