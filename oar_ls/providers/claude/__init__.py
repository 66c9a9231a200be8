"""Claude Code, for Claude, Claude API and DeepSeek."""
