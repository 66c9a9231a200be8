"""Checking an answer against its card."""

import math

from attrs import frozen

from oar_ls.protocol.chat import AnswerParams
from oar_ls.protocol.errors import OarError
from oar_ls.protocol.items import Card, Question


@frozen(kw_only=True)
class Answer:
    outcome: str
    """In words, for the closed card."""
    choice: str | None = None
    text: str = ""
    values: dict[str, list[str]] | None = None


def read_answer(card: Card, params: AnswerParams) -> Answer:
    return _questions(card, params) if card.type == "question" else _choice(card, params)


def _choice(card: Card, params: AnswerParams) -> Answer:
    text = (params.text or "").strip()
    chosen = next((choice for choice in card.choices if params.choices == [choice.id]), None)
    if chosen is None:
        raise OarError("invalid", f"Choose one of: {', '.join(choice.id for choice in card.choices)}.")
    if chosen.id == "revise" and not text:
        raise OarError("invalid", "Say what should change in the plan.")
    outcome = f"{chosen.label}: {text}" if chosen.id == "deny" and text else chosen.label
    return Answer(outcome=outcome, choice=chosen.id, text=text)


def _questions(card: Card, params: AnswerParams) -> Answer:
    if params.answers == {}:
        return Answer(outcome="Not answered", values={})
    given = params.answers
    if given is None:
        if len(card.questions) != 1:
            raise OarError("invalid", "This card has several questions: give `answers`, by question id.")
        given = {card.questions[0].id: [*(params.choices or ()), params.text or ""]}
    if unknown := given.keys() - {question.id for question in card.questions}:
        raise OarError("invalid", f"This card has no question {min(unknown)!r}.")

    values, words = {}, []
    for question in card.questions:
        answer = given.get(question.id, [])
        if picked := _checked(question, [answer] if isinstance(answer, str) else answer):
            values[question.id] = picked
            labels = {choice.id: choice.label for choice in question.choices}
            words.append(", ".join(labels.get(value, value) for value in picked))
    return Answer(outcome="; ".join(words) or "Not answered", values=values)


def _checked(question: Question, values: list[str]) -> list[str]:
    def refuse(cause: str) -> OarError:
        return OarError("invalid", f"“{question.text}” {cause}.")

    ids = {choice.id for choice in question.choices}
    values = list(
        dict.fromkeys(value if value in ids else value.strip() for value in values if value.strip())
    )
    typed = [value for value in values if value not in ids]
    if not values and question.required:
        raise refuse("needs an answer")
    if typed and ids and not question.free_text:
        raise refuse(f"has no choice {typed[0]!r}")
    if len(values) > 1 and not question.multiple:
        raise refuse("takes one answer")
    if not all(_is_of_type(value, question.type) for value in typed):
        raise refuse(
            "takes "
            + {"boolean": "true or false", "integer": "a whole number"}.get(question.type, "a number")
        )
    return values


def _is_of_type(value: str, kind: str) -> bool:
    if kind in ("text", "boolean"):
        return kind == "text" or value in ("true", "false")
    try:
        return math.isfinite(int(value) if kind == "integer" else float(value))
    except (ValueError, OverflowError):
        return False
