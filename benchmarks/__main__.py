import argparse
import os
import platform
import subprocess
import sys

from benchmarks import peers, wide
from benchmarks.contenders import CONTENDERS

PROGRAMS = {"snapshots": "workspace", "neovim": "editors.neovim", "vscode": "editors.vscode"}
PARTS = ["peers", *wide.PARTS, *PROGRAMS]
GROUPS = {"wide": ["store", "providers", "load"], "editors": ["neovim", "vscode"]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Prints Markdown tables.")
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"any of {', '.join([*PARTS, *GROUPS])}. By default peers, and wide: {', '.join(GROUPS['wide'])}",
    )
    parser.add_argument(
        "--runs", type=int, default=3, help="for peers: measurements of a slow figure in a round"
    )
    parser.add_argument("--rounds", type=int, default=3, help="for peers: turns that each takes at a trial")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS), help="for peers")
    parser.add_argument(
        "--trials", nargs="+", choices=peers.TRIALS, default=list(peers.TRIALS), help="for peers"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes of the wide parts")
    options = parser.parse_args()
    named = options.parts or ["peers", "wide"]
    parts = [part for name in named for part in GROUPS.get(name, [name])]
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")

    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}", flush=True)
    for part in parts:
        if part == "peers":
            peers.run(options.only, options.trials, options.runs, options.rounds)
        elif part in PROGRAMS:
            subprocess.run([sys.executable, "-m", f"benchmarks.{PROGRAMS[part]}"], check=True)
        else:
            wide.run(part, options.scale)


if __name__ == "__main__":
    main()
