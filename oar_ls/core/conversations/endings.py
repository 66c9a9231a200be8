"""What is written when a turn ends, however it does."""

from typing import TYPE_CHECKING, Any

from attrs import evolve

from oar_ls.core.conversations import buttons, compaction
from oar_ls.core.conversations.seed import seed
from oar_ls.core.conversations.state import is_live
from oar_ls.protocol.common import now
from oar_ls.protocol.conversation import Failure, TurnStatus
from oar_ls.protocol.items import Item
from oar_ls.providers.updates import AgentError, Notice

if TYPE_CHECKING:
    from oar_ls.core.conversations.runner import Runner
    from oar_ls.core.conversations.turn import LiveTurn


async def close_turn(runner: "Runner", turn: "LiveTurn") -> None:
    record = runner.record
    tracker = runner.tracking.hand_in()
    changes = await tracker.finish() if tracker else None
    usage = await runner.spending.total(turn.id)
    if usage and not (usage.input_tokens or usage.output_tokens or usage.cache_read_tokens or usage.cost_usd):
        usage = None
    error = turn.error
    if turn.summary is not None and not (error or turn.stopped or str(turn.summary)):
        error = AgentError("other", "The agent wrote no summary, so the conversation stays as it was.")
    status: TurnStatus = "stopped" if turn.stopped else "completed"
    if error:
        status = "paused" if error.code == "usageLimit" else "failed"
        runner.services.accounts.failed(record.conversation.provider, error.code)

    with record.change():
        _settle_messages(runner, turn, status)
        runner.transcriber.end_turn(
            "completed" if status == "completed" else "stopped" if turn.stopped else "interrupted"
        )
        if status != "completed" or not any(task.kind == "subagent" for task in record.tasks.values()):
            runner.cards.expire("the turn has ended")
        if status == "completed" and turn.summary is not None:
            _compact(runner, str(turn.summary))
        elif status == "completed" and (plan := turn.plan or _reply_as_plan(runner, turn)):
            runner.cards.show_plan(plan)
        if tracker and tracker.warning:
            runner.transcriber.notice(Notice(tracker.warning, warning=True))
        if error:
            runner.queue.hold()
        watchers = runner.services.editors.presence.watchers(record.id)
        record.remember(unread=status == "completed" and all(watchers.values()))
        resumes_at = turn.resumes_at if status == "paused" else None
        _write_end(runner, turn.id, status, error, usage=usage, changes=changes, resumes_at=resumes_at)


def mark_interrupted(runner: "Runner") -> None:
    """Closes what a server left open: its own as it exits, or a dead one's."""
    record = runner.record
    with record.change():
        runner.cards.expire("the agent that asked is gone")
        runner.transcriber.end_tasks()
        runner.transcriber.end_turn("interrupted")
        for message in record.items("sending"):
            runner.queue.give_back(message)
        if record.turn and is_live(record.turn):
            runner.queue.hold()
            record.remember(cut_off_at=record.memory.cut_off_at or now())
            error = AgentError("crashed", "The server that was running this turn has ended.")
            _write_end(runner, record.turn.id, "interrupted", error)


def set_resume(runner: "Runner", at: int | None) -> None:
    """Has the last turn, which is paused, go on by itself at that time, or not at all."""
    record = runner.record
    if (turn := record.turn) and turn.failure and turn.resumes_at != at:
        error = AgentError(turn.failure.code, turn.failure.message, resets_at=turn.failure.resets_at)
        failure = buttons.failure(
            runner.services.accounts, record.conversation, turn.id, error, resumes=at is not None
        )
        record.update_turn(turn.id, resumes_at=at, failure=failure)


def _write_end(
    runner: "Runner", turn_id: str, status: TurnStatus, error: AgentError | None, **fields: Any
) -> None:
    record = runner.record
    resumes = fields.get("resumes_at") is not None
    failure = error and buttons.failure(
        runner.services.accounts, record.conversation, turn_id, error, resumes=resumes
    )
    record.set_steerable(False)
    record.update(updated_at=now())
    record.update_turn(
        turn_id, status=status, ended_at=now(), activity=None, quiet_since=None, failure=failure, **fields
    )


def _settle_messages(runner: "Runner", turn: "LiveTurn", status: TurnStatus) -> None:
    """A steer that missed its turn is queued. One that Stop cut off, and a prompt that never arrived, are not."""
    missed = []
    for message in runner.record.items("sending"):
        is_opener = isinstance(turn.opener, Item) and message.id == turn.opener.id
        if is_opener and status == "completed":
            runner.record.put(message, status="delivered")
        elif is_opener or turn.cut_off:
            runner.queue.give_back(message)
        else:
            missed.append(message)
    runner.queue.add_first(*missed)


def _compact(runner: "Runner", summary: str) -> None:
    record = runner.record
    context = record.conversation.context
    before = context.used if context else compaction.estimate(seed(record.history))
    runner.transcriber.compaction(compaction.summary_marker(before, summary), summary)
    runner.reset_session()
    runner.agent.forget_session()
    record.update(context=None)


def _reply_as_plan(runner: "Runner", turn: "LiveTurn") -> str | None:
    if turn.mode not in runner.reply_is_plan or runner.gate.approvals:
        return None
    last = next((item for item in runner.record.history.newest_first() if item.kind != "user"), None)
    return last.text if last and last.kind == "reply" and last.turn_id == turn.id else None


def without_buttons(failure: Failure) -> Failure:
    """For a failure that the conversation has moved on from."""
    return evolve(failure, actions=[])
