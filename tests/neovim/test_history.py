"""Other conversations, other windows, and the panel itself."""

import json

from tests.vendors.script import Hold, Say, Shell


def test_rename_export_fork_archive_and_delete(nvim, script, folder):
    nvim.run(script.on("First about medlars", Say("Medlars must soften.")))
    nvim.run(script.on("Then about rowans", Say("Rowans are bitter.")))
    original = nvim.conversation["id"]
    nvim.command("Oar rename Odd fruit")
    nvim.sees("Odd fruit")
    nvim.command("Oar export chat.json")
    nvim.hears("Exported")
    assert "Rowans are bitter." in json.dumps(json.loads((folder / "chat.json").read_text()))

    nvim.write("a draft to keep")
    nvim.point("must soften")
    nvim.keys("gb")
    nvim.until(lambda: nvim.conversation["id"] != original and "Medlars" in nvim.transcript)
    assert "Rowans" not in nvim.transcript
    assert nvim.draft == ""
    nvim.command("Oar delete")
    nvim.sees("cannot be undone")
    nvim.shot("confirm")
    nvim.keys("<Tab><CR>")
    nvim.until(lambda: (nvim.conversation or {}).get("id") == original and nvim.draft == "a draft to keep")

    nvim.command("Oar export")
    nvim.enter("Export to", "asked.json")
    nvim.hears("Exported")
    assert "Rowans are bitter." in json.dumps(json.loads((folder / "asked.json").read_text()))

    nvim.command("Oar archive")
    nvim.hears("Archived")
    nvim.new()
    nvim.command("Oar history archived")
    nvim.choose("Odd fruit")
    nvim.sees("archived", "Rowans are bitter.")
    nvim.command("Oar continue")
    nvim.choose("Claude API")
    nvim.until(lambda: nvim.conversation["id"] != original and "Rowans" in nvim.transcript)


def test_search_and_scrolling_reach_older_pages(nvim, script, other):
    chat = other.create("claude-api")
    chat.run(script.on("Name a rare fruit", Say("The jaboticaba.")))
    for number in range(130):
        chat.send("/preview list", messageId=f"filler-{number}")
    nvim.command("Oar history")
    nvim.choose("Name a rare fruit")
    nvim.until(lambda: nvim.conversation["id"] == chat.id and nvim.transcript.count("\n") > 50)
    assert "jaboticaba" not in nvim.transcript
    nvim.keys("<Esc><C-w>k")
    nvim.until(lambda: nvim.keys("gg") or "jaboticaba" in nvim.transcript)

    nvim.new()
    nvim.command("Oar search JABOTICABA")
    nvim.choose("jaboticaba")
    nvim.until(lambda: nvim.lua("return vim.api.nvim_get_current_line()") == "The jaboticaba.")


def test_a_hidden_chat_calls_for_the_user_and_is_live_in_another_window(nvim, script, other):
    hold = Hold()
    nvim.send(script.on("Work while I am away", hold, Shell("mkdir away"), Say("All done here.")))
    chat = other.open(nvim.conversation["id"])
    nvim.keys("<Esc>q")
    assert nvim.lua("return #vim.api.nvim_list_wins()") == 1
    hold.release()
    nvim.hears("needs you")
    chat.answer(chat.card(), "deny")
    nvim.hears("has answered")
    nvim.keys("<Plug>(oar-toggle)")
    nvim.sees("All done here.")
    chat.until(lambda: chat.conversation["state"] == "idle")
    chat.send(script.on("From the other window", Say("Heard in both.")))
    nvim.sees("From the other window", "Heard in both.")


def test_the_panel_its_keys_and_the_command_line(nvim):
    nvim.sees("Claude API", "in use")
    nvim.shot("welcome")
    nvim.keys("<Esc><C-w>kg?")
    nvim.sees("Keys", "Yank the code block")
    nvim.shot("keys")
    nvim.keys("<Esc>")
    assert nvim.filetype == "oar"

    def completions(line):
        return nvim.lua("return vim.fn.getcompletion(..., 'cmdline')", line)

    assert completions("Oar mo") == ["mode", "model"]
    nvim.until(lambda: completions("Oar mode a") == ["ask", "agent", "autopilot"])
    nvim.command("Oar frobnicate")
    nvim.hears("There is no `:Oar frobnicate`")
    nvim.command("Oar history everything")
    nvim.hears("takes all or archived")
    nvim.command("Oar mode sideways")
    nvim.hears("sideways")

    nvim.command("edit opened-from-the-chat.txt")
    nvim.until(
        lambda: nvim.lua("return { vim.fn.winnr(), vim.fn.bufname() }") == [1, "opened-from-the-chat.txt"]
    )
    nvim.sees("New chat", "in use")
    nvim.keys("<C-w>b")
    nvim.command("bdelete")
    nvim.misses("New chat")
    nvim.open().sees("New chat")
    nvim.command("quit")
    assert nvim.lua("return #vim.api.nvim_list_wins()") == 1
    nvim.command("tab Oar")
    assert nvim.lua("return { vim.fn.tabpagenr(), vim.fn.winnr('$') }") == [2, 2]
    nvim.command("Oar toggle")
    assert nvim.lua("return vim.fn.tabpagenr('$')") == 1


def test_the_folder_follows_the_project_and_can_be_relinked(nvim, script, other, tmp_path):
    project, moved = tmp_path.resolve() / "orchard", tmp_path.resolve() / "grove"
    (project / ".git").mkdir(parents=True)
    (project / "src").mkdir()
    other.request("oar/folder/trust", folder=str(project), trusted=False)
    nvim.keys("<Esc>q")
    nvim.command(f"edit {project}/src/main.py")
    nvim.command("Oar")
    nvim.until(lambda: nvim.conversation["folder"] == str(project))
    nvim.new("claude-api").run(script.on("Where are we?", Say("In the orchard.")))

    project.rename(moved)
    nvim.run(script.on("Still there?", Say("In the grove.")))
    nvim.shot("missing")
    nvim.press("[Choose its new place…]")
    nvim.enter("The folder is now", str(moved))
    nvim.until(lambda: nvim.conversation["folder"] == str(moved))
    nvim.press("[Retry]")
    nvim.sees("In the grove.")
    nvim.misses("[Choose its new place…]")
    nvim.idle()
    nvim.shot("relinked")
    nvim.command("Oar trust")
    nvim.sees("Folder trust")
    nvim.press("[Trust]")
    nvim.until(lambda: other.request("oar/folder/status", folder=str(moved))["trusted"])
