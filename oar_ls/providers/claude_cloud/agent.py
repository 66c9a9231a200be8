"""The agent that we ask for: its instructions and its tools."""

from typing import Any

from oar_ls.providers.questions import ASK_USER, DESCRIPTION, SCHEMA

INSTRUCTIONS = f"""\
You are a coding agent in a sandbox, with a clone of the user's GitHub repository under /workspace. The user reads \
your replies as Markdown in their editor, and cannot see the sandbox: your work reaches them only when you push it. \
Commit changes on a new branch whose name starts with `claude/`, unless they name a branch, and push it with \
`git push`, without hiding its output. Never force a push unless asked. When you need a decision, call {ASK_USER}."""


def tools(*, ask: bool) -> list[Any]:
    """With `ask`, a command waits for approval. The other tools cannot push."""
    toolset = {
        "type": "agent_toolset_20260401",
        "default_config": {"permission_policy": {"type": "always_allow"}},
        "configs": [{"name": "bash", "permission_policy": {"type": "always_ask" if ask else "always_allow"}}],
    }
    ask_user = {"type": "custom", "name": ASK_USER, "description": DESCRIPTION, "input_schema": SCHEMA}
    return [toolset, ask_user]
