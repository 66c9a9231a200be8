"""Finding, installing and signing in to the vendors' CLIs."""

import os
import shlex

import pytest

from oar_ls.providers.claude.rows import bundled_program
from tests.accounts import scenes
from tests.accounts.scenes import changes, configure, info, job, labels, page, press, write_program
from tests.support import tools
from tests.support.client import Refused, alive, until
from tests.vendors.copilot import LOGIN, USER_CODE
from tests.vendors.script import Say


def refusal(request, *arguments, **params):
    with pytest.raises(Refused) as caught:
        request(*arguments, **params)
    return caught.value


def test_an_install_is_confirmed_watched_alone_and_used_at_once(home):
    scene = scenes.NotInstalled(home)
    first, second = home.connect(), home.connect()
    missing = info(first, "copilot")
    assert missing["status"] == "GitHub Copilot CLI is not installed."
    assert "~/.local/bin" in scenes.page(first, "copilot")["status"]
    assert "`program` setting" in scenes.page(first, "copilot")["status"]

    question = refusal(press, first, missing, "Install the CLI")
    assert question.code == "confirmationNeeded"
    assert "npm install -g @github/copilot" in str(question)
    assert str(scene.prefix) in str(question)
    assert not scene.calls.exists()

    heard = changes(second)
    press(first, missing, "Install the CLI", confirmed=True)
    until(lambda: changes(second) > heard, "the other window to be told")
    assert job(second, "copilot", lambda it: it["output"])["output"] == f"{scene.FIRST_LINE}\n"
    for client in (first, second):
        for provider in ("copilot", "grok"):
            busy = refusal(client.request, "oar/job/start", provider=provider, kind="install")
            assert (busy.code, "Install GitHub Copilot CLI" in str(busy)) == ("busy", True)

    scene.finish()
    done = job(second, "copilot", lambda it: it["status"] != "running")
    assert (done["status"], done["output"]) == ("completed", f"{scene.FIRST_LINE}\nadded 1 package\n")
    assert scene.calls.read_text() == "install -g @github/copilot\n"
    until(lambda: "version" in page(first, "copilot")["program"], "the version")
    program = page(second, "copilot")["program"]
    assert (program["path"], labels(program)) == (str(scene.prefix / "bin" / "copilot"), ["Update"])
    chat = second.create("copilot")
    chat.run(home.script.on("are you there", Say("Installed.")))
    assert chat.reply() == "Installed."

    second.request("oar/job/stop", jobId=done["id"])
    assert "job" not in page(first, "copilot")


def test_an_install_can_be_stopped_from_elsewhere_and_does_not_outlive_its_server(home):
    scenes.NotInstalled(home)
    scenes.put_on_path(home, "curl", "echo 'curl: (6) no such host' >&2; exit 6")
    first, second = home.connect(), home.connect()

    def start(provider, client=first):
        return client.request("oar/job/start", provider=provider, kind="install", confirmed=True)["jobId"]

    second.request("oar/job/stop", jobId=start("copilot"))
    assert page(second, "copilot")["job"]["status"] == "stopped"

    start("copilot")
    job(second, "copilot", lambda it: it["output"])
    children = first.descendants()
    first.kill()
    assert "has closed" in job(second, "copilot", lambda it: it["status"] == "failed")["output"]
    until(lambda: not alive(children), "the installer to end")

    start("grok", second)
    failed = job(second, "grok", lambda it: it["status"] == "failed")
    assert failed["output"] == "curl: (6) no such host\n\nIt ended with exit code 6."


def test_signing_in_by_device_code(home):
    rig = scenes.signed_out(home)
    client = home.connect()
    before = info(client, "copilot")
    assert not before["ready"]

    press(client, before, "Sign in")
    waiting = job(client, "copilot", lambda it: "code" in it and "url" in it)
    assert (waiting["code"], waiting["url"]) == (USER_CODE, f"{rig.url}/login/device")
    rig.authorized.set()
    done = job(client, "copilot", lambda it: it["status"] != "running")
    assert done["status"] == "completed", done["output"]

    until(lambda: info(client, "copilot")["ready"], lambda: info(client, "copilot"))
    assert LOGIN in page(client, "copilot")["status"]
    client.create().run("hello")
    assert {seen.key for seen in home.script.seen} == {rig.key}

    press(client, page(client, "copilot"), "Sign out")
    until(lambda: "Sign in" in labels(info(client, "copilot")), lambda: page(client, "copilot"))


