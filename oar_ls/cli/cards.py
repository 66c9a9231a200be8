"""Putting a card to the person at the terminal."""

from collections.abc import Callable, Sequence
from functools import partial

from attrs import evolve

from oar_ls.cli.terminal import BOLD, DIM, GREEN, RED, Person, Unanswered, tell
from oar_ls.protocol.chat import AnswerParams
from oar_ls.protocol.common import Choice
from oar_ls.protocol.items import Card, Item, Question, Tool

Ask = Callable[[str], str]
_SHORTCUTS = {"y": "allow", "yes": "allow", "a": "always", "n": "deny", "no": "deny"}
_FOLLOW_UPS = {"deny": "Reason (optional):", "revise": "What should change?"}


def answer(
    conversation_id: str, item: Item, card: Card, person: Person | None, stands: Callable[[], bool]
) -> AnswerParams:
    """With nobody to ask, an approval is denied, a question declined and a plan left undone."""
    blank = AnswerParams(conversation_id=conversation_id, item_id=item.id)
    tell(card.title, BOLD)
    if card.type != "plan" and item.text:
        tell(item.text)
    if card.tool:
        _show_tool(card.tool)
    if person:
        ask = partial(person.ask, stands=stands)
        try:
            if card.type == "question":
                given = {question.id: _put(question, ask) for question in card.questions}
                return evolve(blank, answers={key: value for key, value in given.items() if value})
            choice = _choose(card.choices, ask)
            text = ask(_FOLLOW_UPS[choice]) if choice in _FOLLOW_UPS else ""
            return evolve(blank, choices=[choice], text=text or None)
        except Unanswered:
            pass
    else:
        outcome = {"approval": "Denied", "question": "Declined", "plan": "Not started"}[card.type]
        tell(f"{outcome}: there is no terminal to ask on.", DIM)
    if card.type == "question":
        return evolve(blank, answers={})
    if card.type == "plan":
        return evolve(blank, choices=["stop"])
    return evolve(blank, choices=["deny"], text="Nobody is there to approve this.")


def _show_tool(tool: Tool) -> None:
    for line in (tool.command or tool.detail or tool.title).split("\n"):
        tell(f"  {line}")
    for diff in tool.diffs:
        tell(f"  {diff.path}", BOLD)
        for line in diff.patch.removesuffix("\n").split("\n"):
            tell(f"  {line.removesuffix(chr(13))}", {"+": GREEN, "-": RED}.get(line[:1], DIM))


def _list(choices: Sequence[Choice]) -> dict[str, str]:
    """Shows the choices, and returns their ids by number."""
    for number, choice in enumerate(choices, 1):
        tell(f"  {number}. {choice.label}" + (f" ({choice.description})" if choice.description else ""))
    return {str(number): choice.id for number, choice in enumerate(choices, 1)}


def _choose(choices: Sequence[Choice], ask: Ask) -> str:
    ids = _list(choices)
    prompt = f"Choose 1-{len(ids)}{', y or n' if 'allow' in ids.values() else ''}:"
    while True:
        typed = ask(prompt).lower()
        if (chosen := ids.get(typed) or _SHORTCUTS.get(typed, typed)) in ids.values():
            return chosen


def _put(question: Question, ask: Ask) -> str | list[str]:
    tell(f"{question.header}: {question.text}" if question.header else question.text)
    choices = question.choices
    if question.type == "boolean" and not choices:
        choices = [Choice(id="true", label="Yes"), Choice(id="false", label="No")]
    ids = _list(choices)
    free_text = not ids or (question.free_text and question.type != "boolean")
    prompt = f"Choose {'any of ' * question.multiple}1-{len(ids)}{', or type an answer' * free_text}:"
    while True:
        typed = ask(prompt if ids else "Answer:")
        numbers = typed.replace(",", " ").split()
        if numbers and set(numbers) <= set(ids) and (question.multiple or len(numbers) == 1):
            chosen = [ids[number] for number in dict.fromkeys(numbers)]
            return chosen if question.multiple else chosen[0]
        if (typed and free_text) or not (typed or question.required):
            return typed
