"""A scripted Images API. A `Say` is a partial image, and the finished one follows the last step."""

import base64
import io
import json
import random
from email import message_from_bytes

from PIL import Image

from tests.vendors import script
from tests.vendors.openai import OpenAIHandler
from tests.vendors.rig import Rig
from tests.vendors.script import Fail, Hold, Say, Seen, tokens_of


def picture(seed):
    """A small PNG, in base64, that differs by seed."""
    png = io.BytesIO()
    colours = Image.frombytes("RGB", (3, 3), random.Random(seed).randbytes(27))
    colours.resize((256, 256), Image.Resampling.BICUBIC).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()


class ImageHandler(OpenAIHandler):
    models = (*OpenAIHandler.models, "gpt-image-2.6-flare", "gpt-image-2.6-sunburst")

    def other_route(self):
        if "/images/" not in self.route:
            super().other_route()
            return
        body = self.form() if self.route.endswith("/edits") else json.loads(self.raw)
        seen = Seen(body["prompt"], self.key, body["model"], body, len(body.get("images", [])))
        steps = self.script.reply(seen, [body["prompt"]])
        if isinstance(steps[0], Fail):
            self.fail(steps[0].status)
            return
        tokens = tokens_of(steps)
        usage = {"input_tokens": tokens.input, "output_tokens": tokens.output}
        image = {"b64_json": picture(body["prompt"]), "encrypted_edit_state": f"state of {body['prompt']}"}
        if not self.server.rig.streams:
            self.send_json({"created": 1, "data": [image], "output_format": "png", "usage": usage})
            return
        self.start_stream()
        for index, step in enumerate(steps):
            if isinstance(step, Say):
                self.event("partial_image", b64_json=picture(f"draft {step.text}"), partial_image_index=index)
            elif isinstance(step, Hold):
                step.play()
        self.event("completed", **image, usage=usage)
        self.send_chunk(b"")

    def event(self, name, **fields):
        kind = f"{'image_edit' if self.route.endswith('/edits') else 'image_generation'}.{name}"
        self.send_event({"type": kind, "created_at": 1, "output_format": "png", **fields}, kind)

    def form(self):
        body = {"images": []}
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        for part in message_from_bytes(head + self.raw).get_payload():
            if part.get_filename():
                body["images"].append(part.get_payload(decode=True))
            else:
                name = part.get_param("name", header="Content-Disposition")
                body[name] = part.get_payload(decode=True).decode()
        return body


class OpenAIImageRig(Rig):
    provider = "openai-image"
    handler = ImageHandler
    key = "sk-made-up-openai-key"
    lacks = (script.Think, script.Unknown, *script.Call.__subclasses__())
    streams = True

    def configure(self, client):
        url = f"{self.url}/v1"
        client.request(
            "oar/provider/configure", provider="openai", enabled=True, baseUrl=url, apiKey=self.key
        )
