"""Elicitation forms, which are JSON Schemas, as question cards, and the answers back. No I/O."""

from typing import Any

from oar_ls.protocol.common import Choice
from oar_ls.protocol.items import Question
from oar_ls.providers.base import Json
from oar_ls.providers.requests import Answers, Questions

_CONSENT = Question(id="consent", text="Go on?", choices=[Choice(id="yes", label="Yes")], free_text=False)


def questions(request: Json, *, strict: bool) -> Questions:
    """With `strict`, a field that has choices takes nothing else."""
    message = "\n".join(filter(None, [request.get("message"), request.get("url")]))
    fields = _fields(request)
    required = (request.get("requestedSchema") or {}).get("required")
    alone = len(fields) == 1
    asked = [
        Question(
            id=name,
            text=(alone and message) or field.get("description") or field.get("title") or name,
            header=field.get("title") if alone or field.get("description") else None,
            choices=_choices(field.get("items") or field),
            multiple=field.get("type") == "array",
            free_text=not (strict and _choices(field.get("items") or field)),
            type=field["type"] if field.get("type") in ("number", "integer", "boolean") else "text",
            required=alone or name in (required or ()),
        )
        for name, field in fields.items()
    ]
    return Questions(asked or [_CONSENT], title="" if alone else message)


def response(request: Json, answers: Answers | None) -> Json:
    """`answers` is None when the form was withdrawn."""
    if not answers:
        return {"action": "cancel" if answers is None else "decline"}
    fields = _fields(request)
    content = {
        name: _value(field, list(answers[name])) for name, field in fields.items() if answers.get(name)
    }
    return {"action": "accept", "content": content}


def _fields(request: Json) -> Json:
    return (request.get("requestedSchema") or {}).get("properties") or {}


def _choices(field: Json) -> list[Choice]:
    if titled := field.get("oneOf") or field.get("anyOf"):
        pairs = [(each["const"], each.get("title") or each["const"]) for each in titled if "const" in each]
    else:
        values = field.get("enum") or []
        names = dict(zip(values, field.get("enumNames") or [], strict=False))
        pairs = [(value, names.get(value, value)) for value in values]
    return [Choice(id=str(value), label=str(label)) for value, label in pairs]


def _value(field: Json, given: list[str]) -> Any:
    kind, text = field.get("type"), ", ".join(given)
    if kind == "array":
        return given
    if kind == "boolean":
        return text.strip().lower() in ("true", "yes")
    try:
        return int(text) if kind == "integer" else float(text) if kind == "number" else text
    except ValueError:
        return text
