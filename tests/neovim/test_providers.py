"""What only some providers do: a usage limit, a sign-in that takes a code, no gate, and a pushed branch."""

import pytest

from tests.accounts.scenes import checked
from tests.neovim.driver import Neovim
from tests.support.home import Home
from tests.vendors.script import Fail, Say, Shell


@pytest.fixture(scope="module")
def nvim(tmp_path_factory, size):
    with Home(tmp_path_factory.mktemp("providers")) as home:
        for name in ("claude", "claude-api", "opencode"):
            home.add(name)
        checked(home.connect(), "opencode")  # Two first starts of OpenCode at once can crash it.
        with Neovim(home, size=size) as neovim:
            yield neovim


def test_a_usage_limit_pauses_until_the_reset_or_a_switch_to_the_key(nvim):
    script = nvim.home.script
    nvim.new("claude").run(script.on("Use it up", Fail(429)))
    nvim.sees("Resets at", "[Continue with…]")
    nvim.shot("paused")
    nvim.press("[Resume at the reset]")
    nvim.sees("It resumes at")
    nvim.shot("resuming")
    nvim.press("[Do not resume]")
    nvim.misses("It resumes at")
    script.on("Use it up", Say("On the key."))
    nvim.press("[Switch to")
    nvim.sees("On the key.", "Claude API ·")
    nvim.idle()
    nvim.shot("switched")
    assert script.heard("Use it up")[-1].key == nvim.home.rigs["claude-api"].key


def test_an_agent_with_no_gate_is_confirmed_once(nvim):
    script = nvim.home.script
    nvim.new("opencode").sees("instruction only")
    nvim.write(script.on("Go unasked", Say("Gone.")))
    nvim.keys("<C-s>")
    nvim.sees("without asking", "[Go ahead]")
    nvim.shot("ungated")
    nvim.keys("q")
    nvim.misses("[Go ahead]")
    assert nvim.draft == "Go unasked"
    assert not script.heard("Go unasked")

    nvim.write("")
    nvim.keys("<C-s>")
    nvim.press("[Go ahead]")
    nvim.sees("Gone.")
    nvim.idle()
    nvim.run("And again")


def test_a_cloud_turn_links_to_the_branch_that_it_pushed(home, size):
    push = "To https://github.com/acme/app\n * [new branch]      HEAD -> claude/fix\n"
    home.add("claude-cloud").outputs["git push"] = push
    home.connect().request("oar/folder/trust", folder=str(home.folder), trusted=False)
    with Neovim(home, size=size) as nvim:
        nvim.new("claude-cloud").send(home.script.on("Push it", Shell("git push"), Say("It is up.")))
        nvim.press("[Allow]")
        nvim.sees("It is up.", "claude/fix")
        nvim.shot("pushed")
        nvim.press("[Compare")
        assert nvim.until(lambda: nvim.opened) == ["https://github.com/acme/app/compare/claude/fix"]


def test_a_sign_in_takes_a_code_and_never_shows_it(nvim):
    """Claude Code sends the code to Anthropic alone, so with that refused the sign-in ends in its error."""
    nvim.command("Oar settings claude")
    nvim.press("[Relogin]")
    nvim.sees("[Open the link]")
    nvim.shot("relogin")
    nvim.press("[Enter the code")
    nvim.enter("code", "made-up-code#made-up-state")
    nvim.sees("failed", "[Dismiss]")
    nvim.shot("relogin-failed")
    assert "made-up-code" not in nvim.text() + nvim.lua("return vim.fn.execute('history all')")
    nvim.press("[Dismiss]")
    nvim.misses("failed")
    nvim.keys("q")
