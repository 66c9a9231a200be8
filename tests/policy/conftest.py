import pytest

from oar_ls.core.policy import judge
from oar_ls.providers.requests import ToolCall
from tests.support.repository import commit, write


class Project:
    def __init__(self, root):
        self.root = root
        self.folder = root / "project"
        write(root, {"outside.txt": "out"})
        files = {"a.py": "a\n", "src/b.py": "b\n", "my file.txt": "c\n", ".gitignore": ".env\n"}
        commit(self.folder, {**files, ".env.example": "KEY=\n"})
        write(self.folder, {".env": "KEY=hidden\n", "a.py": "changed\n"})
        links = {"out": "../outside.txt", "up": "..", "notes.txt": ".env", "alias.py": "a.py", "meta": ".git"}
        for name, target in links.items():
            (self.folder / name).symlink_to(target)

    def judge(self, kind, mode="agent", patterns=(), name="Tool", **fields):
        call = ToolCall(id="1", name=name, kind=kind, **fields)
        return judge(call, mode=mode, folder=self.folder, patterns=patterns)

    def run(self, command, mode="agent", patterns=(), **fields):
        return self.judge("command", mode, patterns, command=command, **fields)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("policy"))


@pytest.fixture
def own_project(tmp_path):
    return Project(tmp_path)
