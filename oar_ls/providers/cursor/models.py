"""Cursor's models. Effort is one of a model's parameters, under a name that differs by model. No I/O."""

from collections.abc import Sequence

import cursor_sdk as sdk

from oar_ls.providers.base import Model
from oar_ls.providers.updates import AgentError

_EFFORT = ("effort", "reasoning", "reasoning_effort", "thinking")


def offered(model: sdk.SDKModel) -> Model:
    effort = _effort(model)
    return Model(
        id=model.id,
        name=model.display_name or model.id,
        description=model.description or None,
        efforts=[each.value for each in effort.values] if effort else [],
    )


def selection(models: Sequence[sdk.SDKModel], id: str, effort: str | None) -> sdk.ModelSelection:
    """With no id, the first that Cursor lists. Parameters other than effort keep their defaults."""
    model = next((model for model in models if id in (model.id, "")), None)
    if model is None:
        raise AgentError(
            "badModel", f"Cursor does not offer the model {id}." if id else "Cursor offers no model."
        )
    values = {p.id: p.value for variant in model.variants if variant.is_default for p in variant.params}
    if effort and effort in offered(model).efforts and (parameter := _effort(model)):
        values[parameter.id] = effort
    return sdk.ModelSelection(model.id, [sdk.ModelParameterValue(*pair) for pair in values.items()])


def _effort(model: sdk.SDKModel) -> sdk.ModelParameterDefinition | None:
    return next((each for name in _EFFORT for each in model.parameters if each.id == name), None)
