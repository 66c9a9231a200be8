"""The catalog rows of Grok and of the user's own agents."""

import json
from collections.abc import Mapping, Sequence

from oar_ls.protocol.common import Capabilities
from oar_ls.providers.base import Model
from oar_ls.providers.row import DEVICE_CODE, FULL_AGENT, Command, Program, Row, Setting, install_script

GROK_VARIABLES = ("GROK_*",)


GROK = Row(
    id="grok",
    name="Grok",
    summary="The Grok CLI, on your grok.com login.",
    adapter="oar_ls.providers.acp.grok.provider:GrokProvider",
    capabilities=lambda config, model: FULL_AGENT,
    settings=(
        Setting(
            id="monthly_budget_usd",
            label="Monthly budget (USD)",
            kind="number",
            description="Check Usage shows the month's estimate against it. It stops nothing.",
        ),
    ),
    program=Program(
        name="Grok CLI",
        executable="grok",
        places=("~/.grok/bin",),
        commands={
            "install": Command(argv=install_script("https://x.ai/cli/install"), writes="~/.grok"),
            "update": Command(argv=("grok", "update"), writes="~/.grok"),
            "signIn": Command(argv=("grok", "login", "--device-auth"), code_pattern=DEVICE_CODE),
            "signOut": Command(argv=("grok", "logout")),
        },
        variables=GROK_VARIABLES,
    ),
    vacated_by=frozenset({"switch"}),
    models=(Model(id="grok-4.6", name="Grok 4.6"), Model(id="grok-4.5", name="Grok 4.5")),
    prices="x-ai",
    subscription=True,
    reply_is_plan=lambda config: frozenset({"plan"}),
)

_AGENT_CAPABILITIES = Capabilities(modes="instruction", local=True, context="total")


def agent_row(id: str, name: str, command: Sequence[str], env: Mapping[str, str]) -> Row:
    """The row for an `[agents.<id>]` table. The adapter reads the command from `Config.values`."""
    return Row(
        id=id,
        name=name,
        summary=f"Your own agent, run as `{' '.join(command)}` on its own login.",
        adapter="oar_ls.providers.acp.generic:AgentProvider",
        capabilities=lambda config, model: _AGENT_CAPABILITIES,
        program=Program(name=name, executable=command[0]),
        shows_program=False,
        reply_is_plan=lambda config: frozenset({"plan"}),
        fixed={"name": name, "arguments": json.dumps(list(command[1:])), "env": json.dumps(dict(env))},
    )
