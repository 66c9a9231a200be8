"""How much can go with one message."""

MB = 2**20

MAX_ATTACHMENTS = 50
MAX_PASTED_BYTES = 40 * MB
MAX_INLINE_BYTES = 5 * MB
"""A larger image goes as a path, unless the provider inlines them all."""
MAX_IMAGE_PIXELS = 80_000_000
MAX_TEXT = 1_000_000
"""Characters of selections, unsaved text, diagnostics and diffs, all together."""
MAX_DIFF = 300_000
MAX_DIAGNOSTICS = 200
