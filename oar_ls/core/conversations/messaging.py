"""The orders that deliver messages: send, stop, retry, compact, the queue, and answers to cards."""

import uuid
from itertools import takewhile

from attrs import evolve, frozen

from oar_ls.core.conversations import compaction, endings, modes, picks
from oar_ls.core.conversations.answers import Answer
from oar_ls.core.conversations.orders import internal, order
from oar_ls.core.conversations.prompts import CARRY_ON, split_command
from oar_ls.core.conversations.runner import Runner
from oar_ls.protocol import chat, methods
from oar_ls.protocol.common import Empty, now
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Item
from oar_ls.providers.updates import Notice

NEW_TITLE = "New chat"
LONGEST_MESSAGE = 1_000_000
_LONGEST_TITLE = 60


@frozen(kw_only=True)
class Delivery(chat.ConversationRef):
    message: Item
    queue: bool = False
    """Wait for a turn of its own, even where it could steer."""


@frozen(kw_only=True)
class Note(chat.ItemRef):
    text: str


@frozen(kw_only=True)
class Compaction(chat.CompactParams):
    message_id: str | None = None


DELIVER = internal("deliver", Delivery, chat.SendResult)
NOTE = internal("note", Note, Empty)
COMPACT = internal("compact", Compaction, Empty)


def check_text(text: str, *, may_be_empty: bool = False) -> None:
    if len(text) > LONGEST_MESSAGE:
        raise OarError(
            "tooLarge", f"A message can have {LONGEST_MESSAGE:,} characters. Attach this as a file."
        )
    if not text.strip() and not may_be_empty:
        raise OarError("invalid", "The message is empty.")


def outcome_of(item: Item) -> chat.SendResult:
    """The answer to a message that is sent a second time."""
    if item.kind != "user":
        return chat.SendResult(outcome="command")
    return chat.SendResult(outcome="queued" if item.status in ("queued", "cancelled") else "started")


def require_idle(runner: Runner, to: str, *, confirmed: bool, warning: str | None = None) -> None:
    """For what replaces the agent's session, and so ends its background work."""
    if runner.turn:
        raise OarError("busy", f"Wait for the turn to end, or stop it, to {to}.")
    if titles := [task.title for task in runner.record.tasks.values()]:
        warning = f"This ends the work that is running in the background: {', '.join(titles)}."
    if warning and not confirmed:
        raise OarError("confirmationNeeded", f"{warning} Go on?")


def pick(runner: Runner, chosen: dict[str, str], *, confirmed: bool) -> None:
    conversation = runner.record.conversation
    fields = picks.picked(runner.services.accounts, conversation, chosen)
    if "provider" in fields:
        require_idle(runner, "change who pays", confirmed=confirmed)
        runner.dismiss_agent()
        if not conversation.started:
            runner.record.remember(commands=[])
    with runner.record.change():
        runner.gate.choose(**fields)
        if modes.is_above(conversation.mode, mode := runner.record.conversation.mode):
            runner.queue.lower_to(mode)
            _stop_if_ungated(runner)


def _stop_if_ungated(runner: Runner) -> None:
    turn = runner.turn
    if turn and turn.mode == "autopilot" and not (turn.over or turn.stopped):
        rows = {row.id: row for row in runner.services.accounts.rows()}
        if (row := rows.get(runner.record.conversation.provider)) and row.ungated_in_autopilot:
            text = f"Stopped, as {row.name} cannot switch off {row.ungated_in_autopilot} in mid-turn."
            runner.transcriber.notice(Notice(text))
            runner.stop()


@order(DELIVER, starts_turn=True)
async def deliver(runner: Runner, params: Delivery) -> chat.SendResult:
    record, message = runner.record, params.message
    if known := record.item(message.id):
        return outcome_of(known)
    with record.change():
        if record.conversation.title == NEW_TITLE:
            record.update(title=_title(message))
        record.update(started=True, archived=False, updated_at=now())
        return _route(runner, message, queue=params.queue)


@order(methods.QUEUE_RESEND, starts_turn=True)
async def resend(runner: Runner, params: chat.ItemRef) -> None:
    message = runner.record.item(params.item_id)
    if message is None or message.status != "undelivered":
        raise OarError("notFound", "That message has already been sent again.")
    _route(runner, _without_choices(message), queue=False)


def _route(runner: Runner, message: Item, *, queue: bool) -> chat.SendResult:
    conversation = runner.record.conversation
    if runner.turn is None and conversation.send_action == "send" and not (queue and conversation.queue_held):
        runner.start(message)
        return chat.SendResult(outcome="started")
    keeps_settings = (
        message.mode in (None, conversation.mode)
        and message.model in (None, conversation.model)
        and message.effort in (None, conversation.effort)
    )
    if runner.turn and conversation.send_action == "steer" and keeps_settings and not queue:
        runner.turn.steer(_without_choices(message))
        return chat.SendResult(outcome="steered")
    with runner.record.change():
        runner.queue.add(message)
        if runner.turn is None:
            runner.cards.expire_plan()
    return chat.SendResult(outcome="queued")


