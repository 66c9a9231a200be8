import pytest

from oar_ls.core.policy import is_secret, judge
from oar_ls.providers.requests import FileEdit, ToolCall
from tests.support.repository import write

MODES = ("plan", "ask", "agent", "autopilot")
FREE = "allow allow allow allow"
EDIT = "refuse ask allow allow"
OTHER_READ = "ask ask ask allow"
THE_REST = "refuse ask ask allow"


@pytest.mark.parametrize(
    ("kind", "fields", "outcomes"),
    [
        *(("read", {"paths": [path]}, FREE) for path in ("a.py", "src", "alias.py", "src/../a.py", "new")),
        *(("read", {"paths": [path]}, FREE) for path in (".env.example", "**/*.py", "up/project/a.py")),
        *(
            ("read", {"paths": [path]}, OTHER_READ)
            for path in ("../outside.txt", "out", "up/outside.txt", "~/x")
        ),
        *(
            ("read", {"paths": [path]}, OTHER_READ)
            for path in (".env", ".ENV", "notes.txt", "src/../.env", "a\0")
        ),
        *(
            ("read", {"paths": [path]}, OTHER_READ)
            for path in ("**/.env*", "*.{py,pem}", ".e?v", "*/../../*")
        ),
        *(("read", {"paths": [path], "name": "Glob"}, FREE) for path in ("**/*", "**/*config*")),
        *(("read", {"paths": [path], "name": "Glob"}, OTHER_READ) for path in ("**/.env*", "../*")),
        ("read", {"paths": ["a.py", "../project-b/a.py"]}, OTHER_READ),
        ("read", {"paths": ["outside.txt"], "cwd": ".."}, OTHER_READ),
        *(
            ("edit", {"paths": [path]}, EDIT)
            for path in ("a.py", "new/file.py", ".gitignore", ".github/x.md")
        ),
        *(
            ("edit", {"paths": [path]}, THE_REST)
            for path in ("../new", "out", ".env", "notes.txt", "meta/config")
        ),
        *(
            ("edit", {"paths": [path]}, THE_REST)
            for path in (".git/hooks/x", ".GIT/config", "src/.git", ".git./x")
        ),
        *(
            ("edit", {"paths": [path]}, THE_REST)
            for path in (".claude/settings.json", ".mcp.json", "src/AGENTS.md")
        ),
        *(("edit", {"paths": [path]}, THE_REST) for path in (".husky/pre-commit", ".github/hooks/a.json")),
        ("edit", {}, THE_REST),
        ("edit", {"paths": ["a.py"], "edits": [FileEdit("../x")]}, THE_REST),
        ("command", {"command": "ls"}, "allow ask allow allow"),
        ("command", {"command": "ls", "cwd": ".."}, OTHER_READ),
        ("command", {"command": "ls", "name": "powershell"}, THE_REST),
        ("command", {"command": "cat .env"}, OTHER_READ),
        ("command", {"command": "make"}, THE_REST),
        ("command", {}, THE_REST),
        ("network", {"url": "https://example.com/"}, OTHER_READ),
        ("other", {}, THE_REST),
        ("internal", {}, FREE),
        ("subagent", {}, FREE),
    ],
)
def test_the_table(project, kind, fields, outcomes):
    rulings = [project.judge(kind, mode, **fields) for mode in MODES]
    assert [ruling.outcome for ruling in rulings] == outcomes.split()
    assert all(ruling.reason for ruling in rulings if ruling.outcome == "refuse")
    assert {ruling.writes for ruling in rulings} == {outcomes.startswith("refuse")}


def test_secret_names():
    secret = (
        ".env .env.local prod.env a/B.PEM id_rsa .ssh/config .aws/config .npmrc id_rsa.bak .env~ secrets.yml"
    )
    ordinary = "env.py .env.sample id_rsa.pub keys.py secrets.py environment.ts credentials/form.tsx .envy"
    assert [name for name in secret.split() if not is_secret(name)] == []
    assert [name for name in ordinary.split() if is_secret(name)] == []


def test_our_own_files_are_outside_even_a_folder_that_holds_them(tmp_path):
    def outcome(kind, path):
        call = ToolCall(id="1", name="Tool", kind=kind, paths=[path])
        places = {"readable": [tmp_path / "data/chat"], "own": [tmp_path / "data"]}
        return judge(call, mode="agent", folder=tmp_path, patterns=(), **places).outcome

    assert outcome("read", "data/chat/pasted.png") == "allow"
    assert outcome("edit", "data/chat/pasted.png") == "ask"
    assert outcome("read", "data/history.db") == "ask"


def test_a_search_tool_asks_only_when_it_would_read_a_secret_file(own_project):
    def search(*paths, patterns=()):
        return own_project.judge("read", name="Grep", paths=paths, patterns=patterns)

    assert search(".").outcome == "allow"  # .env is ignored
    assert search(".", "*").outcome == "ask"  # A pattern overrides that.
    write(own_project.folder, {".gitignore": ".env\nvendor/\nsecrets.yml\n", "vendor/secrets.json": "x"})
    assert search(".", "*.json").outcome == "allow"
    write(own_project.folder, {"config/secrets.yml": "hidden"})
    assert search(".", "*.{json,yml}").outcome == "ask"
    write(own_project.folder, {"src/server.key": "hidden"})
    ruling = search()
    assert (ruling.outcome, "src/server.key" in ruling.reason) == ("ask", True)
    assert search(".", "*.py").outcome == "allow"
    patterns = dict(ruling.remember)
    assert search("src", patterns=patterns).outcome == "allow"
    assert own_project.judge("read", paths=["src/server.key"], patterns=patterns).outcome == "ask"
    write(own_project.folder, {"src/other.key": "hidden"})
    assert search(patterns=patterns).outcome == "ask"
