"""The catalog rows of the two providers that run the Copilot agent."""

import sys

from attrs import evolve

from oar_ls.protocol.common import Capabilities, Choice, Mode
from oar_ls.providers.base import Config, Model
from oar_ls.providers.row import DEVICE_CODE, FULL_AGENT, Command, Program, Row, Setting

OPENAI_URL = "https://api.openai.com/v1"


def on_extension(config: Config) -> bool:
    return config.text("engine") == "extension"


def _capabilities(config: Config, model: str) -> Capabilities:
    return evolve(FULL_AGENT, images="always" if on_extension(config) else "inline")


def _reply_is_plan(config: Config) -> frozenset[Mode]:
    return frozenset() if on_extension(config) else frozenset({"ask"})


CLI = Program(
    name="GitHub Copilot CLI",
    executable="copilot",
    commands={
        "install": Command(argv=("npm", "install", "-g", "@github/copilot"), writes="npm's global folder"),
        "update": Command(argv=("copilot", "update"), writes="the CLI's own folder"),
        "signIn": Command(
            argv=("copilot", "login", "--device-code"),
            terminal=True,
            code_pattern=DEVICE_CODE,
            keystrokes=((r"keychain unavailable.*\(y/N\)", "y\r"),),
        ),
        "signOut": Command(argv=(sys.executable, "-P", "-m", "oar_ls.providers.copilot.sign_out", "copilot")),
    },
    variables=(
        "COPILOT_HOME",
        "COPILOT_CACHE_HOME",
        "COPILOT_API_URL",
        "COPILOT_DEBUG_GITHUB_API_URL",
        "COPILOT_GH_HOST",
        "GH_HOST",
    ),
)

_ENGINE = Setting(
    id="engine",
    label="Engine",
    kind="choice",
    default="sdk",
    choices=(
        Choice(id="sdk", label="SDK", description="Headless, with one runtime for all conversations"),
        Choice(id="extension", label="Extension", description="The full CLI, in a trusted folder only"),
    ),
)

COPILOT = Row(
    id="copilot",
    name="GitHub Copilot",
    summary="The Copilot agent, on your GitHub Copilot plan.",
    adapter="oar_ls.providers.copilot.provider:Copilot",
    capabilities=_capabilities,
    settings=(_ENGINE,),
    program=CLI,
    always_on=True,
    models=(Model(id="auto", name="Auto"),),
    subscription=True,
    reply_is_plan=_reply_is_plan,
)

OPENAI = Row(
    id="openai",
    name="OpenAI (BYOK)",
    summary="The Copilot agent on your own key, at OpenAI or any compatible endpoint.",
    adapter="oar_ls.providers.copilot.provider:OwnKey",
    capabilities=_capabilities,
    settings=(
        Setting(id="base_url", label="Base URL", default=OPENAI_URL),
        Setting(
            id="api_key",
            label="API key",
            kind="secret",
            description="A local endpoint, such as Ollama or llama.cpp, needs none.",
            required=True,
            variable="OPENAI_API_KEY",
        ),
        Setting(
            id="wire_api",
            label="API",
            kind="choice",
            default="auto",
            choices=(
                Choice(
                    id="auto", label="Automatic", description="Responses at OpenAI, else Chat Completions"
                ),
                Choice(id="completions", label="Chat Completions"),
                Choice(id="responses", label="Responses"),
            ),
        ),
        Setting(
            id="context_window",
            label="Context window",
            kind="number",
            description="In tokens. The agent compacts at 80% of it, and assumes 128,000 when this is empty.",
            minimum=1000,
        ),
        _ENGINE,
    ),
    # It needs no sign-in, so the runtime that the SDK downloads will do.
    program=evolve(CLI, fallback=lambda: None),
    shows_program=False,
    keyless=True,
    vacated_by=frozenset({"key"}),
    prices="openai",
    top_up=("Add funds", "https://platform.openai.com/settings/organization/billing"),
    reply_is_plan=_reply_is_plan,
)
