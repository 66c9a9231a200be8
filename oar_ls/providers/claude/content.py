"""A prompt as the content of a Messages API message."""

import base64
from typing import Any

import anyio

from oar_ls.providers.base import Image, Prompt
from oar_ls.providers.updates import AgentError


async def content_blocks(prompt: Prompt) -> list[dict[str, Any]]:
    try:
        blocks = [await anyio.to_thread.run_sync(_image_block, image) for image in prompt.images]
    except OSError as error:
        raise AgentError("other", f"An attached image could not be read: {error}") from error
    return [*blocks, {"type": "text", "text": prompt.text}] if prompt.text else blocks


def _image_block(image: Image) -> dict[str, Any]:
    data = base64.b64encode(image.path.read_bytes()).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": image.mime_type, "data": data}}
