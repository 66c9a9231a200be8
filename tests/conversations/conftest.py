import pytest

from tests.support.stage import Stage


@pytest.fixture(scope="module")
def shared_stage(tmp_path_factory):
    stage = Stage(tmp_path_factory.mktemp("stage"), "claude-api", "deepseek", "claude")
    yield stage
    stage.close()


@pytest.fixture
def stage(shared_stage):
    """Claude Code, as Claude API unless a test names another provider."""
    logged = len(shared_stage.home.log())
    yield shared_stage
    shared_stage.script.release()
    print(shared_stage.home.log()[logged:][-6000:])


@pytest.fixture
def own_stage(tmp_path):
    """For a test that changes more than a conversation."""
    stage = Stage(tmp_path, "claude-api")
    yield stage
    stage.close()
    print(stage.home.log()[-6000:])
