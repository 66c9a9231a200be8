"""A prompt as the content of a Messages API message."""

from oar_ls.providers.base import Image, Json, Prompt


async def content_blocks(prompt: Prompt) -> list[Json]:
    blocks = [await _image_block(image) for image in prompt.images]
    return [*blocks, {"type": "text", "text": prompt.text}] if prompt.text else blocks


async def _image_block(image: Image) -> Json:
    data = await image.base64()
    return {"type": "image", "source": {"type": "base64", "media_type": image.mime_type, "data": data}}
