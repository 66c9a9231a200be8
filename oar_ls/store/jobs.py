"""Installs and sign-ins, where every window can see them."""

from attrs import frozen

from oar_ls.protocol.convert import dumps, loads
from oar_ls.protocol.provider import Job
from oar_ls.store.database import Database


@frozen
class StoredJob:
    page: str
    server: str
    job: Job


class JobTable:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[StoredJob]:
        rows = self._db.all("SELECT page, server, data FROM jobs")
        return [StoredJob(page, server, loads(data, Job)) for page, server, data in rows]

    def add(self, page: str, server: str, job: Job) -> None:
        self._db.run("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)", page, job.id, server, dumps(job))

    def update(self, job: Job) -> None:
        self._db.run("UPDATE jobs SET data = ? WHERE id = ?", dumps(job), job.id)

    def remove(self, job_id: str) -> None:
        self._db.run("DELETE FROM jobs WHERE id = ?", job_id)
