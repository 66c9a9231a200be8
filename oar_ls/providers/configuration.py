"""The files in a project from which agents take their settings, hooks and standing instructions."""

AGENT_FILES = (
    ".agents",
    ".claude",
    ".claude.json",
    ".codex",
    ".copilot",
    ".cursor",
    ".cursorignore",
    ".cursorrules",
    ".gemini",
    ".github/agents",
    ".github/copilot",
    ".github/copilot-instructions.md",
    ".github/extensions",
    ".github/hooks",
    ".github/instructions",
    ".github/lsp.json",
    ".github/mcp.json",
    ".github/skills",
    ".grok",
    ".mcp.json",
    ".opencode",
    "agents.md",
    "claude.local.md",
    "claude.md",
    "gemini.md",
    "opencode.json",
    "opencode.jsonc",
)
"""In lower case. A folder stands for all that is in it, and each counts at any depth."""

AGENT_LOGINS = (
    ".claude.json",
    ".codex/auth.json",
    ".copilot/config.json",
    ".grok/auth.json",
    "opencode/auth.json",
)
"""Where agents keep credentials under names that do not say so."""
