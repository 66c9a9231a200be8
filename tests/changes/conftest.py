import itertools
import subprocess
import time

import anyio
import pytest

from oar_ls.core.background import Background
from oar_ls.core.changes import Changes
from oar_ls.core.changes.records import SLACK
from oar_ls.protocol.changes import UndoParams
from oar_ls.protocol.chat import TurnRef
from oar_ls.providers.requests import ToolCall
from oar_ls.store.paths import Paths
from oar_ls.store.shared import open_store
from tests.support.repository import write

_numbers = itertools.count()


class Turn:
    """Plays an agent's part against a tracker."""

    def __init__(self, changes, folder, conversation, gated):
        self.changes, self.folder = changes, folder
        self.ids = {"conversation_id": conversation, "turn_id": f"turn-{next(_numbers)}"}
        self.tracker = changes.track(*self.ids.values(), folder, gated=gated)

    async def start(self, kind, **fields):
        call = ToolCall(id=f"call-{next(_numbers)}", name=kind, kind=kind, **fields)
        await self.tracker.before(call)
        return call.id

    async def end(self, call_id):
        """Also lets the tracker catch up, as it does while a model thinks."""
        self.tracker.after(call_id)
        await anyio.wait_all_tasks_blocked()
        async with self.tracker._lock:
            self.pause()

    def pause(self):
        """Long enough for files' times to tell what comes next from what came before."""
        time.sleep(1.5 * SLACK / 1e9)

    async def edit(self, files):
        call_id = await self.start("edit", paths=list(files))
        write(self.folder, files)
        await self.end(call_id)

    def shell(self, command):
        subprocess.run(["bash", "-ec", command], cwd=self.folder, check=True)

    async def run(self, command):
        call_id = await self.start("command", command=command)
        self.shell(command)
        await self.end(call_id)

    async def finish(self):
        self.summary = await self.tracker.finish()
        return await self.files()

    async def files(self):
        return {file.path: file for file in (await self.changes.list(TurnRef(**self.ids))).files}

    async def undo(self, unsaved=lambda _: False, **which):
        result = await self.changes.undo(UndoParams(**self.ids, **which), unsaved)
        return result.restored, result.conflicts

    async def redo(self, **which):
        result = await self.changes.redo(UndoParams(**self.ids, **which), lambda _: False)
        return result.restored, result.conflicts


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def paths(tmp_path):
    return Paths(*(tmp_path / "oar" / name for name in ("config", "data", "cache", "logs")), portable=True)


@pytest.fixture
async def servers(paths):
    """The `Changes` of two servers on one store."""
    with open_store(paths) as one, open_store(paths) as two:
        async with anyio.create_task_group() as group:
            yield [Changes(store, Background(group)) for store in (one, two)]


@pytest.fixture
def begin(servers, folder):
    async def begin(conversation="one", *, gated=True, folder=folder):
        turn = Turn(servers[conversation != "one"], folder, conversation, gated)
        turn.pause()
        await turn.tracker.begin()
        return turn

    return begin
