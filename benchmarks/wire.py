"""A child process that speaks JSON on stdio. Every contender is driven through this same code."""

import itertools
import json
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.report import tree
from tests.support.home import Home

Message = dict[str, Any]
_LONGEST_LIFE = 180


class Wire:
    def __init__(self, command: Sequence[str | Path], home: Home, *, framed: bool = False) -> None:
        with (home.root / "stderr.log").open("ab") as log:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=log, env=home.env, cwd=home.folder
            )
        assert self.process.stdin
        assert self.process.stdout
        self._sink, self._source = self.process.stdin, self.process.stdout
        self._framed = framed
        self._ids = itertools.count(1)
        self._timer = threading.Timer(_LONGEST_LIFE, self.close)
        self._timer.daemon = True
        self._timer.start()

    def write(self, message: Message) -> None:
        body = json.dumps(message).encode()
        self._sink.write(
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if self._framed else body + b"\n"
        )
        self._sink.flush()

    def start(self, method: str, **params: object) -> int:
        number = next(self._ids)
        self.write({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number

    def call(self, method: str, **params: object) -> Any:
        number = self.start(method, **params)
        return next(message["result"] for message in self if answers(message, number))

    def __iter__(self) -> Iterator[Message]:
        while line := self._source.readline():
            if self._framed:
                self._source.readline()
                line = self._source.read(int(line.partition(b":")[2]))
            message = json.loads(line)
            if "id" in message and "error" in message:
                raise RuntimeError(message["error"])
            yield message
        raise RuntimeError("the process has ended")

    def close(self) -> None:
        """Leaves as an editor does, so that the child can save its work, and then ends whatever is left."""
        self._timer.cancel()
        with suppress(psutil.NoSuchProcess, BrokenPipeError):
            processes = tree(self.process.pid)
            self._sink.close()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()


def answers(message: Message, number: int) -> bool:
    return message.get("id") == number and "method" not in message
