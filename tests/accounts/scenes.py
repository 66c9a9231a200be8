"""Settings pages as a client sees them, and a user with no CLI or no login. The editors' tests use these too."""

import shlex

from tests.support import tools
from tests.support.client import until


def configure(client, provider, **params):
    return client.request("oar/provider/configure", provider=provider, **params)["provider"]


def info(client, provider):
    return next(each for each in client.request("oar/provider/list")["providers"] if each["id"] == provider)


def checked(client, provider):
    """The provider, once no first check of it is running."""
    return until(lambda: (found := info(client, provider))["status"] != "Checking…" and found)


def page(client, provider):
    return next(each for each in client.request("oar/provider/settings")["pages"] if each["id"] == provider)


def fields(client, provider):
    return {field["id"]: field for field in page(client, provider)["fields"]}


def job(client, provider, condition):
    """Waits until the page has a job that meets the condition."""
    return until(
        lambda: (found := page(client, provider).get("job")) and condition(found) and found,
        lambda: page(client, provider).get("job"),
    )


def labels(holder):
    return [action["label"] for action in holder["actions"]]


def press(client, holder, label, **extra):
    call = next(action for action in holder["actions"] if action["label"] == label)["request"]
    return client.request(call["method"], **call["params"], **extra)


def changes(client):
    return sum(message["method"] == "oar/provider/changed" for message in client.notifications)


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def put_on_path(home, name, script):
    folder = home.root / "bin"
    home.env["PATH"] = f"{folder}:{home.env['PATH']}"
    return write_program(folder / name, script)


def signed_out(home):
    """Copilot with no login. Sign in shows `USER_CODE`; `rig.authorized.set()` is the user entering it."""
    rig = home.add("copilot")
    rig.sign_out(home)
    return rig


class NotInstalled:
    """Copilot with a login but no CLI, and an `npm` that prints `FIRST_LINE` and waits for `finish()`.

    It then links the real CLI into a folder that is not on the PATH. Make this before starting a server.
    """

    FIRST_LINE = "fetching @github/copilot"

    def __init__(self, home):
        self.rig = home.add("copilot")
        del home.settings["providers"]["copilot"]["program"]
        self.prefix = home.user / ".npm-global"
        self.calls = home.root / "npm-calls"
        self._go = home.root / "npm-may-finish"
        prefix, calls, go, cli = (
            shlex.quote(str(path))
            for path in (self.prefix, self.calls, self._go, tools.vendor_cli("copilot"))
        )
        script = f"""
            [ "$1" = prefix ] && echo {prefix} && exit
            echo "$@" >> {calls}
            printf '\\033[1m10%%\\r{self.FIRST_LINE}\\033[0m\\n'
            until [ -e {go} ]; do sleep 0.1; done
            mkdir -p {prefix}/bin && ln -s {cli} {prefix}/bin/copilot && echo 'added 1 package' >&2
        """
        put_on_path(home, "npm", script)

    def finish(self):
        self._go.touch()
