"""Fetches the programs for tests and benchmarks into `.tools/`: `python -m scripts.fetch [GROUP...]`."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / ".tools"

CONDA = {
    "neovim": ["nvim==0.12.2"],
    "node": ["nodejs=22"],
    "code-server": ["code-server==4.114.0"],
    "lua": ["stylua==2.5.2", "selene==0.29.0", "lua-language-server==3.17.1"],
    "shell": ["shellcheck==0.11.0"],
}
NPM = {
    "vendors": {"@github/copilot": "1.0.102", "@xai-official/grok": "1.0.41", "opencode-ai": "1.19.5"},
    "peers": {"@agentclientprotocol/claude-agent-acp": "0.117.1", "@openai/codex": "0.177.4"},
}
FOR_TESTS = ["node", "neovim", "vendors", "code-server"]


def fetch(group: str) -> Path:
    """Returns the folder that holds the group's programs. Does nothing when they are there already."""
    prefix = TOOLS / group
    stamp = prefix / "fetched.json"
    # conda writes the prefix into what it installs, so a moved checkout starts again.
    wanted = json.dumps([str(prefix), CONDA.get(group) or NPM[group]])
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Fetching {group}...", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        prefix.mkdir(parents=True)
        if group in CONDA:
            asyncio.run(_from_conda(CONDA[group], prefix))
        else:
            _from_npm(NPM[group], prefix)
        stamp.write_text(wanted)
    return programs(group)


def programs(group: str) -> Path:
    return TOOLS / group / ("bin" if group in CONDA else "node_modules/.bin")


async def _from_conda(specs: list[str], prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, prefix, execute_link_scripts=False, show_progress=False)


def _from_npm(packages: dict[str, str], prefix: Path) -> None:
    (prefix / "package.json").write_text(json.dumps({"private": True, "dependencies": packages}))
    path = os.pathsep.join([str(fetch("node")), os.environ["PATH"]])
    npm = partial(subprocess.run, cwd=prefix, check=True, stdout=sys.stderr)
    npm(["npm", "install", "--ignore-scripts", "--loglevel=error"], env={**os.environ, "PATH": path})
    # The install scripts unpack the real programs. Some also write to the home folder, so they get their own.
    (prefix / "home").mkdir()
    npm(["npm", "rebuild", "--no-update-notifier"], env={"PATH": path, "HOME": str(prefix / "home")})


if __name__ == "__main__":
    for name in sys.argv[1:] or FOR_TESTS:
        fetch(name)
