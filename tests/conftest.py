import os

import pytest
from hypothesis import settings

from tests.support.home import Home

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path) as home:
        yield home
        print(home.log()[-8000:])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server or an editor run on one worker."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            shares_an_editor = item.path.parent.name == "vscode"
            item.add_marker(
                pytest.mark.xdist_group(
                    "vscode" if shares_an_editor else f"{item.path.parent.name}.{item.path.stem}"
                )
            )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Under CI no test may be skipped: {report.longrepr}"
    return report
