"""Requests in, core calls, results out. No rule lives here."""
