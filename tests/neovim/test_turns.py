"""Sending, streaming, steering and the queue."""

from tests.vendors.script import Edit, Fail, Hold, Read, Say, Shell, Subagent, Think, Todos

REPLY = """\
## The fix

`total` skipped **the last** price, as `items[0]` did; see cart.py:2.

```python
def total(prices):
    return sum(prices)
```

- one *small* change
- [the docs](https://example.com/docs) say more
"""


def test_a_turn_reads_edits_asks_and_streams(nvim, script, folder):
    (folder / "cart.py").write_text("def total(prices):\n    return sum(prices[:-1])\n")
    nvim.keys("<Esc><C-w>h")
    nvim.command("edit cart.py")
    nvim.lua("""
        fired = {}
        vim.api.nvim_create_autocmd('User', { pattern = { 'OarTurn*', 'OarCard' }, callback = function(event)
          table.insert(fired, event.match)
        end })
    """)
    midway = Hold()
    nvim.send(
        script.on(
            "Why is the total wrong?",
            Think("The slice looks off by one."),
            Read("cart.py"),
            Edit("cart.py", "prices[:-1]", "prices"),
            Shell("python3 -c 'print(6 * 7)'"),
            Say("Checked.\n\n"),
            midway,
            Say(REPLY, chunks=20),
        )
    )
    nvim.sees("[Allow]", "Waiting for you")
    nvim.shot("approval")
    assert "needs you" in nvim.lua("return require('oar').statusline()")
    nvim.until(lambda: "sum(prices)" in nvim.text("cart.py"), "the clean buffer to reload")

    nvim.keys("<Esc>ga")
    assert nvim.filetype == "oar"
    nvim.keys("<CR>")
    nvim.sees("Checked.", "Working", "Steer")
    nvim.until(lambda: nvim.filetype == "oar-composer", "the way back")
    midway.release()
    nvim.sees("the docs", "1 file changed")
    nvim.idle()
    nvim.shot("reply")
    assert nvim.lua("return fired") == ["OarTurnStarted", "OarCard", "OarTurnEnded"]
    assert REPLY in nvim.transcript

    nvim.point("skipped")
    nvim.sees("total skipped the last price")
    nvim.until(lambda: nvim.screen().style_of("the last").get("bold"))
    nvim.point("def total")
    nvim.sees("def total")
    nvim.until(lambda: nvim.screen().style_of("def total") != nvim.screen().style_of("total(prices)"))
    nvim.keys("gy")
    assert nvim.lua("return vim.fn.getreg('\"')") == "def total(prices):\n    return sum(prices)\n"
    nvim.point("  42")
    assert nvim.lua("return vim.fn.foldclosed('.')") > 0
    nvim.keys("<CR>")
    assert nvim.lua("return vim.fn.foldclosed('.')") == -1
    nvim.point("cart.py:2")
    nvim.keys("gf")
    assert nvim.lua("return { vim.fn.expand('%:t'), vim.fn.line('.') }") == ["cart.py", 2]


def test_tables_line_up_and_code_follows_the_background(nvim, script):
    table = "| Fruit | Kg |\n|-|-:|\n| 李 | 12.5 |\n| greengage | 3 |"
    nvim.run(script.on("Tabulate", Say(table + "\n\n```lua\nlocal ripe\n```")))
    nvim.sees("ripe", "| Fruit     | Kg   |", "| 李        | 12.5 |", "| greengage | 3    |")
    for background, is_light in (("light", True), ("dark", False)):
        nvim.command(f"set background={background}")
        nvim.until(
            lambda light=is_light: (nvim.screen().style_of("ripe").get("background", 0) > 0x800000) == light
        )


def test_a_steer_cut_off_by_stop_is_resent(nvim, script):
    hold = Hold()
    nvim.send(script.on("Row slowly", Say("Rowing."), hold))
    nvim.sees("Rowing.", "Steer")
    nvim.send(script.on("Turn to port", Say("Turned.")))
    nvim.command("Oar stop")
    nvim.sees("[Resend]", "■ Stopped")
    nvim.shot("undelivered")
    nvim.press("[Resend]")
    nvim.sees("Turned.")
    nvim.misses("[Resend]")
    nvim.idle()


