"""Runs each test once for every provider and engine that declares what the test needs."""

import itertools
from pathlib import Path

import pytest

from oar_ls.providers import catalog
from oar_ls.providers.base import Config
from tests.support.stage import Stage
from tests.vendors.rig import RIGS, Handler, Rig, rig_class


class Refusing(Handler):
    def do_CONNECT(self):
        self.server.rig.refused.add(self.path.rpartition(":")[0])
        super().do_CONNECT()


class Proxy(Rig):
    """Notes and refuses whatever is bound for another machine."""

    handler = Refusing

    def __init__(self, home):
        super().__init__(home.script)
        self.refused = set()
        home.rigs["proxy"] = self
        home.env["HTTPS_PROXY"] = self.url


def declared(name):
    """The capabilities in the catalog. A test checks that the running server declares the same."""
    provider = rig_class(name).provider
    row = next((row for row in catalog.ROWS if row.id == provider), None) or catalog.agent_row(
        name, name, [name], {}
    )
    values = {"engine": "extension"} if name.endswith("-extension") else {}
    return row.capabilities(Config(provider=provider, values=values, data=Path()), row.default_model)


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*steps, **capabilities): what a provider must play and declare")
    config.addinivalue_line("markers", "only(*rigs): for a test that is too dear to run on every rig")


def pytest_generate_tests(metafunc):
    mark = metafunc.definition.get_closest_marker("needs")
    steps, wanted = (mark.args, mark.kwargs) if mark else ((), {})

    def fits(name):
        capabilities = declared(name)
        return not set(steps) & set(rig_class(name).lacks) and all(
            getattr(capabilities, key) in (value if isinstance(value, tuple) else (value,))
            for key, value in wanted.items()
        )

    only = metafunc.definition.get_closest_marker("only")
    names = filter(fits, only.args if only else RIGS)
    metafunc.parametrize(
        "rig_name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]
    )


def pytest_collection_modifyitems(items):
    places = [index for index, item in enumerate(items) if item.path.parent == Path(__file__).parent]
    by_rig = sorted((items[index] for index in places), key=lambda item: item.callspec.params["rig_name"])
    for index, item in zip(places, by_rig, strict=True):
        items[index] = item


@pytest.fixture(scope="package")
def stages(tmp_path_factory):
    """Keeps the stage of the rig at hand, and no other."""
    current, numbers = {}, itertools.count()

    def stage_for(name):
        if name not in current:
            while current:
                current.popitem()[1].close()
            current[name] = Stage(tmp_path_factory.mktemp(f"stage{next(numbers)}"), name)
            Proxy(current[name].home)
        return current[name]

    yield stage_for
    for stage in current.values():
        stage.close()


@pytest.fixture
def stage(stages, rig_name):
    stage = stages(rig_name)
    logged = len(stage.home.log())
    yield stage
    stage.script.release()
    stage.script.keys = None
    print(stage.home.log()[logged:][-6000:])


@pytest.fixture
def capabilities(rig_name):
    return declared(rig_name)
