"""The composer's pickers: what each offers, and what picking does."""

from pathlib import Path
from typing import Any

from oar_ls.core.accounts import Accounts
from oar_ls.core.conversations import buttons, modes
from oar_ls.protocol.chat import Banner, ComposerResult, Picker
from oar_ls.protocol.common import Choice
from oar_ls.protocol.conversation import Conversation
from oar_ls.protocol.errors import OarError
from oar_ls.providers.base import Configurable, Extras
from oar_ls.providers.updates import AgentError

_DEFAULT = Choice(id="", label="Default")


async def describe(accounts: Accounts, conversation: Conversation) -> ComposerResult:
    extras = await _extras(accounts, conversation)
    pickers = [
        Picker(
            id="provider",
            label="Provider",
            value=conversation.provider,
            choices=_providers(accounts, conversation),
        ),
        _mode_picker(conversation),
        _model_picker(accounts, conversation),
        _effort_picker(accounts, conversation),
    ]
    info = accounts.info(conversation.provider)
    status = info.status if info.status.startswith(info.name) else f"{info.name}: {info.status}"
    banners = [] if info.ready else [Banner(text=status, actions=info.actions)]
    if conversation.folder_missing:
        banners.append(Banner(text=f"The folder {conversation.folder} is missing.", actions=[buttons.RELINK]))
    return ComposerResult(
        pickers=[*filter(None, pickers), *extras.pickers], banners=[*banners, *extras.banners]
    )


def on_provider(accounts: Accounts, provider: str, model: str | None = None) -> dict[str, Any]:
    """The fields of a conversation that starts on this provider."""
    row = accounts.row(provider)
    model = model or accounts.default_model(provider)
    return {
        "provider": provider,
        "provider_name": row.name,
        "model": model,
        "effort": None,
        "options": {},
        "capabilities": accounts.capabilities(provider, model),
    }


def picked(accounts: Accounts, conversation: Conversation, picks: dict[str, str]) -> dict[str, Any]:
    """The fields that these picks change."""
    picks = dict(picks)
    fields: dict[str, Any] = {}
    provider = picks.pop("provider", conversation.provider)
    if provider != conversation.provider:
        fields = on_provider(accounts, provider)
        if conversation.started:
            if provider != _sibling(accounts, conversation):
                raise OarError(
                    "providerLocked",
                    f"This conversation has begun with {conversation.provider_name}. Use Continue with… to move on.",
                )
            fields |= {"model": conversation.model, "effort": conversation.effort}
    if "mode" in picks:
        fields["mode"] = picks.pop("mode")
        if fields["mode"] not in modes.MODES:
            raise OarError(
                "invalid", f"There is no mode {fields['mode']!r}. Choose one of: {', '.join(modes.MODES)}."
            )
    if "model" in picks:
        model = fields["model"] = picks.pop("model").strip()
        fields["capabilities"] = accounts.capabilities(provider, model)
        if conversation.effort not in _efforts(accounts, provider, model):
            fields["effort"] = None
    if "effort" in picks:
        fields["effort"] = picks.pop("effort") or None
        check_effort(accounts, provider, fields.get("model", conversation.model), fields["effort"])
    if picks:
        if fields.get("capabilities", conversation.capabilities).local:
            raise OarError("invalid", f"There is no picker {min(picks)!r}.")
        fields["options"] = fields.get("options", conversation.options) | picks
    return fields


def check_effort(accounts: Accounts, provider: str, model: str, effort: str | None) -> None:
    efforts = _efforts(accounts, provider, model)
    if effort and efforts and effort not in efforts:
        raise OarError(
            "invalid", f"This model has no effort {effort!r}. Choose one of: {', '.join(efforts)}."
        )


def _efforts(accounts: Accounts, provider: str, model: str) -> list[str]:
    return next((each.efforts for each in accounts.models(provider) if each.id == model), [])


def _sibling(accounts: Accounts, conversation: Conversation) -> str | None:
    sibling = accounts.row(conversation.provider).sibling
    return sibling[0] if sibling else None


def _providers(accounts: Accounts, conversation: Conversation) -> list[Choice]:
    sibling = _sibling(accounts, conversation)
    return [
        Choice(id=info.id, label=info.name, description=info.status)
        for info in (accounts.info(row.id) for row in accounts.rows())
        if info.id == conversation.provider
        or (info.enabled and (info.id == sibling or not conversation.started))
    ]


def _mode_picker(conversation: Conversation) -> Picker | None:
    if conversation.capabilities.modes == "none":
        return None
    caveat = " (instruction only)" if conversation.capabilities.modes == "instruction" else ""
    choices = [
        Choice(id=mode, label=mode.title() + caveat, description=text)
        for mode, text in modes.DESCRIPTIONS.items()
    ]
    return Picker(id="mode", label="Mode", value=conversation.mode, choices=choices)


def _model_picker(accounts: Accounts, conversation: Conversation) -> Picker:
    models = accounts.models(conversation.provider)
    choices = [Choice(id=model.id, label=model.name, description=model.description) for model in models]
    if all(model.id != conversation.model for model in models):
        choices.insert(0, Choice(id=conversation.model, label=conversation.model or _DEFAULT.label))
    return Picker(id="model", label="Model", value=conversation.model, choices=choices, free_text=True)


def _effort_picker(accounts: Accounts, conversation: Conversation) -> Picker | None:
    efforts = _efforts(accounts, conversation.provider, conversation.model)
    choices = [_DEFAULT, *(Choice(id=effort, label=effort.title()) for effort in efforts)]
    return (
        Picker(id="effort", label="Effort", value=conversation.effort or "", choices=choices)
        if efforts
        else None
    )


async def _extras(accounts: Accounts, conversation: Conversation) -> Extras:
    """Only providers that work elsewhere have any, which spares the others from loading their SDK for this."""
    if conversation.capabilities.local:
        return Extras()
    try:
        adapter = await accounts.adapter(conversation.provider)
        if not isinstance(adapter, Configurable):
            return Extras()
        config = await accounts.config(conversation.provider)
        return await adapter.extras(
            config, Path(conversation.folder), conversation.options, conversation.started
        )
    except AgentError as error:
        return Extras(banners=[Banner(text=error.message)])
