"""Which program runs, and in what environment."""

import json
import os
import platform
import re
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from oar_ls.providers.base import Config
from oar_ls.providers.copilot.rows import CLI
from oar_ls.providers.process import environment, output_of, without_proxy

_RUNTIME = "copilot-runtime.exe" if sys.platform == "win32" else "copilot-runtime"


def stamp(program: Path) -> str:
    """Changes when the program is replaced."""
    status = program.stat()
    return f"{program.resolve()}:{status.st_ino}:{status.st_size}:{status.st_ctime_ns}"


def copilot_home() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def cli_environment(config: Config, **variables: str) -> dict[str, str]:
    """Only a variable may put a proxy before a key's endpoint, and not the `proxyUrl` in the CLI's settings."""
    env = environment(*CLI.variables, **variables)
    url = urlsplit(config.base_url or "")
    proxies = (f"{url.scheme}_proxy", "all_proxy")
    if not url.hostname or any(env.get(name) or env.get(name.upper()) for name in proxies):
        return env
    return without_proxy(env, url.hostname)


async def lightest(cli: Path, config: Config) -> Path:
    """The headless runtime that this very version of the CLI has unpacked, or else the CLI.

    It starts in a twentieth of the time, and takes half the memory.
    """
    version = _npm_version(cli) or await _asked_version(cli, config.data / "version.json")
    arch = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
    for cache in _caches() if version else ():
        for folder in cache.glob(f"pkg/{sys.platform}*-{arch}/{version}"):
            runtime = folder / "prebuilds" / folder.parent.name / _RUNTIME
            if (folder / ".extraction-complete").exists() and os.access(runtime, os.X_OK):
                return runtime
    return cli


def _caches() -> list[Path]:
    if chosen := os.environ.get("COPILOT_CACHE_HOME"):
        return [Path(chosen)]
    import platformdirs

    return [platformdirs.user_cache_path("copilot", appauthor=False, opinion=False), copilot_home()]


def _npm_version(cli: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError):
        package = json.loads(cli.resolve().with_name("package.json").read_bytes())
        if package["name"].startswith("@github/copilot"):
            return str(package["version"])
    return None


async def _asked_version(cli: Path, note: Path) -> str | None:
    """Asking takes as long as starting the CLI, so the answer is kept."""
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads(note.read_bytes())[stamp(cli)]) or None
    output = await output_of([cli, "--no-auto-update", "--version"], environment(*CLI.variables))
    found = re.search(r"\d+\.\d+\.\d+(-\d+)?", output)
    version = found[0] if found else ""
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps({stamp(cli): version}))
    return version or None
