"""Cursor, through its Agent SDK."""
