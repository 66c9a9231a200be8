"""`oar-ls stop`: ends every turn and background task. A server that still has an editor stays up."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from oar_ls.cli.connection import Connection
from oar_ls.cli.launch import start_server
from oar_ls.cli.status import at_work, describe
from oar_ls.cli.terminal import write
from oar_ls.protocol import methods
from oar_ls.protocol.chat import ConversationRef, TaskRef
from oar_ls.protocol.errors import OarError

_EXIT_SECONDS = 20


def run() -> int:
    servers = at_work()
    _end({pid for pid, has_client, _ in servers if not has_client})
    if watched := [each for _, has_client, work in servers if has_client for each in work]:
        with Connection(start_server(), Path.cwd()) as connection:
            for conversation in watched:
                _stop(connection, conversation.id)
    for _, _, conversations in servers:
        for conversation in conversations:
            write(f"Stopped {describe(conversation)}\n")
    if not servers:
        write("Nothing is running.\n")
    return 0


def _end(pids: set[int]) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for pid in pids:
            with suppress(psutil.NoSuchProcess):
                end(psutil.Process(pid))
        # The store knows at once that a server has gone. Its process may stay listed until its parent looks.
        deadline = time.monotonic() + _EXIT_SECONDS
        while (pids := pids & {pid for pid, _, _ in at_work()}) and time.monotonic() < deadline:
            time.sleep(0.1)


def _stop(connection: Connection, conversation_id: str) -> None:
    reference = ConversationRef(conversation_id=conversation_id)
    connection.request(methods.TURN_STOP, reference)
    connection.request(methods.CONVERSATION_OPEN, reference)
    while not connection.events:
        connection.receive()
    tasks = connection.events[0]["event"]["tasks"]
    connection.request(methods.CONVERSATION_CLOSE, reference)
    connection.events.clear()
    for task in tasks:
        if task["status"] == "running":
            try:
                connection.request(
                    methods.TASK_STOP, TaskRef(conversation_id=conversation_id, task_id=task["id"])
                )
            except OarError as error:
                write(f"{task['title']}: {error.message}\n")
