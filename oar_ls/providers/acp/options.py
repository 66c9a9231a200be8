"""A session's model, effort and mode, in whichever of the protocol's two forms the agent offers them. No I/O."""

from attrs import define

from oar_ls.providers.base import Json, Model


@define
class _Selector:
    method: str
    params: Json
    key: str
    """The parameter that carries the value."""
    current: str
    choices: dict[str, Json]


class Options:
    """Selectors go by the protocol's categories: `model`, `thought_level` and `mode`."""

    def __init__(self) -> None:
        self._selectors: dict[str, _Selector] = {}
        self._defaults: dict[str, str] = {}

    def read(self, message: Json) -> None:
        """Takes what a session's opening, a change or an update says of them."""
        if modes := message.get("modes"):
            choices = {mode["id"]: mode for mode in modes["availableModes"]}
            self._selectors["mode"] = _Selector(
                "session/set_mode", {}, "modeId", modes["currentModeId"], choices
            )
        if models := message.get("models"):
            choices = {model["modelId"]: model for model in models["availableModels"]}
            self._selectors["model"] = _Selector(
                "session/set_model", {}, "modelId", models["currentModelId"], choices
            )
        if (options := message.get("configOptions")) is not None:
            self._selectors.pop("thought_level", None)
            for option in options:
                if option.get("type") == "select":
                    self._selectors[option.get("category") or option["id"]] = _from_option(option)
        if mode := message.get("currentModeId"):
            self.chosen("mode", mode)
        for category, selector in self._selectors.items():
            self._defaults.setdefault(category, selector.current)

    def current(self, category: str) -> str:
        return self._selectors[category].current if category in self._selectors else ""

    def offered(self, category: str) -> list[str]:
        return list(self._selectors[category].choices) if category in self._selectors else []

    def change(self, category: str, value: str | None) -> tuple[str, Json] | None:
        """The request that selects `value`, or else what the session began with. None when there is no need."""
        selector = self._selectors.get(category)
        value = value or self._defaults.get(category)
        if selector is None or value == selector.current:
            return None
        return selector.method, {**selector.params, selector.key: value}

    def chosen(self, category: str, value: str) -> None:
        if category in self._selectors:
            self._selectors[category].current = value

    def mode_for(self, planning: bool) -> str:
        """The agent's own plan mode where it has one. Otherwise it stays in the mode of the user's choosing."""
        modes = self.offered("mode")
        if planning == (self.current("mode") == "plan") or "plan" not in modes:
            return self.current("mode")
        others = [mode for mode in (self._defaults["mode"], *modes) if mode != "plan"]
        return "plan" if planning or not others else others[0]

    def models(self) -> list[Model]:
        """The agent's default first. Efforts are those of that model, the only ones that it lists."""
        current, efforts = self.current("model"), self.offered("thought_level")
        choices = self._selectors["model"].choices if current else {}
        return [
            Model(
                id=id,
                name=choices[id].get("name") or id,
                description=choices[id].get("description"),
                efforts=efforts if id == current else [],
            )
            for id in sorted(choices, key=lambda id: id != current)
        ]


def _from_option(option: Json) -> _Selector:
    values = [value for entry in option["options"] for value in entry.get("options", [entry])]
    choices = {value["value"]: value for value in values}
    params = {"configId": option["id"]}
    return _Selector("session/set_config_option", params, "value", option["currentValue"], choices)