def test_steering_the_queue_and_stop(nvim, script):
    first, second = Hold(), Hold()
    nvim.send(script.on("Take your time", Say("Starting."), first, Shell("ls"), Say("Finished.")))
    nvim.sees("Starting.", "Steer")
    nvim.send(script.on("Use tabs instead", Say("Tabs it is."), second))
    first.release()
    nvim.sees("Tabs it is.")

    for text in ("First extra", "Second extra", "Third extra"):
        nvim.send(script.on(text, Say("Done.")), "<Esc>g<CR>")
    nvim.keys("<Esc>")
    nvim.keys("<C-c>")
    nvim.sees("Stopped", "Queue, on hold", "3. Third extra")
    nvim.shot("held")
    nvim.press("[Edit the queue]")
    nvim.press("[Up]")
    nvim.until(lambda: "2. Third extra" in nvim.text())
    nvim.shot("queue")
    nvim.press("[Cancel]")
    nvim.misses("Second extra")
    nvim.press("[Edit]")
    nvim.until(lambda: nvim.filetype == "oar-message")
    nvim.keys("A, edited<Esc>:w<CR>")
    nvim.until(lambda: "2. Third extra, edited" in nvim.text())
    nvim.press("[Resume the queue]")
    nvim.until(lambda: script.heard("Third extra, edited"))
    assert script.heard("First extra")
    assert not script.heard("Second extra")
    nvim.keys("q")
    nvim.idle()


def test_it_follows_the_stream_only_from_the_end(nvim, script):
    more, rest = Hold(), Hold()
    lines = "".join(f"line {number}\n" for number in range(80))
    nvim.send(script.on("Count", Say(lines), more, Say("the middle\n"), rest, Say("the very end")))
    nvim.sees("line 79")
    nvim.point("line 10")
    more.release()
    nvim.until(lambda: "the middle" in nvim.transcript)
    assert nvim.lua("return vim.api.nvim_get_current_line()") == "line 10"
    assert "the middle" not in str(nvim.screen())
    nvim.keys("G")
    rest.release()
    nvim.sees("the very end")


def test_compact_context_and_preview(nvim, script, folder):
    nvim.run(script.on("Remember the plums", Say("Noted.")))
    nvim.command("Oar context")
    nvim.sees("Context window", "tokens of")
    nvim.shot("context")
    nvim.keys("q")
    nvim.write("/comp")
    nvim.until(lambda: nvim.lua("return vim.fn.pumvisible()"))
    nvim.shot("commands")
    nvim.keys("<C-n>")
    assert nvim.draft.strip() == "/compact"
    nvim.run("")
    assert not nvim.lua("return vim.fn.pumvisible()")
    nvim.sees("Compacted", "◇ Summary")
    nvim.shot("compacted")
    assert "Remember the plums" in nvim.transcript

    (folder / "site").mkdir(exist_ok=True)
    (folder / "site" / "index.html").write_text("<h1>Hello</h1>")
    nvim.send("/preview site Shop")
    assert nvim.until(lambda: nvim.opened)[0].startswith("http://127.0.0.1:")
    nvim.command("Oar preview")
    nvim.sees("[Open] [Close] Shop")
    nvim.press("[Close]")
    nvim.sees("None is open")


def test_a_refusal_keeps_the_draft_and_a_failure_has_buttons(nvim, script):
    nvim.write("/nonsense here")
    nvim.keys("<C-s>")
    nvim.sees("Not sent:")
    nvim.shot("refused")
    assert nvim.draft == "/nonsense here"
    nvim.keys("<Esc>dd")

    nvim.run(script.on("Use a bad key", Fail(401)))
    nvim.misses("Not sent:")
    nvim.shot("failure")
    nvim.press("[Claude API settings]")
    nvim.sees("API key", "Monthly cap")


