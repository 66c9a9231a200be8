"""Installs and sign-ins: fixed commands that one window runs and every window can watch."""

import shlex
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import anyio.to_thread
from attrs import evolve

from oar_ls.core.accounts import buttons
from oar_ls.core.accounts.checks import Checks
from oar_ls.core.accounts.clis import Clis
from oar_ls.core.accounts.job_run import JobRun
from oar_ls.core.accounts.settings import table_of
from oar_ls.core.accounts.setup import Setup
from oar_ls.core.accounts.setups import Setups
from oar_ls.core.background import Background
from oar_ls.core.exchange import Exchange
from oar_ls.protocol import methods
from oar_ls.protocol.common import Empty
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.provider import Job, JobInputParams, JobKind, JobRef, StartJobParams
from oar_ls.providers import programs
from oar_ls.providers.process import environment
from oar_ls.providers.row import Program
from oar_ls.store.jobs import JobTable, StoredJob
from oar_ls.store.locks import Lock
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic

_INSTALLS = ("install", "update", "nativeInstall")
_TITLES: dict[JobKind, str] = {
    "install": "Install {program}",
    "update": "Update {program}",
    "nativeInstall": "Switch {program} to its native installer",
    "signIn": "Sign in to {provider}",
    "signOut": "Sign out of {provider}",
}


class Jobs:
    def __init__(
        self,
        store: Store,
        background: Background,
        exchange: Exchange,
        setups: Setups,
        checks: Checks,
        clis: Clis,
    ) -> None:
        self._store = store
        self._table = JobTable(store.db)
        self._background = background
        self._exchange = exchange
        self._setups = setups
        self._checks = checks
        self._clis = clis
        self._runs: dict[str, JobRun] = {}
        self.installing: JobRun | None = None
        exchange.answer(methods.JOB_INPUT, self.give_input)
        exchange.answer(methods.JOB_STOP, self.stop)

    def by_page(self) -> dict[str, StoredJob]:
        """Marks as failed a job whose server has died."""
        for stored in self._table.all():
            if stored.job.status == "running" and not self._store.servers.is_alive(stored.server):
                output = f"{stored.job.output}\nThe window that ran this has closed.".lstrip()
                self._publish(Job(id=stored.job.id, title=stored.job.title, status="failed", output=output))
        return {stored.page: stored for stored in self._table.all()}

    async def start(self, params: StartJobParams) -> JobRef:
        self._setups.look_again()
        setup, kind = self._setups.get(params.provider), params.kind
        if kind in _INSTALLS:
            setup = self._setups.get(setup.program_page.id)
        row, program = setup.row, setup.row.program
        if not (program and row.shows_program and self._clis.offers(setup, kind)):
            raise OarError("unsupported", f"{row.name} does not offer {buttons.JOB_LABELS[kind]}.")
        command = program.commands[kind]
        title = _TITLES[kind].format(program=program.name, provider=row.name)
        self._claim(setup, kind).close()
        runner = await self._locate(setup, program, command.argv[0])
        argv = [str(runner), *command.argv[1:]]
        if argv[-1] == program.executable:  # A helper of the adapter's is handed the program.
            argv[-1] = str(await self._locate(setup, program, program.executable))
        if kind in _INSTALLS and not params.confirmed:
            folder = await programs.folder_written(program, command, runner)
            question = f"{title}? This runs:\n\n{shlex.join(command.argv)}\n\nIt writes to {folder}"
            raise OarError("confirmationNeeded", question)

        claim = self._claim(setup, kind)
        job = Job(id=uuid.uuid4().hex, title=title, status="running")
        with ExitStack() as on_error:
            on_error.push(claim)
            self._table.add(row.id, self._store.servers.me, job)
            on_error.pop_all()
        run = self._runs[job.id] = JobRun(job, command, self._publish, signs_in=kind == "signIn")
        if kind in _INSTALLS:
            self.installing = run
        self._background.start(self._run, run, claim, setup, kind, argv, programs.job_variables(program))
        self._store.signals.broadcast(Topic.JOBS)
        return JobRef(job_id=job.id)

    async def give_input(self, params: JobInputParams) -> Empty:
        stored = self._find(params.job_id)
        if not stored.job.input_label:
            raise OarError("invalid", f"{stored.job.title} is not waiting for input.")
        if run := self._runs.get(params.job_id):
            await run.type_line(params.text)
        elif stored.server != self._store.servers.me:
            await self._exchange.call(stored.server, methods.JOB_INPUT, params)
        return Empty()

    async def stop(self, params: JobRef) -> Empty:
        stored = self._find(params.job_id)
        if run := self._runs.get(params.job_id):
            run.scope.cancel()
            await run.ended.wait()
        elif stored.job.status == "running" and stored.server != self._store.servers.me:
            await self._exchange.call(stored.server, methods.JOB_STOP, params)
        else:
            self._table.remove(params.job_id)
            self._store.signals.broadcast(Topic.JOBS)
        return Empty()

    def _find(self, job_id: str) -> StoredJob:
        for stored in self.by_page().values():
            if stored.job.id == job_id:
                return stored
        raise OarError("notFound", "That install or sign-in is over.")

    def _claim(self, setup: Setup, kind: JobKind) -> ExitStack:
        """One job on a page at a time, and one install in all."""
        names = [f"job-{setup.row.id}", *(["install"] if kind in _INSTALLS else [])]
        with ExitStack() as locks:
            for name in names:
                if not (lock := Lock.attempt(self._store.paths.locks / name)):
                    raise self._busy(setup)
                locks.enter_context(lock)
            return locks.pop_all()

    def _busy(self, setup: Setup) -> OarError:
        running = {page: each.job for page, each in self.by_page().items() if each.job.status == "running"}
        page = setup.row.id if setup.row.id in running else next(iter(running), None)
        if page is None:
            return OarError("busy", "Another install is running. Wait for it to end.")
        message = f"“{running[page].title}” is still running. Wait for it to end, or stop it."
        return OarError("busy", message, [buttons.settings(self._setups.get(page).row)])

    async def _locate(self, setup: Setup, program: Program, word: str) -> Path:
        if word != program.executable:
            if found := programs.find(word):
                return found
            raise OarError("notFound", f"This needs `{word}`, which was not found. Install that first.")
        if setup.program:
            return setup.program
        missing = setup.program_missing()
        if not missing and program.fallback and (bundled := await anyio.to_thread.run_sync(program.fallback)):
            return Path(bundled)
        text = missing.text if missing else programs.not_found(program)
        raise OarError("notFound", text, buttons.fixes(setup, "programMissing"))

    async def _run(
        self,
        run: JobRun,
        claim: ExitStack,
        setup: Setup,
        kind: JobKind,
        argv: list[str],
        variables: list[str],
    ) -> None:
        job = evolve(run.job, status="failed")
        try:
            # The editor opens the link: a browser that the CLI started would be ended with the job.
            job = await run.run(argv, environment(*variables, BROWSER="true"))
            if job.status == "completed" and kind == "signIn" and not setup.enabled:
                switch = {(*table_of(setup.row), "enabled"): True}
                with suppress(OarError):  # The page names what is wrong with the file.
                    await anyio.to_thread.run_sync(self._setups.file.write, switch)
        finally:
            claim.close()
            del self._runs[job.id]
            if self.installing is run:
                self.installing = None
            run.ended.set()
            self._publish(job)
        self._setups.look_again()
        self._checks.start(setup.row.id, again=True)
        self._store.signals.broadcast(Topic.PROVIDERS)

    def _publish(self, job: Job) -> None:
        self._table.update(job)
        self._store.signals.broadcast(Topic.JOBS)
