from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oar_ls.core.context import completion, sources
from oar_ls.core.context.files import FolderFiles
from oar_ls.core.context.mentions import find
from oar_ls.protocol.common import Capabilities, Choice
from oar_ls.protocol.errors import OarError
from tests.support.repository import commit, contents, git, write

FILES = [
    "a.py",
    "src/main.py",
    "my notes.txt",
    "cache/x",
    "example.com",
    "diff",
    "app/[id]/(a).tsx",
    "año.md",
]
FILES += ["src/domain/remain.py", "src/maintenance.py", "odd:12", "it's", "x/@types/y"]


@pytest.fixture(scope="module")
def chat(tmp_path_factory, conversation):
    folder = tmp_path_factory.mktemp("mentions")
    write(folder, dict.fromkeys([*FILES, ".env", "build/main.py"], "x\n") | {".gitignore": "build/\n"})
    (folder / "innocent").symlink_to(".env")
    return conversation(folder)


@pytest.fixture(scope="module")
def files(chat, tmp_path_factory):
    return FolderFiles(Path(chat.folder), tmp_path_factory.mktemp("cache"))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("@a.py and @a.py, then (@src/main.py).", ["a.py", "src/main.py"]),
        ("is @a.py's code in @src/?", ["a.py", "src"]),
        ('@"my notes.txt" @"my notes.txt":3-4', ["my notes.txt", "my notes.txt:3-4"]),
        ("@a.py:7 @a.py#L9-L2, @odd:12", ["a.py:7", "a.py:2-9", "odd:12"]),
        ("@app/[id]/(a).tsx\r\n@año.md。", ["app/[id]/(a).tsx", "año.md"]),
        (
            '@selection, @diagnostics. @diff @"diff"',
            ["Selection", "Diagnostics", "Uncommitted changes", "diff"],
        ),
        ("me@example.com, @someone, @types/node, a @ b, @. @/ @~", []),
        ("@cache\n@other(1)\ndef f(): pass\n@property", []),
        ("`see @a.py` and\n```py\n@a.py\n```\n~~~\n@diff", []),
        ("```\ncode\n```\n@cache", ["cache"]),
    ],
)
def test_what_is_a_mention(chat, text, labels):
    found = find(text, chat)
    assert [mention.label for mention in found] == labels
    assert all(mention.attachment and mention.token in text for mention in found)


def test_some_mentions_attach_nothing_and_say_why(chat, conversation):
    found = find('@.env @innocent:1 @src/typo.py @"no such"', chat)
    found += find("@a.py", conversation(chat.folder, files=False))
    assert not any(mention.attachment for mention in found)
    causes = ["secrets", "secrets", "no such file", "no such file", "only its name"]
    assert all(cause in mention.problem for cause, mention in zip(causes, found, strict=True))


def test_completion_ranks_names_first_and_skips_ignored_and_secret_files_outside_a_repository(files):
    def completed(text):
        return [each.text for each in completion.mentions(text, files).completions]

    assert completed("see @main") == [
        *("@src/main.py", "@src/maintenance.py", "@src/domain/", "@src/domain/remain.py"),
    ]
    assert completed("@SDRem") == ["@src/domain/remain.py"]
    assert completed("@src/")[:2] == ["@src/", "@src/domain/"]
    assert completed('@"my n') == ['@"my notes.txt"']
    assert completed("@")[:3] == ["@selection", "@diagnostics", "@diff"]
    assert completed("@.env") == completed("me@a") == completed("@a.py ") == []


def test_every_completion_is_a_mention_of_its_file(chat, files):
    for name in FILES:
        result = completion.mentions(f'see @"{name}', files)
        assert result.prefix == f'@"{name}'
        [mention] = find(f"{result.completions[0].text}, please", chat)
        assert mention.attachment.path == f"{chat.folder}/{name}"


def test_completion_in_a_repository_covers_nested_ones(tmp_path):
    commit(tmp_path / "p", {".gitignore": "*.log\n", "kept.log": ""})
    commit(tmp_path / "p/nested", {"inner.txt": ""})
    write(tmp_path / "p", {"noise.log": "", "new.txt": ""})
    files = FolderFiles(tmp_path / "p", tmp_path)
    assert files.search(".log", 9) + files.search(".txt", 9) == ["kept.log", "new.txt", "nested/inner.txt"]


def test_commands_are_ours_and_then_the_vendors():
    def completed(text, agent=True):
        vendors = [Choice(id=name, label=name) for name in ("review", "compact")]
        result = completion.commands(text, Capabilities(agent=agent), vendors)
        return result and [each.text for each in result.completions]

    assert completed("/") == ["/compact", "/preview", "/review"]
    assert completed("/rev") == ["/review", "/preview"]
    assert completed("/", agent=False)[0] == "/preview"
    assert completed("/preview 3") is completed("a /c") is completed("/usr/bin") is None


PIECES = [
    "@",
    '@"',
    '"',
    " ",
    "\n",
    "`",
    "```",
    "a.py",
    ".env",
    "src",
    "/",
    "..",
    ":",
    "#L",
    "0",
    "9" * 30,
    "-",
]
PIECES += ["\0", "~", ".", "(", "'s", "\\", "diff", "é", "x" * 300]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join))
def test_any_draft_can_be_parsed(chat, files, text):
    for mention in find(text, chat):
        assert mention.token in text
        assert not (mention.attachment and ".env" in (mention.attachment.path or ""))
    for result in (completion.mentions(text, files), completion.commands(text, chat.capabilities, [])):
        assert result is None or text.endswith(result.prefix)


@pytest.mark.parametrize("piece", ["@", "@a ", "`", "`a``", "```a`\n", '@"', "~~~~~a\n", "@a\n"])
def test_a_megabyte_of_near_mentions_is_no_trouble(chat, piece):
    assert not any(mention.attachment for mention in find(piece * (2**20 // len(piece)), chat))


def test_the_diff_leaves_out_secrets_and_runs_nothing_of_the_repositorys(tmp_path):
    folder = tmp_path / "p"
    commit(folder, {"a.py": "old\n", ".env": "KEY=one\n", ".gitattributes": "* filter=x diff=x\n"})
    write(folder, {"staged.py": "staged\n"})
    git(folder, "add", "staged.py")
    write(folder, {"a.py": "new\n", ".env": "KEY=two\n", "fresh.py": ""})
    for key in ("filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external", "core.fsmonitor"):
        git(folder, "config", key, f"touch {tmp_path}/ran")
    git(folder, "config", "filter.x.required", "true")
    before = contents(tmp_path)
    text = sources.uncommitted(folder)
    assert all(part in text for part in ("-old\n+new", "+staged", "secrets: .env", "untracked: fresh.py"))
    assert "KEY" not in text
    assert contents(tmp_path) == before


def test_the_diff_before_the_first_commit_and_without_a_repository(tmp_path):
    with pytest.raises(OarError, match="needs a git repository"):
        sources.uncommitted(tmp_path)
    write(tmp_path, {"a.py": "first\n"})
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    assert "+first" in sources.uncommitted(tmp_path)
