"""The protocol's elicitation forms, as question cards. No I/O."""

from oar_ls.protocol.common import Choice
from oar_ls.protocol.items import Question
from oar_ls.providers.acp.translate import Json
from oar_ls.providers.requests import Answers, Questions


def questions(request: Json) -> Questions:
    schema = request["requestedSchema"]
    fields = [_question(id, field, schema) for id, field in schema.get("properties", {}).items()]
    return Questions(fields, request.get("message", ""))


def reply(request: Json, answers: Answers | None) -> Json:
    if not answers:
        return {"action": "cancel" if answers is None else "decline"}
    fields = request["requestedSchema"]["properties"]
    content = {id: _value(fields[id].get("type"), list(given)) for id, given in answers.items() if given}
    return {"action": "accept", "content": content}


def _question(id: str, field: Json, schema: Json) -> Question:
    values = field.get("items", field)
    choices = [Choice(id=value, label=value) for value in values.get("enum", ())] + [
        Choice(id=each["const"], label=each.get("title") or each["const"])
        for each in values.get("oneOf") or values.get("anyOf") or ()
    ]
    return Question(
        id=id,
        text=field.get("description") or field.get("title") or id,
        header=field.get("title"),
        choices=choices,
        multiple=field.get("type") == "array",
        free_text=not choices,
        type=field["type"] if field.get("type") in ("number", "integer", "boolean") else "text",
        required=id in (schema.get("required") or ()),
    )


def _value(type: str | None, given: list[str]) -> object:
    match type:
        case "array":
            return given
        case "boolean":
            return given[0].lower() == "true"
        case "integer":
            return int(given[0])
        case "number":
            return float(given[0])
    return given[0]
