import pytest


@pytest.fixture
def stage(shared):
    """The module's `shared` stage, with nothing left on hold."""
    logged = len(shared.home.log())
    yield shared
    shared.script.release()
    print(shared.home.log()[logged:][-6000:])
