"""What a key's own endpoint says about it, with no model call."""

import json
from collections.abc import Mapping

import anyio

from oar_ls.protocol.usage import Meter
from oar_ls.providers.base import Config, Json, Model
from oar_ls.providers.claude import failures, options
from oar_ls.providers.claude.rows import DEEPSEEK, EFFORTS

_PATIENCE = 15


async def anthropic_models(config: Config) -> list[Model]:
    """Empty behind a gateway that does not list them."""
    headers = {"x-api-key": config.api_key or "", "anthropic-version": "2023-06-01"}
    listing = await _get(f"{options.base_url(config)}/v1/models?limit=100", headers)
    return [
        Model(id=each["id"], name=each.get("display_name") or each["id"], efforts=_efforts(each))
        for each in listing.get("data", ())
    ]


def _efforts(model: Json) -> list[str]:
    levels = (model.get("capabilities") or {}).get("effort") or {}
    return [level for level in EFFORTS if (levels.get(level) or {}).get("supported")]


async def deepseek_models(config: Config) -> list[Model]:
    known = {model.id: model for model in DEEPSEEK.models}
    ids = [each["id"] for each in (await _get_deepseek(config, "models")).get("data", ())]
    return [known.get(name) or Model(id=name, name=name) for name in ids]


async def deepseek_balance(config: Config) -> list[Meter]:
    balances = (await _get_deepseek(config, "user/balance")).get("balance_infos", ())
    return [Meter(label="Balance", text=f"{each['total_balance']} {each['currency']}") for each in balances]


async def _get_deepseek(config: Config, path: str) -> Json:
    root = options.base_url(config).removesuffix("/anthropic")
    return await _get(f"{root}/{path}", {"Authorization": f"Bearer {config.api_key}"})


async def _get(url: str, headers: Mapping[str, str]) -> Json:
    """Raises `AgentError` for a bad key or no connection. Any other refusal gives an empty answer."""

    def get() -> Json:
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        request = Request(url, headers={"User-Agent": "oar-ls"})
        for name, value in headers.items():
            request.add_unredirected_header(name, value)
        try:
            with urlopen(request, timeout=_PATIENCE) as response:
                answer = json.load(response)
        except HTTPError as error:
            if error.code in (401, 402):
                raise failures.api_failure(error.code, "") from None
            return {}
        except (OSError, HTTPException) as error:
            raise failures.unreachable(f"{request.type}://{request.host}") from error
        except ValueError:
            return {}
        return answer if isinstance(answer, dict) else {}

    return await anyio.to_thread.run_sync(get, abandon_on_cancel=True)
