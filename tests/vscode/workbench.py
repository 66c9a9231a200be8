"""Real VS Code: code-server with the packaged extension installed, and one page of Chromium on it."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
from playwright.sync_api import expect, sync_playwright

from scripts import vsix
from tests.accounts.scenes import write_program
from tests.support import tools
from tests.support.client import PATIENCE, until
from tests.vscode.window import Window

SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "window.confirmBeforeClose": "never",
    "workbench.colorTheme": "Dark Modern",
    # Or a webview that takes the keyboard late would close the palette.
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
# Whatever is bound for another host fails at once.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
LISTENING = re.compile(r"HTTP server listening on (http://127\.0\.0\.1:\d+)/")


class Workbench:
    def __init__(self, root, home):
        """The editor starts as `oar-ls open` would start it for `home`, but with no oar-ls on its PATH."""
        self.root = root
        self.home = home
        self.window = None
        self._launched = False
        self._stack = ExitStack()

    def __enter__(self):
        with self._stack as stack:
            self.url = stack.enter_context(self._serve())
            playwright = stack.enter_context(sync_playwright())
            browser = playwright.chromium.launch(executable_path=tools.chromium(), args=[LOOPBACK_ONLY])
            self.context = browser.new_context(
                permissions=["clipboard-read", "clipboard-write"], viewport={"width": 1280, "height": 800}
            )
            self.context.set_default_timeout(PATIENCE * 1000)
            expect.set_options(timeout=PATIENCE * 1000)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def configure(self, settings, scope="User"):
        path = self.root / "data" / scope / "settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        whole = path.with_suffix(".new")  # The editor must never read half of it.
        whole.write_text(json.dumps(SETTINGS | settings if scope == "User" else settings))
        whole.replace(path)

    def open(self, home, *, workspace=None, settings=None):
        """A new window in place of the last. For another user than the first, a setting names their server."""
        self.close_window()
        self.configure(settings or {})
        self.configure({} if home is self.home else {"oar.server.path": str(launcher(home))}, "Machine")
        page = self.context.new_page()
        page.goto(f"{self.url}/?workspace={workspace}" if workspace else f"{self.url}/?folder={home.folder}")
        self.window = Window(page, home)
        if workspace:
            # On a workspace's first load, code-server now and then misses its folders.
            self.window.status.wait_for()
            self.window.command("Oar: Open Chat")
            expect(self.window.chat.find("textarea, .blank button")).to_be_visible()
            if self.window.chat.button("Open Folder").is_visible():
                return self.open(home, workspace=workspace, settings=settings)
        if home is self.home and not self._launched:
            expect(self.window.chat.message).to_be_focused()
            self._launched = True
        self.window.show_chat()
        return self.window

    def close_window(self):
        if self.window:
            self.window.page.goto("about:blank")  # Unloading lets the extension host end.
            self.window.page.close()
            self.window = None

    def processes(self, *ending):
        """The editor's descendants whose command line ends in these words."""
        children = psutil.Process(self._process.pid).children(recursive=True)
        return [each for each in children if _command(each)[-len(ending) :] == ending]

    def kept(self, name, holding):
        """The files of this name that the extension keeps for its conversations, and that hold this text."""
        found = []
        for path in self.home.oar.glob(f"data/drafts/*/{name}"):
            with suppress(FileNotFoundError):
                found += [path] if holding in path.read_text() else []
        return found

    def servers(self):
        return self.processes("-m", "oar_ls")

    def kill_servers(self):
        _signal(self.servers(), signal.SIGKILL)

    @contextmanager
    def servers_frozen(self):
        """Requests wait for their answers meanwhile."""
        servers = self.servers()
        _signal(servers, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(servers, signal.SIGCONT)

    @contextmanager
    def _serve(self):
        env = self.home.env | {
            "PATH": os.pathsep.join([str(tools.node().parent), os.defpath]),
            "EXTENSIONS_GALLERY": "{}",
            "OAR_OPEN": str(self.home.folder),
            "OAR_LAUNCH": "first",
        }
        folders = ["--user-data-dir", self.root / "data", "--extensions-dir", self.root / "extensions"]
        vsix.build()
        install = [
            sys.executable,
            "-m",
            "oar_ls",
            "install",
            "vscode",
            "--program",
            tools.code_server(),
            *folders,
        ]
        subprocess.run(install, env=env, check=True, stdout=subprocess.DEVNULL)

        flags = [
            "--auth",
            "none",
            "--bind-addr",
            "127.0.0.1:0",
            "--disable-telemetry",
            "--disable-update-check",
            # An extension host that misses its window's goodbye would keep its server for three hours.
            "--reconnection-grace-time",
            str(PATIENCE // 2),
        ]
        log_path = self.root / "code-server.log"
        with log_path.open("w") as log:
            self._process = subprocess.Popen(
                [tools.code_server(), *flags, *folders],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            yield until(lambda: LISTENING.search(log_path.read_text()), "code-server")[1]
        finally:
            top = psutil.Process(self._process.pid)
            _signal([top, *top.children(recursive=True)], signal.SIGKILL)
            self._process.wait()


def launcher(home):
    """A program that serves in this user's environment."""
    variables = [f"{name}={value}" for name, value in home.env.items()]
    command = shlex.join(["env", "-i", *variables, sys.executable, "-m", "oar_ls"])
    return write_program(home.root / "launcher", f"exec {command}")


def _command(process):
    with suppress(psutil.Error):
        return tuple(process.cmdline())
    return ()


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
