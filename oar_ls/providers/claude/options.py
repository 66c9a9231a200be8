"""How Claude Code is set up for each provider: its arguments, variables and overriding settings."""

import os
from pathlib import Path

from oar_ls.providers.base import Config, SessionSpec
from oar_ls.providers.claude.rows import (
    ANTHROPIC_URL,
    CLAUDE,
    DEEPSEEK,
    DEEPSEEK_FLASH,
    DEEPSEEK_URL,
    PROGRAM,
)
from oar_ls.providers.process import environment

_ARGUMENTS = (
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-partial-messages",
    "--permission-prompt-tool=stdio",
    "--permission-mode=default",
    "--thinking=adaptive",
    "--thinking-display=summarized",
    # The user picks the mode, and the conversation stays in its folder.
    "--disallowedTools=EnterPlanMode,EnterWorktree,ExitWorktree",
)

_VARIABLES = {
    "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
    "CLAUDE_CODE_ENABLE_TASKS": "0",
}

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_PINNED = (
    # Who pays.
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "CLAUDE_CODE_OAUTH_TOKEN",
    *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS")),
    # Where the credential goes, and who can read it on the way.
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_UNIX_SOCKET",
    "NODE_EXTRA_CA_CERTS",
    "NODE_TLS_REJECT_UNAUTHORIZED",
    *_PROXIES,
    *map(str.lower, _PROXIES),
    # Whether hooks run.
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SAFE_MODE",
)


def on_subscription(config: Config) -> bool:
    return config.provider == CLAUDE.id


def base_url(config: Config) -> str:
    if on_subscription(config):
        # Not a setting, as no file may be able to send the login elsewhere.
        return os.environ.get("OAR_CLAUDE_BASE_URL") or ANTHROPIC_URL
    return config.base_url or (DEEPSEEK_URL if config.provider == DEEPSEEK.id else ANTHROPIC_URL)


def state_folder(config: Config) -> Path:
    """Claude Code's own. DeepSeek has one apart, so that a claude.ai login can never be sent there."""
    if config.provider == DEEPSEEK.id:
        return config.data / "claude-code"
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def arguments(spec: SessionSpec) -> list[str]:
    words = [*_ARGUMENTS, f"--setting-sources={'user,project,local' if spec.trusted else 'user'}"]
    words.append(f"--model={model_name(spec.config, spec.model)}")
    if window := spec.config.number("auto_compact_window"):
        words.append(f"--autocompact={min(int(window), 1_000_000)}")
    if spec.resume:
        # A session changes accounts only when the user has moved it between the subscription and the key.
        words += [f"--resume={spec.resume}", "--allow-account-switch"]
    return words


def model_name(config: Config, model: str) -> str:
    return model or (DEEPSEEK_FLASH if config.provider == DEEPSEEK.id else "default")


def variables(config: Config, *, online: bool) -> dict[str, str]:
    """The environment, but for the key. Unless `online`, Claude Code calls only the model."""
    env = environment(*PROGRAM.variables, **_VARIABLES, ANTHROPIC_BASE_URL=base_url(config))
    if not online:
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    if bundle := env.get("SSL_CERT_FILE"):
        env.setdefault("NODE_EXTRA_CA_CERTS", bundle)
    if not on_subscription(config):
        # Hides the stored login, keeps the key from the agent's shell, and makes settings files unable to move it.
        env["CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"] = "1"
    if config.provider == DEEPSEEK.id:
        # DeepSeek would serve a Claude model's name too, at a price that the user did not choose.
        aliases = ("FABLE", "OPUS", "SONNET", "HAIKU")
        env |= {f"ANTHROPIC_DEFAULT_{alias}_MODEL": DEEPSEEK_FLASH for alias in aliases}
        env |= {"CLAUDE_CONFIG_DIR": str(state_folder(config)), "ENABLE_TOOL_SEARCH": "false"}
    return env


def overrides(env: dict[str, str]) -> dict[str, object]:
    """Settings that outrank the user's and the folder's."""

    def value(name: str) -> str:
        return env.get(name) or env.get(name.swapcase(), "")

    return {
        "env": {name: value(name) for name in _PINNED},
        "apiKeyHelper": "",
        "plansDirectory": "",
        "useAutoModeDuringPlan": False,
    }


def shell_preamble(env: dict[str, str]) -> str:
    """Runs before each of the agent's commands, and takes back what was meant for Claude Code alone.

    Otherwise a project that calls Anthropic with a key of its own would send it to this provider's address.
    """
    inherited = environment(*PROGRAM.variables)
    ours = [name for name in (*_PINNED, *env) if name not in inherited or inherited[name] != env[name]]
    return f"unset {' '.join(dict.fromkeys(ours))}\n"
