"""Providers and their settings pages, as the clients draw them."""

from attrs import evolve

from oar_ls.core.accounts import buttons
from oar_ls.core.accounts.checks import Checks
from oar_ls.core.accounts.clis import Clis
from oar_ls.core.accounts.settings import is_agent
from oar_ls.core.accounts.setup import Setup, noun
from oar_ls.core.accounts.values import shown
from oar_ls.protocol.common import Action, Choice
from oar_ls.protocol.provider import Field, Job, JobKind, ProgramRow, ProviderInfo, SettingsPage
from oar_ls.providers.base import Status
from oar_ls.providers.row import Setting

_UPKEEP: tuple[JobKind, ...] = ("update", "nativeInstall")
_UNCHECKED = ("unreachable", "rateLimited", "overloaded", "other")


def default_model(setup: Setup) -> str:
    return str(setup.values.get("model", ""))


def _inherited(setup: Setup) -> list[Setting]:
    return [setup.places[name].setting for name, each in setup.credentials.items() if each.inherited]


class Pages:
    def __init__(self, checks: Checks, clis: Clis) -> None:
        self._checks = checks
        self._clis = clis

    def info(self, setup: Setup, *, brief: bool = False) -> ProviderInfo:
        """`brief` leaves out where we looked for a program, which is too long for a list or a banner."""
        status = self._status(setup)
        is_named = "program" in setup.values or is_agent(setup.row)
        if brief and setup.row.program and not is_named and status and status == setup.program_missing():
            status = evolve(status, text=f"{setup.row.program.name} is not installed.")
        text = (
            status.text if status else "Checking…" if self._checks.is_running(setup) else "Not checked yet."
        )
        verb = "Using" if setup.enabled else "Switch it on to use"
        notes = [f"{verb} the {noun(setting)} in {setting.variable}." for setting in _inherited(setup)]
        if notes and text and not text.endswith((".", "…")):
            text += "."
        return ProviderInfo(
            id=setup.row.id,
            name=setup.row.name,
            enabled=setup.enabled,
            ready=bool(status and not status.problem),
            capabilities=setup.row.capabilities(setup.config({}), default_model(setup)),
            page=setup.page.id,
            status=" ".join([text, *notes]).strip() or "Ready.",
            actions=self._next_steps(setup, status),
        )

    def page(self, setup: Setup, job: Job | None) -> SettingsPage:
        info = self.info(setup)
        return SettingsPage(
            id=setup.row.id,
            title=setup.row.name,
            summary=setup.row.summary,
            ready=info.ready,
            status=info.status,
            fields=[
                self._field(setup, place.setting)
                for place in setup.places.values()
                if place.owner is setup.row
            ],
            actions=self._page_actions(setup, info),
            program=self._program(setup),
            job=job,
        )

    def _status(self, setup: Setup) -> Status | None:
        if obstacle := self._checks.obstacle(setup):
            return obstacle
        if not (reading := self._checks.reading(setup)):
            return None
        status = Status(problem=reading.problem, text=reading.text)
        if not reading.problem:
            if setup.places["model"].setting.required and not default_model(setup):
                return Status(problem="notConfigured", text="Choose a default model.")
            return status
        if reading.problem == "badKey" and (text := setup.key_elsewhere("api_key")):
            return evolve(status, text=text)
        if any(credential.saved for credential in setup.credentials.values()):
            if reading.problem == "badKey":
                return evolve(status, text=f"The key is saved, but was refused. {reading.text}")
            if reading.problem in _UNCHECKED:
                return evolve(status, text=f"The key is saved, but could not be checked. {reading.text}")
        return status

    def _next_steps(self, setup: Setup, status: Status | None) -> list[Action]:
        if not (status and status.problem):
            return []
        steps = buttons.fixes(setup, status.problem) or [buttons.settings(setup.page)]
        if not setup.enabled and not setup.unconfigured():
            variables = [setting.variable for setting in _inherited(setup)]
            label = f"Use the key in {variables[0]}" if variables else "Switch on"
            steps.insert(0, buttons.configure("enable", label, setup.page.id, enabled=True))
        return steps

    def _page_actions(self, setup: Setup, info: ProviderInfo) -> list[Action]:
        row = setup.row
        own_program = ("install", "signIn") if row.shows_program else ()
        actions = [each for each in info.actions if each.settings != row.id and each.id not in own_program]
        if row.shows_program and not setup.program_missing():
            actions += buttons.job(row, "signIn", "Relogin" if info.ready else None)
            if info.ready:
                actions += buttons.job(row, "signOut")
        if setup.enabled and not setup.unconfigured():
            actions.append(buttons.configure("check", "Check again", row.id))
        return actions

    def _program(self, setup: Setup) -> ProgramRow | None:
        row = setup.row
        if not (row.program and row.shows_program):
            return None
        if not setup.program:
            return ProgramRow(name=row.program.name, actions=buttons.job(row, "install"))
        facts = self._clis.facts(setup)
        offered = [kind for kind in _UPKEEP if self._clis.offers(setup, kind)]
        return ProgramRow(
            name=row.program.name,
            version=facts.version if facts else None,
            path=str(setup.program),
            actions=[action for kind in offered for action in buttons.job(row, kind)],
        )

    def _field(self, setup: Setup, setting: Setting) -> Field:
        field = Field(
            id=setting.id,
            label=setting.label,
            kind=setting.kind,
            description=setting.description,
            choices=list(setting.choices),
            is_set=setting.id in setup.given,
        )
        if credential := setup.credentials.get(setting.id):
            if credential.saved:
                where = "a file that only you can read" if credential.saved.value else "the system's keychain"
                return evolve(field, is_set=True, placeholder=f"Saved in {where}")
            if credential.elsewhere:
                return evolve(field, is_set=True, placeholder="Saved for another host: enter it again")
            return evolve(
                field, placeholder=f"From {setting.variable}" if credential.inherited else "Not set"
            )
        if setting.id == "model":
            models = self._checks.models(setup)
            field = evolve(
                field,
                choices=[
                    Choice(id=each.id, label=each.name, description=each.description) for each in models
                ],
            )
        if setting.kind == "switch":
            return evolve(field, value=shown(setup.values.get(setting.id, False)))
        if setting.kind == "choice":
            return evolve(field, value=shown(setup.values.get(setting.id)))
        return evolve(
            field, value=shown(setup.given.get(setting.id)), placeholder=shown(setting.default) or None
        )
