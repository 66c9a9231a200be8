"""Agents' question tools as cards, and `ask_user`, ours for an agent that has none."""

from oar_ls.protocol.common import Choice
from oar_ls.protocol.items import Question
from oar_ls.providers.base import AgentTool, Host, Json
from oar_ls.providers.requests import Questions

ASK_USER = "ask_user"
DESCRIPTION = "Ask the user one or more questions, and wait for the answers. Use it for every question."
DECLINED = "The user chose not to answer."

_QUESTION = {
    "type": "object",
    "properties": {
        "question": {"type": "string"},
        "options": {"type": "array", "items": {"type": "string"}, "description": "Leave out for free text."},
        "multiple": {"type": "boolean", "description": "Whether several options may be chosen."},
    },
    "required": ["question"],
}
SCHEMA = {
    "type": "object",
    "properties": {"questions": {"type": "array", "items": _QUESTION, "minItems": 1}},
    "required": ["questions"],
}


def numbered(arguments: Json) -> list[Question]:
    """The questions of one call, to `ask_user` or to a vendor's tool of its kind."""
    return [
        Question(
            id=str(number),
            text=str(asked["question"]),
            header=asked.get("header"),
            choices=[_choice(option) for option in asked.get("options") or ()],
            multiple=bool(asked.get("multiple") or asked.get("multiSelect")),
        )
        for number, asked in enumerate(arguments["questions"], 1)
    ]


def ask_user(host: Host) -> AgentTool:
    async def run(arguments: Json) -> str:
        try:
            asked = numbered(arguments)
        except (KeyError, TypeError):
            asked = []
        if not asked:
            return "`questions` must be a list of objects, each with a `question`."
        if not (answers := await host.decide(Questions(asked))):
            return DECLINED
        return "\n".join(f"{each.text}\nAnswer: {', '.join(answers.get(each.id, ()))}" for each in asked)

    return AgentTool(name=ASK_USER, description=DESCRIPTION, schema=SCHEMA, run=run)


def _choice(option: object) -> Choice:
    if isinstance(option, dict):
        return Choice(id=option["label"], label=option["label"], description=option.get("description"))
    return Choice(id=str(option), label=str(option))
