"""What children inherit, and that none of them is left behind."""

import os
import subprocess
import sys

import anyio
import psutil
import pytest

from oar_ls.providers.process import environment, real_command, spawn, spawn_in_terminal
from oar_ls.providers.process.launchers import command_line
from tests.support.client import alive, until

ESCAPES = """
sleep 600 & echo $!
(setsid sleep 600 & echo $!)
(env -i sleep 600 & echo $!)
env -i setsid sleep 600 & echo $!
(trap '' TERM; exec sleep 600) & echo $!
echo ready; wait
"""
OWNER = """
import anyio, sys
from oar_ls.providers.process import environment, spawn
async def main():
    async with spawn(["sh", "-c", sys.argv[1]], env=environment(), stdout=sys.stdout):
        await anyio.to_thread.run_sync(sys.stdin.read)
anyio.run(main)
"""
FAILS_OPEN = """
import anyio, sys
from oar_ls.providers.process import environment, spawn
SCRIPT = 'trap ": > asked; exit" TERM; echo $$; read -r line; : > closed'
async def main():
    at_work = lambda: sys.argv[1] == "at work"
    async with spawn(["sh", "-c", SCRIPT], env=environment(), fails_open=at_work) as child:
        print(int(await child.stdout.receive()), flush=True)
        await anyio.to_thread.run_sync(sys.stdin.read)
anyio.run(main)
"""


@pytest.mark.parametrize(
    ("ending", "state", "noticed"),
    [("killed", "at work", []), ("leaves the block", "at work", []), ("leaves the block", "idle", ["asked"])],
)
def test_a_child_that_fails_open_gets_no_warning_while_at_work(tmp_path, ending, state, noticed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, "-c", FAILS_OPEN, state], **pipes) as owner:
        family = [psutil.Process(int(owner.stdout.readline())), *psutil.Process(owner.pid).children()]
        owner.kill() if ending == "killed" else owner.stdin.close()
        until(lambda: not alive(family), lambda: alive(family))
    assert [path.name for path in tmp_path.iterdir()] == noticed


@pytest.mark.parametrize("ending", ["killed", "leaves the block"])
def test_every_descendant_ends_with_its_owner_and_nothing_else_does(ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(["cat"], **pipes) as bystander,
        subprocess.Popen([sys.executable, "-c", OWNER, ESCAPES], **pipes) as owner,
    ):
        family = [psutil.Process(int(line)) for line in iter(owner.stdout.readline, "ready\n")]
        assert len(alive(family)) == 5
        family += psutil.Process(owner.pid).children(recursive=True)
        owner.kill() if ending == "killed" else owner.stdin.close()
        until(lambda: not alive(family), lambda: alive(family))
        assert bystander.poll() is None


def test_closing_one_family_spares_another():
    async def main():
        async with spawn(["cat"], env=environment()) as staying:
            async with spawn(["cat"], env=environment()) as going:
                pass
            assert going.returncode is not None
            await staying.stdin.send(b"still here")
            assert await staying.stdout.receive() == b"still here"

    anyio.run(main)


def test_a_child_gets_the_toolchain_and_the_proxy_but_no_credential(monkeypatch):
    kept = [
        "PATH",
        "LC_ALL",
        "https_proxy",
        "NO_PROXY",
        "SSL_CERT_FILE",
        "SSH_AUTH_SOCK",
        "GOPATH",
        "UV_PYTHON",
    ]
    dropped = [
        "ANTHROPIC_API_KEY",
        "GH_TOKEN",
        "DATABASE_URL",
        "UV_PUBLISH_TOKEN",
        "ACME_API_KEY",
        "NODE_OPTIONS",
    ]
    monkeypatch.setattr(os, "environ", dict.fromkeys([*kept, *dropped, "ACME_HOME", "NAMED_KEY"], "x"))
    assert set(environment("ACME_*", "NAMED_KEY", EXTRA="1")) == {*kept, "ACME_HOME", "NAMED_KEY", "EXTRA"}


def test_a_terminal_controls_its_program():
    async def main():
        script = 'read -r name </dev/tty; echo "hello $name"; exit 3'
        async with spawn_in_terminal(["sh", "-c", script], env=environment()) as terminal:
            await terminal.send(b"world\n")
            output = b""
            while b"hello world" not in output:
                output += await terminal.receive()
            return await terminal.wait()

    assert anyio.run(main) == 3


def test_a_batch_launcher_gives_way_to_its_program_or_is_quoted(tmp_path):
    folder = tmp_path / "Test Año & Co"
    folder.mkdir()
    launcher = folder / "tool.CMD"
    launcher.write_text('@ECHO off\r\n"%dp0%\\node_modules\\tool\\bin\\tool.exe"   %*\r\n')
    assert real_command([launcher, 'a "&" b']) == [str(folder / "node_modules/tool/bin/tool.exe"), 'a "&" b']

    launcher.write_text("@ECHO off\r\nsomething %*\r\n")
    assert command_line([launcher, "a & b"]) == f'"{launcher}" "a & b"'
    with pytest.raises(OSError, match="batch file"):
        command_line([launcher, '" & calc'])
