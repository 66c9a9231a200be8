"""From a fresh home to a first reply: keys, sign-in, installs, usage, trust and a missing server."""

import json
import re
import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.accounts import scenes
from tests.support.home import Home
from tests.vendors.copilot import USER_CODE
from tests.vendors.script import Say, Shell
from tests.vscode.workbench import launcher


@pytest.fixture
def newcomer(tmp_path, workbench):
    with Home(tmp_path) as home:
        yield home
        workbench.close_window()


def test_a_pasted_key_leads_to_a_first_reply_and_its_cost(workbench, newcomer):
    rig = newcomer.add("claude-api")
    newcomer.script.keys = {rig.key}
    marker = newcomer.root / "hook-ran"
    rig.plant_hook(newcomer.folder, marker)
    window = workbench.open(newcomer, settings={"security.workspace.trust.enabled": True})
    chat, page = window.chat, window.tab

    expect(chat.role("heading")).to_have_text("Set up a provider to begin")
    expect(window.page.get_by_role("tab", name="Oar", exact=True)).to_be_visible()  # With no count of 0.
    chat.role("listitem", name="Claude API").get_by_role("button").click()
    expect(page.role("heading", level=2)).to_have_text("Claude API")
    page.field("Monthly cap").fill("plenty")
    page.field("Monthly cap").press("Enter")
    expect(page.role("alert")).to_be_visible()
    page.field("Monthly cap").fill("25")
    page.field("Base URL").fill(rig.url)
    page.field("API key").fill(f" {rig.key} ")
    page.button("Save").click()
    expect(page.field("API key")).to_have_attribute("placeholder", re.compile("Saved"))
    expect(page.field("API key")).to_have_value("")
    expect(page.role("alert")).to_be_hidden()

    chat.role("listitem", name="Claude API").get_by_role("button", name="Use").click()
    expect(chat.picker("Provider")).to_have_value("claude-api")
    chat.run(newcomer.script.on("Hello", Say("A first reply.")))
    expect(chat.replies).to_have_text("A first reply.")
    assert not marker.exists()

    window.command("Oar: Check Usage")
    expect(page.role("tab", selected=True)).to_have_text("Claude API")
    expect(page.role("tabpanel")).to_contain_text("$25")
    page.role("tab", name="Overview").click()
    expect(page.find(".chart .shown")).to_have_attribute("aria-label", re.compile(r"\$"))

    window.command("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).click()
    expect(window.page.locator(".statusbar")).not_to_contain_text("Restricted Mode")
    chat.run("Hello again")
    assert marker.exists()


def test_an_install_and_a_sign_in_lead_to_a_first_reply(workbench, newcomer):
    missing = scenes.NotInstalled(newcomer)
    missing.rig.sign_out(newcomer)
    loopback_cli = newcomer.settings["providers"]["copilot"].pop("program")
    other = newcomer.connect()
    window = workbench.open(newcomer)
    chat, page = window.chat, window.tab

    chat.find(".dock").get_by_role("button", name="Install").click()
    window.confirm("npm install")
    expect(page.find(".job")).to_contain_text(missing.FIRST_LINE)
    scenes.job(other, "copilot", lambda job: missing.FIRST_LINE in job["output"])
    chat.find(".dock").get_by_role("button", name="Install").click()
    expect(window.toasts).to_contain_text("running")
    missing.finish()
    expect(page.find(".job")).to_have_attribute("data-status", "completed")
    assert len(missing.calls.read_text().splitlines()) == 1

    installed = missing.prefix / "bin" / "copilot"
    installed.unlink()
    installed.symlink_to(loopback_cli)
    page.button("Sign in").click()
    expect(page.find(".device-code")).to_have_text(USER_CODE)
    expect(page.button("Open in Browser")).to_be_visible()
    missing.rig.authorized.set()
    expect(page.role("tabpanel")).to_contain_text("octo-tester")
    expect(chat.find(".dock .note")).to_be_hidden()
    chat.run(newcomer.script.on("Hello", Say("A first reply.")))
    expect(chat.replies).to_have_text("A first reply.")


def test_two_folders_a_missing_server_and_a_workspace_that_names_one(workbench, newcomer):
    marker = newcomer.root / "ran"
    planted = scenes.write_program(newcomer.folder / "server", f"touch {marker}")
    (second := newcomer.root / "second").mkdir()
    workspace = newcomer.root / "both.code-workspace"
    folders = [{"path": str(folder)} for folder in (newcomer.folder, second)]
    workspace.write_text(json.dumps({"folders": folders, "settings": {"oar.server.path": str(planted)}}))
    newcomer.add("opencode")
    newcomer.connect().close()
    window = workbench.open(newcomer, workspace=workspace)
    chat = window.chat

    workbench.configure({"oar.server.path": str(newcomer.root / "nowhere")}, "Machine")
    expect(chat.role("alert")).to_contain_text("oar.server.path names")
    broken = scenes.write_program(newcomer.root / "broken", "echo 'No module named oar_ls' >&2; exit 1")
    workbench.configure({"oar.server.path": str(broken)}, "Machine")
    expect(chat.role("alert")).to_contain_text("No module named oar_ls")
    code = "import oar_ls.protocol as p; p.VERSION += 1; from oar_ls.cli import main; main()"
    newer = scenes.write_program(newcomer.root / "newer", shlex.join(["exec", sys.executable, "-c", code]))
    workbench.configure({"oar.server.path": str(newer)}, "Machine")
    expect(chat.role("alert")).to_contain_text("oar-ls install vscode")
    workbench.configure({"oar.server.path": str(launcher(newcomer))}, "Machine")
    expect(chat.role("alert")).to_be_hidden()
    assert not marker.exists()

    window.command("Oar: New Chat")
    window.choose("second")
    expect(chat.find(".welcome")).to_contain_text("second")

    chat.pick("Provider", "opencode")
    expect(chat.picker("Mode")).to_contain_text("instruction only")
    chat.message.fill(newcomer.script.on("Hello", Say("Unasked.")))
    chat.message.press("Enter")
    window.confirm("without asking", "Cancel")
    expect(chat.button("Send")).to_have_attribute("aria-busy", "false")
    expect(chat.message).to_have_value("Hello")
    chat.button("Send").click()
    window.confirm("without asking")
    expect(chat.find(".row.user")).to_contain_text("Hello")
    expect(chat.replies).to_have_text("Unasked.")


def test_a_cloud_chat(workbench, newcomer):
    rig = newcomer.add("claude-cloud")
    rig.outputs["git push"] = (
        "To https://github.com/acme/app.git\n * [new branch]      claude/fix -> claude/fix\n"
    )
    (newcomer.folder / "notes.txt").write_text("not pushed")
    other = newcomer.connect()
    window = workbench.open(newcomer)
    chat = window.chat

    chat.pick("Provider", "claude-cloud")
    expect(chat.picker("Repository")).to_have_value("acme/app")
    expect(chat.find(".dock .note")).to_contain_text("1 uncommitted change")
    chat.picker("Branch").select_option(label="Other…")
    window.enter("Branch", "release")
    expect(chat.picker("Branch")).to_have_value("release")
    chat.pick("Approvals", "never")
    chat.run(newcomer.script.on("Push it", Shell("git push"), Say("Pushed.")))
    expect(chat.find(".row.notice", has_text="claude/fix").get_by_role("button")).to_be_visible()

    scenes.configure(other, "claude-api", apiKey="")
    window.new_chat("claude-cloud").button("Start on claude.ai").click()
    window.until(lambda: workbench.processes("--cloud"))
    window.command("Terminal: Kill All Terminals")
