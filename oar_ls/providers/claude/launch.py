"""Choosing a Claude Code, and starting it."""

import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path

from oar_ls.providers import programs
from oar_ls.providers.base import Config, SessionSpec
from oar_ls.providers.claude import options
from oar_ls.providers.claude.rows import PROGRAM, bundled_program
from oar_ls.providers.claude.wire import Wire
from oar_ls.providers.lifetime import session_tasks
from oar_ls.providers.process import spawn
from oar_ls.providers.updates import AgentError

OLDEST = (2, 1, 358)
"""The version that comes with the pinned SDK. The policy relies on its hooks failing closed."""

_supported: dict[tuple[str, int], bool] = {}


async def choose_program(config: Config) -> str:
    """The one named in settings, else the installed one if it is new enough, else the SDK's."""
    if named := config.text("program"):
        return str(config.program or named)
    bundled = bundled_program()
    if config.program and str(config.program) != bundled and await _is_supported(config.program):
        return str(config.program)
    if not bundled:
        version = ".".join(map(str, OLDEST))
        raise AgentError("programMissing", f"Claude Code {version} or later is not installed.")
    return bundled


async def _is_supported(program: Path) -> bool:
    with suppress(OSError):
        key = (os.path.realpath(program), program.stat().st_mtime_ns)
        if key not in _supported and (version := await programs.version(PROGRAM, program)):
            _supported[key] = tuple(map(int, re.findall(r"\d+", version))) >= OLDEST
        return _supported.get(key, False)
    return False


@asynccontextmanager
async def launch(spec: SessionSpec, *extra: str, online: bool = False) -> AsyncIterator[Wire]:
    """Runs Claude Code, with `extra` arguments. Its end raises `AgentError`."""
    program = await choose_program(spec.config)
    env = options.variables(spec.config, online=online)
    async with AsyncExitStack() as stack:
        try:
            # In a file, as a proxy's address may hold a password and anyone can read a command line.
            settings = _private_file(spec.config.data, ".json", json.dumps(options.overrides(env)))
            env["CLAUDE_ENV_FILE"] = _private_file(spec.config.data, ".sh", options.shell_preamble(env))
            with ExitStack() as starting:
                descriptors = _hand_over_key(spec.config, env, starting)
                argv = [program, *options.arguments(spec), *extra, "--settings", settings]
                process = await stack.enter_async_context(
                    spawn(argv, env=env, cwd=spec.folder, pass_fds=descriptors)
                )
        except OSError as error:
            raise _start_failure(spec, program, error) from error
        async with session_tasks() as tasks:
            yield Wire(process, tasks)


def _private_file(folder: Path, suffix: str, text: str) -> str:
    """Named after its content, so that sessions share it and a killed server leaves nothing to pile up."""
    content = text.encode()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
    if not path.exists() or path.read_bytes() != content:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(content)
        Path(draft.name).replace(path)
    return str(path)


def _hand_over_key(config: Config, env: dict[str, str], stack: ExitStack) -> list[int]:
    """By a pipe where that can be done, so that the key is in no process's environment."""
    if options.on_subscription(config):
        return []
    if not config.api_key:
        raise AgentError("notConfigured", "There is no API key.")
    if sys.platform == "win32":
        env["ANTHROPIC_API_KEY"] = config.api_key
        return []
    reading, writing = os.pipe()
    stack.callback(os.close, reading)
    with os.fdopen(writing, "w") as pipe:
        pipe.write(config.api_key)
    env["CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR"] = str(reading)
    return [reading]


def _start_failure(spec: SessionSpec, program: str, error: OSError) -> AgentError:
    if not spec.folder.is_dir():
        return AgentError("folderMissing", f"The folder {spec.folder} is missing.")
    missing = error.filename == program
    return AgentError("programMissing" if missing else "other", f"Claude Code could not start: {error}")
