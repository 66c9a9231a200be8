"""The buttons that lead from a problem to its fix."""

from oar_ls.core.accounts.setup import Setup
from oar_ls.protocol import methods
from oar_ls.protocol.common import Action, Call
from oar_ls.protocol.conversation import FailureCode
from oar_ls.protocol.provider import JobKind
from oar_ls.providers.row import Row

JOB_LABELS: dict[JobKind, str] = {
    "install": "Install",
    "update": "Update",
    "nativeInstall": "Switch to native installer",
    "signIn": "Sign in",
    "signOut": "Sign out",
}


def job(page: Row, kind: JobKind, label: str | None = None) -> list[Action]:
    """Empty when the page's program has no such command."""
    if not page.program or kind not in page.program.commands:
        return []
    call = Call(method=methods.JOB_START.name, params={"provider": page.id, "kind": kind})
    return [Action(id=kind, label=label or JOB_LABELS[kind], request=call)]


def settings(page: Row) -> Action:
    return Action(id="settings", label=f"{page.name.partition(' (')[0]} settings", settings=page.id)


def configure(action_id: str, label: str, provider: str, **params: object) -> Action:
    call = Call(method=methods.PROVIDER_CONFIGURE.name, params={"provider": provider, **params})
    return Action(id=action_id, label=label, request=call)


def top_up(row: Row) -> list[Action]:
    return [Action(id="topUp", label=row.top_up[0], url=row.top_up[1])] if row.top_up else []


def fixes(setup: Setup, code: FailureCode) -> list[Action]:
    key_page = setup.places["api_key"].owner if "api_key" in setup.places else setup.page
    lacks_key = setup.enabled and not any(
        each.usable for name, each in setup.credentials.items() if name == "api_key"
    )
    match code:
        case "programMissing":
            install = (
                [] if "program" in setup.values else job(setup.program_page, "install", "Install the CLI")
            )
            return [*install, settings(setup.page)]
        case "signedOut" | "badKey" if "api_key" not in setup.places:
            return [*job(setup.page, "signIn"), settings(setup.page)]
        case "signedOut" | "badKey" | "capReached":
            return [settings(key_page)]
        case "notConfigured":
            return [settings(key_page if lacks_key else setup.page)]
        case "noBalance":
            return top_up(setup.row)
        case "badModel":
            return [settings(setup.page)]
        case "unreachable" if "base_url" in setup.given:
            return [settings(key_page)]
    return []
