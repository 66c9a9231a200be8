"""The agent that we ask for: its instructions and its tools."""

from typing import Any

from oar_ls.protocol.common import Choice
from oar_ls.protocol.items import Question
from oar_ls.providers.requests import Answers

ASK_USER = "ask_user"

INSTRUCTIONS = f"""\
You are a coding agent in a sandbox, with a clone of the user's GitHub repository under /workspace. The user reads \
your replies as Markdown in their editor, and cannot see the sandbox: your work reaches them only when you push it. \
Commit changes on a new branch whose name starts with `claude/`, unless they name a branch, and push it with \
`git push`, without hiding its output. Never force a push unless asked. When you need a decision, call {ASK_USER}."""

_QUESTION = {
    "type": "object",
    "properties": {
        "question": {"type": "string"},
        "options": {"type": "array", "items": {"type": "string"}, "description": "Leave out for free text."},
        "multiple": {"type": "boolean", "description": "Whether several options may be chosen."},
    },
    "required": ["question"],
}


def tools(*, ask: bool) -> list[Any]:
    """With `ask`, a command waits for approval. The other tools cannot push."""
    toolset = {
        "type": "agent_toolset_20260401",
        "default_config": {"permission_policy": {"type": "always_allow"}},
        "configs": [{"name": "bash", "permission_policy": {"type": "always_ask" if ask else "always_allow"}}],
    }
    ask_user = {
        "type": "custom",
        "name": ASK_USER,
        "description": "Ask the user one or more questions, and wait for the answers.",
        "input_schema": {
            "type": "object",
            "properties": {"questions": {"type": "array", "items": _QUESTION, "minItems": 1}},
            "required": ["questions"],
        },
    }
    return [toolset, ask_user]


def questions(given: dict[str, Any]) -> list[Question]:
    return [
        Question(
            id=str(number),
            text=str(asked["question"]),
            choices=[Choice(id=str(option), label=str(option)) for option in asked.get("options") or ()],
            multiple=bool(asked.get("multiple")),
        )
        for number, asked in enumerate(given["questions"], 1)
    ]


def answers_text(asked: list[Question], answers: Answers) -> str:
    if not any(answers.values()):
        return "The user chose not to answer."
    return "\n".join(
        f"{question.text}\nAnswer: {', '.join(answers.get(question.id, ()))}" for question in asked
    )
