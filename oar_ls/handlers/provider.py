"""Providers, their settings pages, installs and sign-ins."""

from oar_ls.core.app import App
from oar_ls.handlers.routing import handles
from oar_ls.protocol import methods
from oar_ls.protocol.common import Empty
from oar_ls.protocol.provider import (
    ConfigureParams,
    JobInputParams,
    JobRef,
    ProviderResult,
    ProvidersResult,
    SettingsResult,
    StartJobParams,
)


@handles(methods.PROVIDER_LIST)
async def list_providers(app: App, params: Empty) -> ProvidersResult:
    return ProvidersResult(providers=await app.accounts.infos())


@handles(methods.PROVIDER_CONFIGURE)
async def configure(app: App, params: ConfigureParams) -> ProviderResult:
    return ProviderResult(provider=await app.accounts.configure(params))


@handles(methods.PROVIDER_SETTINGS)
async def settings(app: App, params: Empty) -> SettingsResult:
    return app.accounts.pages()


@handles(methods.JOB_START)
async def start_job(app: App, params: StartJobParams) -> JobRef:
    return await app.accounts.jobs.start(params)


@handles(methods.JOB_INPUT)
async def give_input(app: App, params: JobInputParams) -> Empty:
    return await app.accounts.jobs.give_input(params)


@handles(methods.JOB_STOP)
async def stop_job(app: App, params: JobRef) -> Empty:
    return await app.accounts.jobs.stop(params)
