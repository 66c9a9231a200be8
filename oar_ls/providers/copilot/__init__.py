"""The Copilot agent, on GitHub's models or on any OpenAI-compatible endpoint."""
