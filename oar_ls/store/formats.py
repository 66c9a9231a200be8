"""Opening the database: its format version, migrations, and what to do about damage."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from oar_ls.protocol.errors import OarError
from oar_ls.store.database import Database, damage_mark
from oar_ls.store.servers import process_id

MIGRATIONS = [Path(__file__).parent / "schema"]
"""For each format version, the folder of scripts that lead to it. A released one never changes."""

_NETWORK_FILE_SYSTEMS = (
    "nfs",
    "cifs",
    "smb",
    "afp",
    "afs",
    "webdav",
    "davfs",
    "fuse.sshfs",
    "ceph",
    "lustre",
)


def open_database(path: Path, others: Sequence[str]) -> tuple[Database, Path | None]:
    """Call under the gate, with the other live servers. Also returns where a damaged file was put."""
    if not path.exists():
        _refuse_network(path.parent)
    if not damage_mark(path).exists():
        try:
            return _open(path, others), None
        except OarError:
            if not damage_mark(path).exists():
                raise
    if others:
        raise OarError("storage", f"The history in {path} is damaged. To set it aside, {_first_end(others)}.")
    aside = _set_aside(path)
    return _open(path, others), aside


def _open(path: Path, others: Sequence[str]) -> Database:
    db = Database(path)
    try:
        _migrate(db, others)
        db.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
        db.run("PRAGMA secure_delete = FAST")
    except OarError:
        db.close()
        raise
    return db


def _migrate(db: Database, others: Sequence[str]) -> None:
    version = db.one("PRAGMA user_version")
    if version == len(MIGRATIONS):
        return
    if version > len(MIGRATIONS):
        raise OarError(
            "storage", f"The history in {db.path} is from a newer oar-ls. Update oar-ls to open it."
        )
    if others:
        raise OarError(
            "storage", f"The history has to be upgraded for this oar-ls. First {_first_end(others)}."
        )
    if version:
        with closing(sqlite3.connect(db.path.with_suffix(f".format-{version}.db"))) as backup:
            db.connection.backup(backup)
    scripts = (script for folder in MIGRATIONS[version:] for script in sorted(folder.glob("*.sql")))
    steps = ";\n".join(script.read_text("utf-8") for script in scripts)
    db.script(f"BEGIN; {steps}; PRAGMA user_version = {len(MIGRATIONS)}; COMMIT")


def _first_end(others: Sequence[str]) -> str:
    ids = ", ".join(str(process_id(server)) for server in others)
    return (
        f"let the oar-ls server with the process id {ids} finish, or close its window and run `oar-ls stop`"
    )


def _set_aside(path: Path) -> Path:
    aside = path.with_suffix(f".damaged-{time.strftime('%Y%m%d-%H%M%S')}.db")
    for ending in ("", "-wal", "-shm"):
        if (part := Path(f"{path}{ending}")).exists():
            part.rename(f"{aside}{ending}")
    damage_mark(path).unlink()
    return aside


def _refuse_network(folder: Path) -> None:
    import psutil

    mounts = [
        mount
        for mount in psutil.disk_partitions(all=True)
        if folder.resolve().is_relative_to(mount.mountpoint)
    ]
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    if mount and (mount.fstype.startswith(_NETWORK_FILE_SYSTEMS) or "remote" in mount.opts.split(",")):
        raise OarError(
            "storage",
            f"{folder} is on a network file system ({mount.fstype}), where the history would not be safe. "
            "Set OAR_HOME to a folder on a local disk.",
        )