def _without_choices(message: Item) -> Item:
    """For one whose mode, model and effort the conversation has taken: what the user picks later stands."""
    return message if message.relayed_from else evolve(message, mode=None, model=None, effort=None)


def _title(message: Item) -> str:
    text = message.text.strip() or ", ".join(each.name or "" for each in message.attachments or ())
    line = " ".join(text.partition("\n")[0].split())
    return line if len(line) <= _LONGEST_TITLE else line[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"


@order(NOTE)
async def note(runner: Runner, params: Note) -> None:
    runner.transcriber.notice(Notice(params.text), key=params.item_id)


@order(methods.TURN_STOP)
async def stop(runner: Runner, _: chat.ConversationRef) -> None:
    runner.stop()


@order(methods.TURN_RETRY, starts_turn=True)
async def retry(runner: Runner, params: chat.RetryParams) -> None:
    turn = runner.record.turn
    if turn is None or turn.id != params.turn_id or turn.failure is None:
        raise OarError("invalid", "Only the last turn can be taken up again, and only if it was cut short.")
    if params.at_reset and turn.failure.resets_at and turn.failure.resets_at > now():
        endings.set_resume(runner, turn.failure.resets_at)
        return
    if params.provider:
        pick(runner, {"provider": params.provider}, confirmed=params.confirmed)
    take_up_again(runner)


def take_up_again(runner: Runner) -> None:
    """Sends the last turn's message again if nothing came of it, and otherwise has the agent carry on."""
    turn = runner.record.turn
    items = (
        item for item in runner.record.history.newest_first() if item.status not in ("queued", "cancelled")
    )
    made = list(takewhile(lambda item: turn and item.turn_id == turn.id, items))
    if turn and turn.origin == "compact":
        _, focus = (made and split_command(made[-1].text)) or ("", "")
        _start_compaction(runner, focus)
        return
    made = [item for item in made if item.kind != "notice"]
    answered = runner.record.conversation.capabilities.agent and any(item.kind != "user" for item in made)
    opener = next((item for item in reversed(made) if item.kind == "user"), None)
    with runner.record.change():
        runner.queue.resume()
        runner.start(CARRY_ON if answered or opener is None else _without_choices(opener))


@order(COMPACT, starts_turn=True)
async def compact(runner: Runner, params: Compaction) -> None:
    record = runner.record
    if params.message_id and record.item(params.message_id):
        return
    if not record.conversation.capabilities.agent:
        raise OarError("unsupported", f"{record.conversation.provider_name} keeps no context to compact.")
    if not record.conversation.started:
        raise OarError("invalid", "There is nothing to compact yet.")
    warning = runner.services.accounts.row(record.conversation.provider).reset_warning
    require_idle(runner, "compact", confirmed=params.confirmed, warning=warning)
    _start_compaction(runner, params.focus or "", params.message_id)


def _start_compaction(runner: Runner, focus: str, message_id: str | None = None) -> None:
    with runner.record.change():
        runner.start(compaction.request(focus), "compact")
        runner.transcriber.notice(Notice(f"/compact {focus}".strip()), key=message_id)


@order(methods.QUEUE_EDIT)
async def edit(runner: Runner, params: chat.EditParams) -> None:
    check_text(params.text)
    runner.queue.edit(params.item_id, params.text)


@order(methods.QUEUE_MOVE)
async def move(runner: Runner, params: chat.MoveParams) -> None:
    runner.queue.move(params.item_id, params.index)


@order(methods.QUEUE_CANCEL)
async def cancel(runner: Runner, params: chat.ItemRef) -> None:
    runner.queue.cancel(params.item_id)


@order(methods.QUEUE_RESUME, starts_turn=True)
async def resume(runner: Runner, _: chat.ConversationRef) -> None:
    runner.queue.resume()


@order(methods.CARD_ANSWER, starts_turn=True)
async def answer(runner: Runner, params: chat.AnswerParams) -> None:
    check_text(params.text or "", may_be_empty=True)
    item, given = runner.cards.read(params)
    with runner.record.change():
        runner.cards.answer(item, given)
        if item.card and item.card.type == "plan":
            _act_on_plan(runner, item, given)


def _act_on_plan(runner: Runner, plan: Item, given: Answer) -> None:
    message = Item(id=uuid.uuid4().hex, kind="user", status="queued")
    if given.choice == "revise":
        message = evolve(message, text=f"Revise the plan:\n\n{given.text}")
    elif given.choice == "autopilot":
        edited = given.text and given.text != plan.text.strip()
        text = (
            f"Implement the plan, as I have edited it:\n\n{given.text}" if edited else "Implement the plan."
        )
        message = evolve(message, text=text, mode="autopilot")
    else:
        runner.gate.choose(mode="agent" if given.choice == "agent" else runner.record.conversation.mode)
        return
    if runner.turn:
        runner.queue.add_first(message)
    else:
        runner.start(message)
