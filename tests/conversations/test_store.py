"""A store that is full, damaged, newer, older, or in the wrong place."""

import resource
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from oar_ls.protocol.errors import OarError
from oar_ls.store import formats
from oar_ls.store.paths import Paths
from oar_ls.store.servers import process_id
from oar_ls.store.shared import open_store
from tests.support.client import refusal
from tests.vendors.script import Say


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.setenv("OAR_HOME", str(tmp_path))
    return Paths.find()


def test_nothing_is_acknowledged_while_the_disk_is_full(own_stage):
    stage, chat = own_stage, own_stage.chat()
    chat.run(stage.cue(Say("Before.")))
    server, cue = psutil.Process(stage.client.process.pid), stage.cue(Say("After."))
    server.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert refusal(chat.send, cue, messageId="again").code == "storage"
    server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert not stage.script.heard(cue)

    chat.run(cue, messageId="again")
    assert stage.client.open(chat.id).reply().split() == ["Before.", "After."]


def test_a_damaged_database_is_set_aside_and_the_user_is_told(home):
    data = home.oar / "data"
    data.mkdir(parents=True)
    (data / "history.db").write_bytes(b"not a database" * 100)
    client = home.connect()
    assert client.request("oar/conversation/list") == {"conversations": []}
    (aside,) = data.glob("history.damaged-*.db")
    assert aside.read_bytes() == b"not a database" * 100
    assert any(str(aside) in each["params"].get("message", "") for each in client.notifications)


def test_a_newer_store_is_refused_untouched(paths):
    paths.create()
    with closing(sqlite3.connect(paths.database)) as db:
        db.execute("PRAGMA user_version = 999")
    before = paths.database.read_bytes()
    with pytest.raises(OarError, match="newer oar-ls"), open_store(paths):
        pass
    assert paths.database.read_bytes() == before


def test_a_migration_waits_for_older_servers_and_makes_a_backup(paths, tmp_path, monkeypatch):
    step = tmp_path / "next"
    step.mkdir()
    (step / "trust.sql").write_text("ALTER TABLE trust ADD COLUMN since INTEGER")
    with open_store(paths) as old:
        old.db.run("INSERT INTO trust VALUES ('/project', 1)")
        version = len(formats.MIGRATIONS)
        monkeypatch.setattr(formats, "MIGRATIONS", [*formats.MIGRATIONS, step])
        with (
            pytest.raises(OarError, match=f"process id {process_id(old.servers.me)} finish"),
            open_store(paths),
        ):
            pass
    with open_store(paths) as new:
        assert new.db.all("SELECT * FROM trust") == [("/project", 1, None)]
    with closing(sqlite3.connect(paths.data / f"history.format-{version}.db")) as backup:
        assert backup.execute("SELECT * FROM trust").fetchall() == [("/project", 1)]


def test_a_network_file_system_is_refused(paths, tmp_path, monkeypatch):
    mounts = [
        SimpleNamespace(mountpoint=point, fstype=kind, opts="rw")
        for point, kind in (("/", "ext4"), (str(tmp_path), "nfs4"))
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with pytest.raises(OarError, match=r"nfs4.*OAR_HOME"), open_store(paths):
        pass
    assert not paths.database.exists()