def test_todos_tasks_consoles_and_subagents(nvim, script, folder):
    hold = Hold()
    script.on("Look for plums", Think("Where are they?"), Shell("ls"), Say("Found three plums."))
    nvim.command("Oar mode autopilot")
    nvim.sees("Autopilot")
    nvim.send(
        script.on(
            "Work in the background",
            Todos(["Start the watcher", "Report back"]),
            Shell("printf '\\033[31mwatch%s\\033[0m\\n' ing; sleep 300", background=True),
            Subagent("Look for plums"),
            Say("Both are under way."),
            hold,
        )
    )
    nvim.sees("Both are under way.", "○ Report back", "1 background task")
    assert "Found three plums." not in nvim.transcript
    nvim.shot("working")
    hold.release()
    nvim.press("[View]")
    nvim.sees("Look for plums", "Found three plums.")
    nvim.shot("subagent")
    nvim.keys("q")

    nvim.press("[Tasks]")
    nvim.sees("Background tasks")
    nvim.shot("tasks")
    nvim.press("[Console]")
    nvim.until(lambda: nvim.filetype == "oar-console" and nvim.text() == "watching\n")
    nvim.shot("console")
    nvim.keys("q")
    nvim.press("[Stop]")
    nvim.sees("· stopped")


def test_long_output_is_read_on_demand(nvim, script):
    nvim.command("Oar mode autopilot")
    nvim.until(lambda: nvim.conversation["mode"] == "autopilot")
    nvim.run(script.on("Count far", Shell("seq 4000")))
    assert "\n  4000" not in nvim.transcript
    nvim.press("✓ seq 4000")
    nvim.press("[Show all output]")
    nvim.until(lambda: nvim.filetype == "oar-console" and nvim.text().split() == [*map(str, range(1, 4001))])


def test_model_text_stays_text(nvim, script, folder):
    (folder / ".env").write_text("TOKEN=plum-secret")
    hostile = (
        f"![a](http://127.0.0.1:9/a.png) <img src='http://127.0.0.1:9/b.png'> ![b]({folder}/.env)\n"
        "[run me](command:quit) `!touch${IFS}ran`\n\n```lua|!touch ran\nprint(1)\n```\n\n"
        "```sh\nnever closed \x00\x1b[2J\n\nvim: set textwidth=7 :"
    )
    nvim.run(script.on("Be awkward", Say(hostile)))
    nvim.command("Oar rename 100% %{execute('let g:ran=1')}")
    nvim.sees("100% %{execute(")
    for link in ("run me", "!touch$"):
        nvim.point(link)
        nvim.keys("gx")
        nvim.hears("no file or web address")
    nvim.command("silent doautocmd BufRead")
    assert nvim.lua("return { vim.g.ran or false, vim.bo.textwidth }") == [False, 0]
    assert not nvim.opened
    assert not (folder / "ran").exists()
    assert "plum-secret" not in nvim.transcript
    assert "▣" not in nvim.transcript


def test_a_fence_cannot_run_a_syntax_file_that_changes_the_editor(nvim, script):
    state = "return { vim.g.syntax_on, vim.g.syntax_manual or false, vim.o.isident, vim.fn.winnr('$') }"
    before, words = nvim.lua(state), ("hitest", "fasm", "glimmer", "manual", "nosyntax")
    nvim.run(script.on("Fence oddly", Say("".join(f"```{word}\nin {word}\n```\n" for word in words))))
    nvim.sees("in nosyntax")
    assert nvim.lua(state) == before


def test_an_image_opens_and_is_saved_and_edited(nvim, folder):
    nvim.new("openai-image")
    nvim.keys("<Esc>gp")
    nvim.choose("Quality")
    nvim.choose("Low")
    nvim.until(lambda: "low" in nvim.conversation["options"].values())
    nvim.run("A plum")
    nvim.shot("image")
    nvim.press("[Save to folder]")
    nvim.enter("Save as", "plum.png")
    nvim.hears("Saved")
    assert (folder / "plum.png").read_bytes().startswith(b"\x89PNG")
    (folder / "plum.png").unlink()
    nvim.press("▣")
    assert nvim.until(lambda: nvim.opened)[0].endswith(".png")
    nvim.press("[Edit this image]")
    nvim.sees("+ ")
    assert nvim.filetype == "oar-composer"
