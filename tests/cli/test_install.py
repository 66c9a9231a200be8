import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import oar_ls as package
from tests.accounts.scenes import write_program
from tests.cli.shell import Terminal, oar_ls
from tests.support import tools
from tests.support.client import PATIENCE
from tests.vendors.script import Say

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The command of a wheel that is installed in an empty environment, outside the checkout."""
    root = tmp_path_factory.mktemp("wheel")
    uv, environment = Path(sys.executable).with_name("uv"), root / "Año & Co"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", root], cwd=ROOT, check=True
    )
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    install = [
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        environment,
        "--constraint",
        ROOT / "requirements.txt",
    ]
    subprocess.run([*install, *root.glob("*.whl")], cwd=root, check=True)
    return [environment / "bin" / "oar-ls"]


@pytest.fixture
def bare(home):
    home.env["PATH"] = os.defpath
    return home


def test_the_wheel_runs_a_turn(installed, bare):
    assert oar_ls(bare, "--version", command=installed).stdout == f"oar-ls {package.__version__}\n"
    (bare.folder / "json.py").write_text("raise SystemExit('a module of the project was imported')")
    bare.add("claude-api")
    bare.connect(command=installed)
    done = oar_ls(bare, "ask", bare.script.on("anyone there?", Say("Here.")), command=installed)
    assert (done.returncode, done.stdout) == (0, "Here.\n"), done.stderr


def test_the_installed_plugin_finds_its_server(installed, bare):
    folder = bare.user / ".local/share/nvim/site/pack/oar/start/oar"
    folder.mkdir(parents=True)
    (folder / "mine.lua").touch()
    refused = oar_ls(bare, "install", "neovim", command=installed)
    assert (refused.returncode, "not put there by oar-ls" in refused.stderr) == (1, True)
    (folder / "mine.lua").rename(folder / "server.json")
    assert f'dir = "{folder}"' in oar_ls(bare, "install", "neovim", command=installed).stdout

    report = """lua vim.wait(60000, function() return #vim.lsp.get_clients() > 0 end)
        io.write(vim.lsp.get_clients()[1].config.cmd[1])"""
    done = oar_ls(bare, "--headless", "-c", "Oar", "-c", report, "-c", "qa!", command=[tools.nvim()])
    assert done.stdout == str(installed[0].with_name("python")), done.stderr


def test_the_installed_extension_knows_its_server(installed, bare):
    missing = oar_ls(bare, "install", "vscode", "--program", "no-such-code", command=installed)
    assert (missing.returncode, "no-such-code" in missing.stderr) == (1, True)

    bare.env["PATH"] = os.pathsep.join([str(tools.code_server().parent), os.defpath])
    extensions = bare.root / "extensions"
    done = oar_ls(
        bare,
        "install",
        "vscode",
        "--program",
        "code-server",
        "--extensions-dir",
        extensions,
        command=installed,
    )
    assert done.returncode == 0, done.stderr
    recorded = json.loads((extensions / f"oar-ls.oar-{package.__version__}" / "server.json").read_text())
    assert recorded["command"][0] == str(installed[0].with_name("python"))


def test_open_tells_vscode_which_launch_asks_for_the_chat(bare):
    record = bare.root / "launches"
    editor = f"""[ "$1" = --list-extensions ] && exec echo oar-ls.oar@{package.__version__}
        echo "$1 $OAR_OPEN $OAR_LAUNCH" >> {record}"""
    bare.env["PATH"] = os.pathsep.join(
        [str(write_program(bare.root / "bin" / "code", editor).parent), os.defpath]
    )
    for _ in range(2):
        assert oar_ls(bare, "open", "--editor", "vscode").returncode == 0
    first, second = (line.split() for line in record.read_text().splitlines())
    assert first[:2] == second[:2] == [str(bare.folder)] * 2
    assert first[2] != second[2]


def test_open_starts_neovim_with_the_chat(installed, bare):
    bare.add("claude-api")
    bare.connect().request("oar/folder/trust", folder=str(bare.folder), trusted=True)
    bare.env["PATH"] = os.pathsep.join([str(tools.nvim().parent), os.defpath])
    assert "needs a terminal" in oar_ls(bare, "open", command=installed).stderr
    with Terminal(bare, "open", command=installed) as terminal:
        terminal.expect("Claude API")
        terminal.type("\x1c\x0e:qa!\r")
        assert terminal.wait() == 0


def test_the_demo_plays_a_turn_without_a_terminal(home):
    done = subprocess.run(
        [sys.executable, "-m", "scripts.start", "--demo"],
        cwd=ROOT,
        env=home.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "the model is scripted" in done.stderr
    assert "1 file changed, +1 -1" in done.stderr
    assert "failed" not in done.stderr
    assert "sum(prices) * (1 - discount)" in done.stdout
