"""`ask_user`. Cursor's own question tool does not work for an agent on this machine."""

from oar_ls.protocol.common import Choice
from oar_ls.protocol.items import Question
from oar_ls.providers.base import AgentTool, Host
from oar_ls.providers.cursor.translate import Json
from oar_ls.providers.requests import Questions

_QUESTION = {
    "type": "object",
    "properties": {
        "question": {"type": "string"},
        "options": {"type": "array", "items": {"type": "string"}, "description": "Leave out for free text."},
        "multiple": {"type": "boolean", "description": "Whether several options may be chosen."},
    },
    "required": ["question"],
}


def ask_user(host: Host) -> AgentTool:
    async def run(arguments: Json) -> str:
        try:
            asked = [_question(str(number), each) for number, each in enumerate(arguments["questions"], 1)]
        except (KeyError, TypeError):
            asked = []
        if not asked:
            return "`questions` must be a list of objects, each with a `question`."
        if not (answers := await host.decide(Questions(asked))):
            return "The user declined to answer."
        return "\n".join(f"{each.text}\nAnswer: {', '.join(answers.get(each.id, ()))}" for each in asked)

    return AgentTool(
        name="ask_user",
        description="Ask the user one or more questions, and wait for the answers. Use it for every question.",
        schema={
            "type": "object",
            "properties": {"questions": {"type": "array", "items": _QUESTION}},
            "required": ["questions"],
        },
        run=run,
    )


def _question(id: str, asked: Json) -> Question:
    text = str(asked["question"])
    choices = [Choice(id=str(option), label=str(option)) for option in asked.get("options") or ()]
    return Question(id=id, text=text, choices=choices, multiple=bool(asked.get("multiple")))
