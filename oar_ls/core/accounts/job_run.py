"""Running one install or sign-in, and reading its output."""

import re
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from attrs import evolve, frozen

from oar_ls.protocol.provider import Job
from oar_ls.providers.process import spawn, spawn_in_terminal
from oar_ls.providers.row import Command

_KEPT_BYTES = 64_000
_PAUSE_SECONDS = 0.1
_ESCAPES = re.compile(
    r"\x1b(?:\][^\x07\x1b]*(?:\x07|\x1b\\)?|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])|[\0-\b\v\f\x0e-\x1f]"
)
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])|\r", re.MULTILINE)
_LINK = re.compile(r"""https?://[^\s<>"']*[^\s<>"'.,;:)](?=[>"'.,;:)]*\s)""")
_ENDED = (anyio.EndOfStream, anyio.ClosedResourceError, anyio.BrokenResourceError)


@frozen
class _Child:
    receive: Callable[[], Awaitable[bytes]]
    send: Callable[[bytes], Awaitable[None]]
    wait: Callable[[], Awaitable[int]]


class JobRun:
    def __init__(self, job: Job, command: Command, publish: Callable[[Job], None], *, signs_in: bool) -> None:
        self.job = job
        self.scope = anyio.CancelScope()
        self.ended = anyio.Event()
        self._command = command
        self._publish = publish
        self._signs_in = signs_in
        self._child: _Child | None = None
        self._printed = b""
        self._typed: list[str] = []
        self._keystrokes = list(command.keystrokes)

    async def run(self, argv: Sequence[str], env: dict[str, str]) -> Job:
        """Returns the finished job, which is the caller's to publish."""
        job = evolve(self.job, status="stopped")
        with self.scope:
            try:
                async with self._spawn(argv, env) as self._child, anyio.create_task_group() as group:
                    group.start_soon(self._read, self._child, read := anyio.Event())
                    code = await self._child.wait()
                    with anyio.move_on_after(1):  # A child that it left behind may hold the pipe.
                        await read.wait()
                    group.cancel_scope.cancel()
                last = f"\nIt ended with exit code {code}." if code else ""
            except OSError as error:
                last = f"It could not be started: {error}"
            job = evolve(self.job, status="failed" if last else "completed")
            self._printed += last.encode()
        return evolve(job, output=self._text(), url=None, code=None, input_label=None)

    async def type_line(self, text: str) -> None:
        self._typed.append(line := "".join(text.strip().splitlines()))
        await self._send(line + ("\r" if self._command.terminal else "\n"))

    @asynccontextmanager
    async def _spawn(self, argv: Sequence[str], env: dict[str, str]) -> AsyncIterator[_Child]:
        """In the home folder: a project's own `.npmrc` or agent settings must have no say."""
        if self._command.terminal:
            async with spawn_in_terminal(argv, env=env, cwd=Path.home()) as terminal:
                yield _Child(terminal.receive, terminal.send, terminal.wait)
            return
        pipe = subprocess.PIPE
        async with spawn(
            argv, env=env, cwd=Path.home(), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdin
            assert process.stdout
            if not (self._command.input_label or self._keystrokes):
                await process.stdin.aclose()
            yield _Child(process.stdout.receive, process.stdin.send, process.wait)

    async def _read(self, child: _Child, read: anyio.Event) -> None:
        with suppress(*_ENDED):
            while chunk := await child.receive():
                self._printed = (self._printed + chunk)[-_KEPT_BYTES:]
                await self._react(self._text())
                await anyio.sleep(_PAUSE_SECONDS)
        read.set()

    async def _react(self, text: str) -> None:
        job = evolve(self.job, output=text, input_label=self._command.input_label)
        if self._signs_in:
            links = _LINK.findall(text)
            # A CLI that listens on loopback for the browser's return prints that address too.
            link = next((each for each in links if each.startswith("https")), links[0] if links else None)
            code = re.search(self._command.code_pattern, text) if self._command.code_pattern else None
            job = evolve(
                job,
                url=job.url if job.url and job.url.startswith("https") else link,
                code=code[1] if code else job.code,
            )
        if job != self.job:
            self.job = job
            self._publish(job)
        for pair in [pair for pair in self._keystrokes if re.search(pair[0], text)]:
            self._keystrokes.remove(pair)
            await self._send(pair[1])

    async def _send(self, text: str) -> None:
        if self._child:
            with suppress(OSError, *_ENDED):
                await self._child.send(text.encode())

    def _text(self) -> str:
        text = _OVERWRITTEN.sub("", _ESCAPES.sub("", self._printed.decode(errors="replace")))
        for line in self._typed:
            if len(line) >= 8:
                text = text.replace(line, "[hidden]")
        return text
