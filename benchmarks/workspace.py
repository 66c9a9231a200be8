"""Snapshots and file completion in a large repository: `python -m benchmarks.workspace [FILES]`."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from oar_ls.core.changes.snapshots import Snapshots
from oar_ls.core.context import completion
from oar_ls.core.context.files import FolderFiles
from oar_ls.store.paths import Paths

RUNS = 9
WORDS = (
    "account api auth button cache client config core data editor event form handler index layout model parser "
    "query render router schema server session store style table theme token user view widget worker"
)
QUERIES = ("", "s", "router", "core/ses", "usrsesn", "tokenwidgetcache", "nothing-has-this", "eeeeeeeeee")


def make_repository(folder: Path, count: int) -> list[Path]:
    """Small source files, about twenty to a directory and four levels deep."""
    chooser, words = random.Random(1), WORDS.split()
    directories = [folder.joinpath("packages", *chooser.choices(words, k=3)) for _ in range(count // 20 + 1)]
    for directory in directories:
        directory.mkdir(parents=True, exist_ok=True)
    names = (f"{'_'.join(chooser.choices(words, k=2))}{number}.py" for number in range(count))
    files = [chooser.choice(directories) / name for name in names]
    for file in files:
        file.write_text(f"# {file.name}\n" * 20)
    (folder / ".gitignore").write_text("*.pyc\nnode_modules/\nbuild/\n")
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    time.sleep(1)  # Git rereads the files that are as new as its index.
    return files


def report(
    name: str, work: Callable[[], object], runs: int = RUNS, prepare: Callable[[], object] = int
) -> None:
    times = []
    for _ in range(runs):
        prepare()
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:<44} median {statistics.median(times):8.1f} ms   worst {max(times):8.1f} ms", flush=True)


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch).resolve()
        folder = cache / "project"
        files = make_repository(folder, count)
        print(f"{count:,} files")

        def change() -> None:
            for file in random.sample(files, 5):
                file.write_text(f"{time.time()}\n")

        snapshots = Snapshots(
            Paths(cache / "oar", cache / "oar", cache / "oar", cache / "oar", portable=True), folder
        )
        report("First snapshot", snapshots.take, runs=1)
        report("Snapshot, nothing changed", snapshots.take)
        report("Snapshot, five files changed", snapshots.take, prepare=change)

        index = FolderFiles(folder, cache)
        report("First completion", partial(completion.mentions, "@s", index), runs=1)
        for query in QUERIES:
            report(f"Completion of @{query}", partial(completion.mentions, f"@{query}", index))


if __name__ == "__main__":
    main()
