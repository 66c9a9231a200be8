import re

from oar_ls.core.accounts.settings import Reader
from oar_ls.store.paths import Paths
from oar_ls.store.settings import SettingsFile
from tests.accounts.manual import DOCS, generated


def test_the_tables_match_the_catalog():
    for path, text in generated():
        assert path.read_text("utf-8") == text, "run `python -m tests.accounts.manual`"


def test_the_examples_are_good_settings(tmp_path):
    file = SettingsFile(Paths(tmp_path, tmp_path, tmp_path, tmp_path, portable=True))
    pages = "".join((DOCS / name).read_text("utf-8") for name in ("settings.md", "usage.md"))
    file.path.write_text("".join(re.findall(r"(?s)```toml\n(.*?)```", pages)), "utf-8")
    settings = Reader(file).read()
    assert settings.tables["claude-api"]["monthly_cap_usd"] == 50
    assert settings.prices
    assert settings.rows[-1].id == "opencode"
