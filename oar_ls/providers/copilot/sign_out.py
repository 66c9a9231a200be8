"""Signs the Copilot CLI out, for which it has no command: `python -m <this module> PROGRAM`."""

import asyncio
import os
import sys

from copilot import CopilotClient, RuntimeConnection
from copilot._jsonrpc import JsonRpcError
from copilot.rpc import AccountLogoutRequest

from oar_ls.providers.process import real_command


async def _sign_out(program: str, **variables: str) -> None:
    connection = RuntimeConnection.for_stdio(path=real_command([program])[-1])
    async with CopilotClient(connection=connection, env={**os.environ, **variables}) as client:
        if auth := (await client.rpc.account.get_current_auth()).auth_info:
            await client.rpc.account.logout(AccountLogoutRequest(auth_info=auth))
        if (status := await client.get_auth_status()).isAuthenticated:
            raise SystemExit(
                f"Copilot is still signed in, by another login ({status.authType}: {status.login})."
            )


def main(program: str) -> None:
    try:
        try:
            asyncio.run(_sign_out(program))
        except JsonRpcError as error:
            # With no keychain the token is in the CLI's own file, which it only looks at when told to.
            if "No default store" not in error.message:
                raise
            asyncio.run(_sign_out(program, COPILOT_DISABLE_KEYTAR="1"))
    except (JsonRpcError, RuntimeError, OSError) as error:
        raise SystemExit(f"Could not sign out: {error}") from error
    print("Signed out.")


if __name__ == "__main__":
    main(sys.argv[1])
