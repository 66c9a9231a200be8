"""What a key gives access to."""

from contextlib import suppress

import anyio
import cursor_sdk as sdk

from oar_ls.providers.base import Config, Json, Status
from oar_ls.providers.cursor.bridge import launch
from oar_ls.providers.cursor.models import offered
from oar_ls.providers.cursor.translate import failure


async def status(config: Config) -> Status:
    await anyio.Path(config.data).mkdir(parents=True, exist_ok=True)
    async with launch(config.data, config.data, _refuse) as bridge:
        try:
            models = await bridge.client.list_models(api_key=config.api_key)
        except sdk.CursorSDKError as error:
            raise failure(error.message, error.code, error.status) from error
        text = "The key works."
        with suppress(sdk.CursorSDKError):
            user = await bridge.client.me(api_key=config.api_key)
            text = user.user_email or user.api_key_name or text
    return Status(text=text, models=[offered(model) for model in models])


async def _refuse(request: Json) -> Json:
    return {"permission": "deny"}
