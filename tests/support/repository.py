"""Making files and git repositories for a test."""

import os
import stat
import subprocess
from pathlib import Path


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def git(folder, *arguments):
    settings = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "protocol.file.allow=always"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", *settings, *arguments]
    return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True).stdout


def commit(folder, files):
    """Starts a repository if there is none, and commits these files, ignored or not."""
    write(folder, files)
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    git(folder, "add", "--force", "--", *files)
    git(folder, "commit", "--quiet", "--message", "Add files")


def contents(folder):
    """Every file and link under a folder, with its bytes and mode."""
    found = {}
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in folders + names):
            name = path.relative_to(folder).as_posix()
            if path.is_symlink():
                found[name] = os.readlink(path)  # noqa: PTH115
            elif path.is_file():
                found[name] = (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
    return found
