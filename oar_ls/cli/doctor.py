"""`oar-ls doctor`: what is installed, where things are kept, and the fix for each fault. It prints no key."""

import platform
import re
import shlex
import sys
from collections.abc import Iterator
from importlib import metadata

import anyio

from oar_ls import __version__
from oar_ls.core.accounts import Accounts
from oar_ls.core.accounts.setup import Setup
from oar_ls.core.usage.standalone import open_accounts
from oar_ls.protocol.common import Action
from oar_ls.protocol.errors import OarError
from oar_ls.store.paths import Paths


def run() -> int:
    """Fails when the settings are broken, no provider is ready, or one that the user switched on is not."""
    paths = Paths.find()
    print(f"oar-ls {__version__} on Python {platform.python_version()}, {platform.platform()}")
    print(f"\nPaths\n  Python: {sys.executable}\n  History: {paths.database}\n  Logs: {paths.logs}")
    try:
        healthy = anyio.run(_examine, paths)
    except OarError as error:
        print(f"\nFault: {error.message}")
        healthy = False
    print("\nPackages", *_packages(), sep="\n")
    return 0 if healthy else 1


async def _examine(paths: Paths) -> bool:
    async with open_accounts(paths) as (accounts, _):
        setups = accounts.setups
        print(f"  Settings: {setups.file.path}\n  Keys are listed in: {setups.secrets.path}", flush=True)
        if setups.problem:
            print(f"\nFault: {setups.problem}\nNo provider can be checked until that is mended.")
            return False
        with_cli = [setup for setup in setups.all() if setup.row.program and setup.row.shows_program]
        checks = [accounts.checks.start(setup.row.id, again=True) for setup in setups.all()]
        async with anyio.create_task_group() as group:
            for setup in with_cli:
                group.start_soon(accounts.clis.ask, setup)
            for check in filter(None, checks):
                await check.wait()
        lines = ["\nCLIs", *(_cli(accounts, setup) for setup in with_cli), "\nProviders"]
        lines += [line for setup in setups.all() for line in _provider(accounts, setup)]
        print(setups.redact("\n".join(lines)))
        ready = {setup.row.id for setup in setups.all() if accounts.info(setup.row.id).ready}
        chosen = {
            setup.row.id
            for setup in setups.all()
            if setup.enabled and not setup.row.always_on and not setup.row.page
        }
    return bool(ready) and chosen <= ready


def _cli(accounts: Accounts, setup: Setup) -> str:
    assert setup.row.program
    name = setup.row.program.name
    if not setup.program:
        fallback = "" if setup.program_missing() else " (the SDK's own copy is used)"
        return f"  {name}: not installed{fallback}"
    facts = accounts.clis.facts(setup)
    return f"  {name}: {(facts and facts.version) or 'of unknown version'}, at {setup.program}"


def _provider(accounts: Accounts, setup: Setup) -> Iterator[str]:
    info = accounts.info(setup.row.id, brief=False)
    yield f"  {'ready' if info.ready else 'FAULT' if info.enabled else 'off':5}  {info.name} [{info.id}]: {info.status}"
    if info.enabled and info.actions:
        yield f"         Fix: {_fix(accounts, info.actions[0])}"


def _fix(accounts: Accounts, action: Action) -> str:
    if action.url:
        return f"{action.label} at {action.url}"
    params = action.request.params if action.request else {}
    row = accounts.row(params.get("provider") or action.settings or "")
    page = f"Settings > Providers > {row.name}"
    if row.program and "kind" in params:
        command = shlex.join(row.program.commands[params["kind"]].argv)
        return f"{action.label}, under {page}, or run: {command}"
    return f"open {page}"


def _packages() -> Iterator[str]:
    for requirement in metadata.requires("oar-ls") or ():
        name = re.split(r"[^\w.-]", requirement)[0]
        try:
            yield f"  {name} {metadata.version(name)}"
        except metadata.PackageNotFoundError:
            yield f"  {name} is not installed"
