"""What crosses the wire. The clients' types, the schema and the reference page are generated from here."""

VERSION = 1
"""Sent as `capabilities.experimental.oar.protocol`. It grows when a client has to change."""
