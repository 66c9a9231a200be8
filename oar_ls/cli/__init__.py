"""The `oar-ls` command. Each subcommand's module is loaded only when it runs."""

import sys


def main() -> int:
    if sys.argv[1:] in ([], ["--stdio"], ["serve"]):
        from oar_ls.server.main import main as serve

        serve()

    from oar_ls.cli.commands import run

    return run(sys.argv[1:])