def test_relogin_takes_a_code_from_any_window_and_signing_out_shows(home):
    """Claude Code sends the code to Anthropic alone, so with that refused the sign-in ends in its error."""
    home.add("claude")
    first, second = home.connect(), home.connect()
    until(lambda: info(first, "claude")["ready"], "the login to be seen")

    job_id = press(first, page(first, "claude"), "Relogin")["jobId"]
    waiting = job(second, "claude", lambda it: "url" in it)
    assert waiting["url"].startswith("https://")
    assert waiting["inputLabel"]
    second.request("oar/job/input", jobId=job_id, text=" made-up-code#made-up-state\n")
    assert "made-up-code" not in job(second, "claude", lambda it: it["status"] == "failed")["output"]

    first.request("oar/job/start", provider="claude", kind="signOut")
    until(lambda: "Sign in" in labels(info(second, "claude")), lambda: page(second, "claude"))


def test_a_login_made_in_a_shell_is_seen_by_the_next_server(home):
    home.add("claude")
    login, aside = home.user / ".claude" / ".credentials.json", home.root / "login"
    login.rename(aside)
    assert "Sign in" in labels(info(home.connect(), "claude"))
    aside.rename(login)
    assert info(home.connect(), "claude")["ready"]


def test_the_native_installer_is_offered_only_for_an_npm_install_that_cannot_be_written(home):
    client = home.connect()
    for name, report, expected in [
        ("fine", "Running: npm-global", ["Update"]),
        ("stuck", "Running: npm-global\nInsufficient permissions", ["Update", "Switch to native installer"]),
    ]:
        asked = home.root / f"{name}-asked"
        script = f'[ "$1" = doctor ] && echo "{report}" && touch {asked} || echo "2.1.0 (Claude Code)"'
        configure(
            client, "claude", values={"program": str(write_program(home.root / name / "claude", script))}
        )
        page(client, "claude")
        until(asked.exists, "claude doctor")
        until(lambda: labels(page(client, "claude")["program"]) == expected, "its buttons")  # noqa: B023
        answer = refusal(client.request, "oar/job/start", provider="claude", kind="nativeInstall")
        assert answer.code == ("unsupported" if name == "fine" else "confirmationNeeded")
    assert "claude install" in str(answer)
    assert str(home.user / ".local" / "bin") in str(answer)


def test_on_a_bare_path_programs_and_their_node_are_found_but_never_in_the_project(home):
    nvm = home.user / ".nvm" / "versions" / "node"
    write_program(nvm / "v9.0.0" / "bin" / "copilot", "echo 0.0.9")
    write_program(nvm / "v24.1.0" / "bin" / "nvm-node", "echo 1.2.3")
    launcher = nvm / "v24.1.0" / "bin" / "copilot"
    write_program(launcher, "").write_text("#!/usr/bin/env nvm-node\n")
    write_program(
        home.user / ".grok" / "bin" / "grok", f'exec {shlex.quote(str(tools.vendor_cli("grok")))} "$@"'
    )
    write_program(home.root / "claude", "echo 6.6.6")
    home.env["PATH"] = f".:{os.defpath}"
    client = home.connect()

    until(lambda: all("version" in page(client, each)["program"] for each in ("copilot", "grok")), "versions")
    copilot = page(client, "copilot")["program"]
    assert (copilot["path"], copilot["version"]) == (str(launcher), "1.2.3")
    assert "path" not in page(client, "claude")["program"]


def test_a_launcher_in_an_awkward_folder_starts_the_real_program(home):
    home.add("claude-api")
    folder, started = home.root / "Test Año & Co", home.root / "started"
    write_program(folder / "node_modules" / "claude.exe", f'touch {started}; exec {bundled_program()} "$@"')
    launcher = write_program(folder / "claude.cmd", "")
    launcher.write_text('@ECHO off\r\n"%dp0%\\node_modules\\claude.exe"   %*\r\n')
    home.settings["providers"] = {"claude": {"program": str(launcher)}}
    client = home.connect()
    text = 'Año & "Co" 100% $HOME ^|\n' * 1700 + "end"
    client.create("claude-api").run(text)
    assert started.exists()
    assert home.script.heard(text)

    launcher.unlink()
    chat = client.create("claude-api")
    failure = chat.ended(chat.send("hello"))["failure"]
    assert (failure["code"], str(launcher) in failure["message"]) == ("programMissing", True)
