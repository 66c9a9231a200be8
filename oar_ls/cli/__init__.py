"""The `oar-ls` command. Each subcommand's module is loaded only when it runs."""

import os
import sys


def main() -> int:
    arguments = sys.argv[1:] or (["--help"] if os.isatty(0) else ["serve"])
    if arguments in (["serve"], ["--stdio"]):
        from oar_ls.server.main import main as serve

        serve()

    from oar_ls.cli.commands import run

    return run(arguments)
