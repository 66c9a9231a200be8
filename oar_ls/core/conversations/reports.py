"""What each of an agent's updates does to its conversation."""

from typing import TYPE_CHECKING

from oar_ls.core.conversations import compaction
from oar_ls.core.conversations.spending import Booking
from oar_ls.providers import updates
from oar_ls.providers.requests import ToolCall

if TYPE_CHECKING:
    from oar_ls.core.conversations.runner import Runner


def take(runner: "Runner", update: updates.Update) -> None:
    record, transcriber, turn = runner.record, runner.transcriber, runner.turn
    if turn:
        turn.heard(output=isinstance(update, _OUTPUT))

    match update:
        case updates.Text():
            if turn and turn.summary is not None:
                turn.summary.take(update)
            else:
                transcriber.text(update)
        case updates.ToolStarted(call):
            if not (turn and turn.summary is not None):
                transcriber.tool_started(call)
            if record.conversation.capabilities.modes == "instruction":
                runner.group.start_soon(_track_ungated, runner, call)
        case updates.ToolOutput():
            transcriber.tool_output(update)
        case updates.ToolEnded():
            transcriber.tool_ended(update)
            runner.gate.forget(update.id)
            if runner.tracking.tracker:
                runner.tracking.tracker.after(update.id)
        case updates.TaskChanged():
            transcriber.task(update)
            if update.status != "running":
                runner.chore(runner.tasks.keep_console, record.memory.key(update.id))
            runner.wake()
        case updates.Picture():
            transcriber.picture(update)
        case updates.Notice():
            transcriber.notice(update)
        case updates.Resumable(token):
            record.remember(resume=token)
        case updates.CommandsListed(commands):
            record.remember(commands=list(commands))
        case updates.TodosChanged(todos):
            record.update(todos=list(todos))
        case updates.ContextChanged(context):
            record.update(context=context)
        case updates.LimitsChanged(meters):
            runner.services.usage.limits(record.conversation.provider, meters)
        case updates.Spent() | updates.Settled():
            for booking in runner.spending.bookings(update):
                runner.group.start_soon(_book, runner, booking)
        case updates.Compacted(before, after):
            transcriber.compaction(compaction.marker(before, after))
            if turn and turn.summary is None and not turn.stopped:
                record.set_steerable(record.conversation.capabilities.steer)
        case updates.TurnStarted():
            if turn is None:
                runner.start(None, "followUp")
        case updates.Delivered(prompt_id) if turn:
            turn.delivered(prompt_id)
        case updates.TurnEnded(error) if turn:
            turn.end(error)
        case updates.PlanProposed(text) if turn:
            turn.plan = text
        case updates.Activity(text) if turn:
            record.update_turn(turn.id, activity=text)
        case updates.Compacting() if turn:
            with record.change():
                record.update_turn(turn.id, activity="Compacting the conversation")
                record.set_steerable(False)


_OUTPUT = (updates.Text, updates.ToolStarted, updates.Picture, updates.Compacted)


async def _track_ungated(runner: "Runner", call: ToolCall) -> None:
    turn = runner.turn
    if turn and turn.tracker and call.kind == "edit":
        await turn.tracker.before(call)


async def _book(runner: "Runner", booking: Booking) -> None:
    await runner.spending.book(booking)
    turn_id = booking[0]
    if not (runner.turn and runner.turn.id == turn_id):
        runner.record.update_turn(turn_id, usage=await runner.spending.total(turn_id))
