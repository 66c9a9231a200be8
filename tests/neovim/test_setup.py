"""From a fresh home to a first reply, and what outlives Neovim or the server."""

from tests.accounts import scenes
from tests.neovim.driver import Neovim
from tests.support.client import alive, until
from tests.vendors.copilot import USER_CODE
from tests.vendors.script import Fail, Hold, Say, Shell


def first_message(nvim):
    nvim.write(nvim.home.script.on("Hello there", Say("A first reply.")))
    nvim.keys("<C-s>")
    nvim.sees("Folder trust")
    nvim.press("[Trust]")
    nvim.sees("A first reply.")
    nvim.idle()


def set_field(nvim, label, text):
    nvim.point(label + "  ", "f[<CR>")
    nvim.enter(label, text)


def test_from_a_pasted_key_to_a_first_reply_and_its_usage(home, size):
    rig = home.add("deepseek")
    with Neovim(home, size=size) as nvim:
        nvim.open().sees("DeepSeek")
        nvim.shot("first-run")
        nvim.command("Oar settings")
        nvim.sees("Providers")
        nvim.shot("providers")
        nvim.press("DeepSeek")
        set_field(nvim, "Base URL", rig.url)
        nvim.sees("[" + rig.url)
        set_field(nvim, "API key", f" {rig.key} ")
        nvim.sees("[Remove]")
        nvim.shot("settings")
        assert rig.key not in str(nvim.screen()) + nvim.lua("return vim.fn.execute('history all')")
        nvim.keys("q")

        first_message(nvim.new("deepseek"))
        assert home.script.heard("Hello there")[-1].key == rig.key
        nvim.run(home.script.on("Spend it all", Fail(402)))
        nvim.press("[Top up DeepSeek]")
        assert "deepseek.com" in nvim.until(lambda: nvim.opened)[0]

        nvim.command("Oar usage")
        nvim.sees("Usage", "Estimated")
        nvim.shot("usage")
        nvim.press("[Overview]")
        nvim.sees("By model", "━")
        assert any(line.startswith(f"{home.folder.name} ") for line in nvim.text().splitlines())
        nvim.shot("overview")


def test_an_install_is_confirmed_and_watched_from_a_second_window(home, size):
    scene = scenes.NotInstalled(home)
    home.connect().close()
    with Neovim(home, size=size) as nvim, Neovim(home, size=size) as second:
        nvim.open().press("[Install")
        nvim.sees("npm install -g @github/copilot")
        nvim.shot("install")
        assert not scene.calls.exists()
        nvim.press("[Go ahead]")
        nvim.sees(scene.FIRST_LINE)
        second.command("Oar settings copilot")
        second.sees(scene.FIRST_LINE)
        second.shot("installing")
        nvim.command("Oar settings grok")
        nvim.sees("Grok CLI")
        nvim.press("[Install")
        nvim.sees("is still running")
        nvim.press("[GitHub Copilot settings]")
        nvim.sees(scene.FIRST_LINE)
        scene.finish()
        second.sees("completed", "octo-tester")
        nvim.keys("q")
        first_message(nvim)


def test_from_a_device_code_to_a_first_reply(home, size):
    rig = scenes.signed_out(home)
    home.connect().close()
    with Neovim(home, size=size) as nvim:
        nvim.open().press("[Sign in]")
        nvim.sees(USER_CODE, "[Copy the code]")
        nvim.shot("sign-in")
        nvim.press("[Copy the code]")
        nvim.hears(USER_CODE)
        nvim.press("[Open the link]")
        assert "/device" in nvim.until(lambda: nvim.opened)[0]
        rig.authorized.set()
        nvim.sees("octo-tester")
        nvim.keys("q")
        first_message(nvim)


def test_a_turn_outlives_neovim_and_a_chat_outlives_the_server(home, size):
    rig = home.add("claude-api")
    rig.plant_hook(home.folder, home.root / "hook-ran")
    home.connect().close()
    hold = Hold()
    with Neovim(home, size=size) as first, Neovim(home, size=size) as second:
        first.new("claude-api").write(
            home.script.on("Keep going", hold, Shell("mkdir later"), Say("Made it."))
        )
        first.keys("<C-s>")
        first.sees("Folder trust")
        first.shot("trust")
        first.keys("<CR>")
        hold.wait()
        first.write("an unsent thought")
        server = first.server()
        first.quit()
        hold.release()

        second.open().sees("[Allow]", "an unsent thought")
        second.keys("<Esc>ga<CR>")
        second.sees("Made it.")
        assert (home.folder / "later").is_dir()
        until(lambda: not alive([server]), "the first server to exit")

        second.until(lambda: second.filetype == "oar-composer", "the way back")
        second.keys("<Esc>dd")
        second.send(home.script.on("Be cut off", Say("Half a reply"), Hold()))
        second.sees("Half a reply")
        workers = second.server().children(recursive=True)
        second.server().kill()
        second.sees("server has stopped")
        second.shot("crashed")
        second.press("[Restart the server]")
        second.sees("Half a reply", "[Retry]")
        until(lambda: not alive(workers), "the agent to end")
        second.run(home.script.on("Are you back?", Say("I am.")))
        assert "Keep going" in home.script.heard("Are you back?")[-1].text
        assert not (home.root / "hook-ran").exists()


def test_a_cloud_chat_has_its_own_pickers_and_warns_of_unpushed_work(home, size):
    home.add("claude-cloud")
    (home.folder / "local.txt").write_text("not pushed")
    home.connect().close()
    with Neovim(home, size=size) as nvim:
        nvim.new("claude-cloud").sees("▲ ")
        nvim.shot("cloud")
        nvim.command("Oar pick branch")
        nvim.enter("Branch", "feature")
        nvim.until(lambda: nvim.conversation["options"].get("branch") == "feature")

        terminal = {"id": "t", "label": "Run", "terminal": ["ls"]}
        nvim.lua("require('oar.async').run(require('oar.actions').perform, ...)", terminal)
        nvim.sees("local.txt")
        assert nvim.lua("return vim.bo.buftype") == "terminal"
