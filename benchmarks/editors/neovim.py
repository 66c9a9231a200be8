"""Neovim: what the plugin adds to start-up, opening a 5,000-message chat, and streaming into it."""

import re
import subprocess
import tempfile
from pathlib import Path
from statistics import median, quantiles

from benchmarks.report import number, progress, table
from benchmarks.seed import seed
from tests.neovim.driver import PLUGIN, Neovim
from tests.support import tools
from tests.support.home import Home
from tests.vendors.script import Say

MESSAGES, RUNS, CHUNKS = 5000, 11, 2000
SECTION = (
    "## A heading\n\nSome **prose** with `code` in it, long enough to wrap in the panel at least once.\n\n"
    "```python\n"
    + "def total(prices):\n    return sum(price * 2 for price in prices)  # doubled\n" * 8
    + "```\n\n"
)

OPEN = """
local id = ...
local async = require('oar.async')
_G.took = nil
async.run(function()
  local start = vim.uv.hrtime()
  require('oar.chat').open(id)
  vim.cmd.redraw()
  _G.took = (vim.uv.hrtime() - start) / 1e6
end)
"""

# A frame is all the time that Neovim is busy from one redraw to the next: decoding, applying and drawing.
WATCH = """
_G.frames = {}
vim.uv.loop_configure('metrics_idle_time')
local function busy() return (vim.uv.hrtime() - vim.uv.metrics_idle_time()) / 1e6 end
local last = busy()
vim.api.nvim_set_decoration_provider(vim.api.nvim_create_namespace('frames'), {
  on_end = function()
    table.insert(frames, busy() - last)
    last = busy()
  end,
})
"""

# Polling for the end would add its own work to the frames.
TELL_END = """
local channel = ...
frames = {}
vim.api.nvim_create_autocmd('User', { pattern = 'OarTurnEnded', once = true, callback = function()
  vim.rpcnotify(channel, 'ended')
end })
"""


def start_up(home: Home) -> float:
    log = home.root / "startup.log"
    command = [
        tools.nvim(),
        "--clean",
        "--headless",
        "--cmd",
        f"set rtp^={PLUGIN}",
        "--startuptime",
        log,
        "+q",
    ]
    for _ in range(RUNS):
        subprocess.run(command, env=home.env, check=True)
    return median(map(float, re.findall(r"([\d.]+) +[\d.]+: sourcing .*plugin/oar\.lua", log.read_text())))


def opening(nvim: Neovim, conversation_id: str) -> float:
    nvim.new()
    nvim.lua(OPEN, conversation_id)
    return float(nvim.until(lambda: nvim.lua("return took")))


def streaming(nvim: Neovim, cue: str) -> list[float]:
    reply = Say(SECTION * 40 + cue.upper(), chunks=CHUNKS, pause=0.005)
    nvim.send(nvim.home.script.on(cue, reply))
    nvim.lua(TELL_END, nvim.api.channel_id)
    nvim.notified("ended")
    frames: list[float] = nvim.lua("return frames")
    nvim.sees(cue.upper())
    return frames


def main() -> None:
    with tempfile.TemporaryDirectory() as root, Home(Path(root)) as home:
        progress("Neovim")
        long_chat = seed(home.oar, home.folder, conversations=1, longest=MESSAGES)
        home.add("claude-api")
        client = home.connect()
        client.request("oar/folder/trust", folder=str(home.folder), trusted=False)
        client.close()
        rows = [["Added to start-up, median", f"{start_up(home):.2f}"]]
        with Neovim(home) as nvim:
            opens = [opening(nvim, long_chat) for _ in range(RUNS)]
            rows += [
                [
                    f"Open a chat of {MESSAGES:,} messages, first time, with the server running",
                    number(opens[0]),
                ]
            ]
            rows += [["The same, median", number(median(opens))]]
            nvim.lua(WATCH)
            last_page = streaming(nvim, "Stream into the last page")
            nvim.command("Oar search zeppelin")
            nvim.choose("zeppelin")
            nvim.sees("zeppelin")
            for name, frames in [
                ("last page", last_page),
                ("every page", streaming(nvim, "Stream into all")),
            ]:
                figures = (median(frames), quantiles(frames, n=100)[98], max(frames))
                label = f"A frame at 200 chunks a second, {name} loaded: median, 99th percentile, longest"
                rows += [[label, ", ".join(map(number, figures))]]
        table(["Neovim", "ms"], rows)


if __name__ == "__main__":
    main()
