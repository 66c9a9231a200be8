"""Grok: the standard session, with the `x.ai` extensions for what the protocol lacks."""
