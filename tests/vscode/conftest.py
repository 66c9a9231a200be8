import pytest

from tests.support.stage import Stage
from tests.vscode.workbench import Workbench


@pytest.fixture(scope="package")
def stage(tmp_path_factory):
    stage = Stage(
        tmp_path_factory.mktemp("user"), "claude-api", "deepseek", "openai-image", "claude", "copilot"
    )
    stage.home.settings["linger_minutes"] = 1
    stage.home.connect().close()
    yield stage
    stage.close()


@pytest.fixture(scope="package")
def workbench(tmp_path_factory, stage):
    with Workbench(tmp_path_factory.mktemp("vscode"), stage.home) as workbench:
        yield workbench


@pytest.fixture
def window(workbench, stage):
    """The shared user's window, as the last test left it if that one passed."""
    if not workbench.window or workbench.window.home is not stage.home:
        return workbench.open(stage.home)
    workbench.window.close_editors()
    return workbench.window


@pytest.fixture
def chat(window):
    return window.new_chat("claude-api")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except Exception:
        workbench = item.funcargs.get("workbench")
        if workbench and workbench.window:
            path = workbench.root / f"{item.name}.png"
            workbench.window.page.screenshot(path=path)
            print(f"Screenshot: {path}\n{workbench.window.home.log()[-4000:]}")
            workbench.window.home.script.release()
            workbench.close_window()
        raise
