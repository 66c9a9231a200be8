"""The providers that run Claude Code."""

import sys
from importlib.util import find_spec
from pathlib import Path

from attrs import evolve

from oar_ls.protocol.common import Capabilities
from oar_ls.providers.base import Config, Model
from oar_ls.providers.row import FULL_AGENT, Command, Program, Row, Setting, install_script

ANTHROPIC_URL = "https://api.anthropic.com"
DEEPSEEK_URL = "https://api.deepseek.com/anthropic"
DEEPSEEK_FLASH = "deepseek-flash"
DEEPSEEK_PRO = "deepseek-v4-pro"
EFFORTS = ["low", "medium", "high", "xhigh", "max"]
ADD_FUNDS = ("Add funds", "https://platform.claude.com/settings/billing")

_ADAPTER = "oar_ls.providers.claude.provider:ClaudeProvider"
_WINDOWS = sys.platform == "win32"


def bundled_program() -> str | None:
    """The copy of Claude Code inside the SDK."""
    spec = find_spec("claude_agent_sdk")
    if not spec or not spec.origin:
        return None
    path = Path(spec.origin).with_name("_bundled") / ("claude.exe" if _WINDOWS else "claude")
    return str(path) if path.exists() else None


PROGRAM = Program(
    name="Claude Code CLI",
    executable="claude",
    places=("~/.local/bin", "~/.claude/local"),
    commands={
        "install": Command(argv=install_script("https://claude.ai/install"), writes="~/.local/bin"),
        "update": Command(argv=("claude", "update")),
        "nativeInstall": Command(
            argv=("claude", "install"),
            writes="~/.local/bin",
            offered_if=(
                ("doctor",),
                r"(?is)Running: npm.*(insufficient permissions|n.t writable|requires sudo)",
            ),
        ),
        "signIn": Command(argv=("claude", "auth", "login"), input_label="The code from the browser"),
        "signOut": Command(argv=("claude", "auth", "logout")),
    },
    variables=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_GIT_BASH_PATH"),
    fallback=bundled_program,
)


def _capabilities(config: Config, model: str) -> Capabilities:
    sees = not model.startswith(DEEPSEEK_PRO)
    return evolve(FULL_AGENT, context="exact", compaction="settable", images="inline" if sees else "path")


def _window(default: int | None = None) -> Setting:
    return Setting(
        id="auto_compact_window",
        label="Auto-compact window",
        kind="number",
        description="In tokens. The session is compacted a little before it grows to this size.",
        default=default,
        minimum=100_000,
    )


_MODELS = (
    Model(id="default", name="Default", efforts=EFFORTS),
    Model(id="opus", name="Opus", efforts=EFFORTS),
    Model(id="sonnet", name="Sonnet", efforts=EFFORTS),
    Model(id="haiku", name="Haiku", efforts=EFFORTS),
)

CLAUDE = Row(
    id="claude",
    name="Claude",
    summary="Claude Code on your claude.ai plan, with the Claude Code CLI's own login.",
    adapter=_ADAPTER,
    capabilities=_capabilities,
    settings=(_window(),),
    program=PROGRAM,
    vacated_by=frozenset({"switch"}),
    sibling=("claude-api", "Switch to the key"),
    default_model="default",
    models=_MODELS,
    prices="anthropic",
    subscription=True,
)

CLAUDE_API = Row(
    id="claude-api",
    name="Claude API",
    summary="Claude Code, billed to an Anthropic Console key.",
    adapter=_ADAPTER,
    capabilities=_capabilities,
    settings=(
        Setting(id="base_url", label="Base URL", default=ANTHROPIC_URL),
        Setting(id="api_key", label="API key", kind="secret", required=True, variable="ANTHROPIC_API_KEY"),
        Setting(
            id="monthly_cap_usd",
            label="Monthly cap",
            kind="number",
            description="In US dollars. At the cap, work on this key stops, Claude Cloud's included.",
        ),
        _window(),
    ),
    program=PROGRAM,
    shows_program=False,
    vacated_by=frozenset({"switch", "key"}),
    sibling=("claude", "Switch to subscription"),
    default_model="default",
    models=_MODELS,
    prices="anthropic",
    top_up=ADD_FUNDS,
)

DEEPSEEK = Row(
    id="deepseek",
    name="DeepSeek",
    summary="Claude Code on DeepSeek's models, billed to a DeepSeek key. Thinking is always on.",
    adapter=_ADAPTER,
    capabilities=_capabilities,
    settings=(
        Setting(id="base_url", label="Base URL", default=DEEPSEEK_URL),
        Setting(id="api_key", label="API key", kind="secret", required=True, variable="DEEPSEEK_API_KEY"),
        _window(400_000),
    ),
    program=PROGRAM,
    shows_program=False,
    vacated_by=frozenset({"key"}),
    default_model=DEEPSEEK_FLASH,
    models=(
        Model(id=DEEPSEEK_FLASH, name="DeepSeek Flash", efforts=["low", "high", "max"]),
        Model(id=DEEPSEEK_PRO, name="DeepSeek V4 Pro", efforts=["low", "high", "max"]),
    ),
    prices="deepseek",
    top_up=("Top up DeepSeek", "https://platform.deepseek.com/top_up"),
)
