"""Starting a server of this very installation."""

import subprocess
import sys

SERVER_COMMAND = [sys.executable, "-E", "-P", "-m", "oar_ls"]
"""Needs nothing on PATH, and imports nothing from the project's folder or its PYTHONPATH."""


def start_server() -> "subprocess.Popen[bytes]":
    # In a group of its own, so that Ctrl-C reaches only us.
    return subprocess.Popen(
        SERVER_COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
