"""Stop is never lost, and never made up."""

from tests.vendors.script import Hold, Say

# Keeps Neovim drawing until it is interrupted, or a file appears. CTRL-C interrupts only work that begins
# after Neovim has been idle, hence the delay.
BUSY = """
local channel, done = ...
require('oar.async').coalesce(50, function()
  vim.rpcnotify(channel, 'busy')
  vim.api.nvim_win_call(require('oar.panel.transcript').win(), function()
    repeat vim.cmd('normal! 0') until vim.uv.fs_stat(done)
  end)
end)()
"""


def interrupt(nvim, done):
    nvim.lua(BUSY, nvim.api.channel_id, str(done))
    nvim.notified("busy")
    nvim.api.input("<C-c>")
    done.touch()  # Neovim sometimes keeps the key for later, rather than interrupt.
    nvim.lua("return")


def test_ctrl_c_stops_while_neovim_is_busy_drawing(nvim, script, tmp_path):
    for number in range(1, 5):
        nvim.send(script.on(f"Keep busy {number}", Say(f"Stream {number}."), Hold()))
        nvim.sees(f"Stream {number}.", "<Esc> <C-c> stops")
        nvim.keys("<Esc>")
        nvim.sees("· <C-c> stops")
        interrupt(nvim, tmp_path / str(number))
        nvim.until(lambda stops=number: nvim.transcript.count("■ Stopped") == stops)


def test_ctrl_c_stops_nothing_from_another_mode_or_window(nvim, script, tmp_path):
    hold = Hold()
    nvim.send(script.on("Carry on regardless", Say("Going."), hold, Say("Gone.")))
    nvim.sees("Going.")
    for keys in ("", "v", ":"):
        nvim.keys(keys)
        nvim.keys("<C-c>")
        nvim.until(lambda: nvim.mode == "n")
    for number, keys in enumerate(("i", "<C-w>t", "i")):
        nvim.keys(keys)
        interrupt(nvim, tmp_path / str(number))
    nvim.command("Oar rename Not stopped")  # A Stop would have gone before it.
    nvim.sees("Not stopped")
    hold.release()
    nvim.idle()
    assert "Gone." in nvim.transcript
    assert "■" not in nvim.transcript


def test_stop_does_not_overtake_the_message(nvim, script):
    with nvim.slow_server():
        nvim.type(script.on("Never mind", Hold()))
        nvim.keys("<C-s>")
        nvim.command("Oar stop")
    nvim.sees("■ Stopped")
