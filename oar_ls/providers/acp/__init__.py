"""Agents that speak the Agent Client Protocol: Grok, and any that the user names in settings."""
