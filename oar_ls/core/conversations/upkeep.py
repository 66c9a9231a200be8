"""The orders that look after a conversation: its name and settings, its tasks, undo, and deleting it."""

import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import anyio
from attrs import frozen

from oar_ls.core.conversations import messaging
from oar_ls.core.conversations.orders import internal, order
from oar_ls.core.conversations.runner import Runner
from oar_ls.core.trust import real_folder
from oar_ls.protocol import chat, methods
from oar_ls.protocol.changes import UndoParams, UndoResult
from oar_ls.protocol.common import Empty
from oar_ls.protocol.errors import OarError
from oar_ls.providers.catalog import DEFAULT
from oar_ls.store.signals import Topic

_LONGEST_TITLE = 200
_STOP_SECONDS = 6


@frozen(kw_only=True)
class Vacate(chat.ConversationRef):
    provider: str


VACATE = internal("vacate", Vacate, Empty)


@order(methods.CONVERSATION_UPDATE)
async def update(runner: Runner, params: chat.UpdateParams) -> None:
    record = runner.record
    title = (
        record.conversation.title if params.title is None else " ".join(params.title.split())[:_LONGEST_TITLE]
    )
    folder = record.conversation.folder if params.folder is None else real_folder(params.folder)
    if not title:
        raise OarError("invalid", "The title is empty.")
    if folder != record.conversation.folder:
        if not Path(folder).is_dir():
            raise OarError("notFound", f"There is no folder {folder}.")
        messaging.require_idle(runner, "change its folder", confirmed=params.confirmed)
    if params.picks:
        messaging.pick(runner, params.picks, confirmed=params.confirmed)
    with record.change():
        if folder != record.conversation.folder:
            runner.dismiss_agent()
            runner.tracking.hand_in()
        record.update(title=title, folder=folder, folder_missing=not Path(folder).is_dir())
        if params.archived is not None:
            record.update(archived=params.archived)
        if params.read is not None:
            record.remember(unread=not params.read)


@order(VACATE)
async def vacate(runner: Runner, params: Vacate) -> None:
    conversation = runner.record.conversation
    if conversation.provider == params.provider and not conversation.started:
        messaging.pick(runner, {"provider": DEFAULT.id}, confirmed=True)


@order(methods.CONVERSATION_DELETE)
async def delete(runner: Runner, params: chat.ConversationRef) -> None:
    services, conversation_id = runner.services, params.conversation_id
    runner.stop()
    with anyio.move_on_after(_STOP_SECONDS):
        await runner.turn_closed()
    runner.dismiss_agent()
    followers = services.editors.presence.followers(conversation_id)
    services.listing.delete(conversation_id)
    runner.group.cancel_scope.cancel()
    services.store.signals.send(conversation_id, followers)
    services.store.signals.broadcast(Topic.LIST)
    with anyio.CancelScope(shield=True):
        await runner.agent.gone()
        with suppress(OSError):  # Windows keeps a file that is open.
            services.store.paths.conversation_lock(conversation_id).unlink()
        await services.previews.close(conversation_id)
        await services.changes.forget(conversation_id)
        for folder in (runner.record.files, services.store.paths.drafts / conversation_id):
            await anyio.to_thread.run_sync(shutil.rmtree, folder, True)


@order(methods.TURN_UNDO)
async def undo(runner: Runner, params: UndoParams) -> UndoResult:
    return await _restore(runner, params, runner.services.changes.undo)


@order(methods.TURN_REDO)
async def redo(runner: Runner, params: UndoParams) -> UndoResult:
    return await _restore(runner, params, runner.services.changes.redo)


async def _restore(
    runner: Runner,
    params: UndoParams,
    restore: Callable[[UndoParams, Callable[[Path], bool], Path], Awaitable[UndoResult]],
) -> UndoResult:
    if runner.turn:
        raise OarError("busy", "Wait for the turn to end, or stop it, before you undo or redo.")
    if runner.record.history.turn(params.turn_id) is None:
        raise OarError("notFound", "There is no such turn in this conversation.")
    async with runner.restoring:
        result = await restore(
            params, runner.services.editors.is_unsaved, Path(runner.record.conversation.folder)
        )
    runner.record.update_turn(
        params.turn_id, changes=await runner.services.changes.summary(runner.record.id, params.turn_id)
    )
    return result


@order(methods.TASK_STOP)
async def stop_task(runner: Runner, params: chat.TaskRef) -> None:
    await runner.tasks.stop(params.task_id)


@order(methods.TASK_OUTPUT)
async def task_output(runner: Runner, params: chat.TaskOutputParams) -> chat.OutputPage:
    return await runner.tasks.console(params.task_id, params.offset)
