"""An OpenAI-compatible endpoint, through the `openai` package. Slow to import."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
import openai

from oar_ls.providers.base import Config, Model
from oar_ls.providers.copilot.failures import Failures
from oar_ls.providers.copilot.rows import OPENAI_URL
from oar_ls.providers.updates import AgentError

_NOT_CHAT = re.compile(
    r"embed|tts|whisper|dall-e|image|moderation|realtime|audio|transcribe|sora|davinci|babbage"
)
_PLAIN = re.compile(r"gpt-[\d.]+")
_REASONS = re.compile(r"(^|/)(gpt-([5-9]|oss)|o\d)")


async def client(config: Config, seconds: float) -> openai.AsyncOpenAI:
    """Built in a thread, as it loads the certificates. It takes no credential from the environment."""

    def build() -> openai.AsyncOpenAI:
        built = openai.AsyncOpenAI(
            api_key=config.api_key or "none",
            base_url=config.base_url or OPENAI_URL,
            timeout=seconds,
            max_retries=0,
        )
        built.organization = built.project = None
        built.models, built.images  # noqa: B018 - each is imported on first use
        return built

    return await anyio.to_thread.run_sync(build)


@contextmanager
def translated(config: Config) -> Iterator[None]:
    failures = Failures(config.base_url or OPENAI_URL)
    try:
        yield
    except openai.APIConnectionError as error:
        cause = str(error.__cause__ or error)
        raise failures.final({"failureKind": "transport", "message": cause}) from error
    except openai.APIError as error:
        said = error.body.get("message") if isinstance(error.body, dict) else None
        status = getattr(error, "status_code", None)
        failure = {"statusCode": status, "errorCode": error.code, "message": said or error.message}
        raise failures.final(failure) from error


async def model_names(config: Config) -> list[str]:
    """Newest first. Empty for an endpoint that has no list, or a key that may not read it."""
    async with await client(config, 10) as endpoint:
        with translated(config):
            try:
                page = await endpoint.models.list()
            except (openai.NotFoundError, openai.PermissionDeniedError):
                return []
            except (AttributeError, TypeError, ValueError) as error:
                problem = f"{endpoint.base_url} does not answer like OpenAI's API."
                raise AgentError("other", problem) from error
    return [model.id for model in sorted(page.data or [], key=lambda model: -(model.created or 0))]


async def chat_models(config: Config) -> list[Model]:
    """The first is the one to use when none is chosen: the newest plain GPT, if there is one."""
    names = [name for name in await model_names(config) if not _NOT_CHAT.search(name)]
    return [
        Model(id=name, name=name, efforts=["low", "medium", "high"] if _REASONS.search(name) else [])
        for name in sorted(names, key=lambda name: not _PLAIN.fullmatch(name))
    ]


def connected(config: Config) -> str:
    return f"Connected to {config.base_url or OPENAI_URL}"
