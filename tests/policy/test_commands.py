import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oar_ls.core.policy.shell import NotUnderstood, parse
from tests.support.repository import commit, contents, git, write

EVIDENT = r"""
ls
ls -la src
pwd && cat a.py | head -5 ; wc -l src/*.py || true
cat 'my file.txt' "my file.txt" my\ file.txt
cat a.py 2>/dev/null
cat a.py 2>&1 | tail -n 3 > /dev/null
wc -l < a.py
ls # list them
cd src && cat ../a.py
grep -n "def main$" a.py
grep -rn foo src
grep -rn --include='*.py' foo .
rg -n 'a|b'
rg --files
find . -name '*.py' -not -path './x/*' -type f
sed -n '1,5p' a.py
echo 'a; rm $HOME `x`'
git status --short
git --no-pager log --oneline -5
git log -p -n 1
git diff
git diff HEAD~0 --stat -- a.py
git show HEAD
git show HEAD:a.py
git branch -av
git log --follow -p -S foo -- a.py
git diff -M --diff-filter=M
git merge-base HEAD HEAD && git rev-list --count HEAD
git stash list; git tag; git tag -l 'v*'
grep -3 --exclude=*.min.js -r foo src
rg --context 3 --sort path foo
sed -n '1,5p;8,+2p' a.py
sed -n '/def main/,/^$/p' a.py
test -f a.py && sha256sum a.py
"""
READS_MORE = r"""
cat .env
cat .e"n"v
cat .en*
cat n*.txt
cat < .env
cat out
cat /etc/hostname
ls ..
ls up/
cd .. && ls
cd src && cat ../../outside.txt
grep -e KEY .env
grep -r KEY
grep -rn KEY .
grep -r --exclude=x --include='*.py' KEY .
grep --regexp KEY .env
rg --hidden --no-ignore KEY
rg -g '*' KEY
diff . src
git show HEAD:.env
git diff ../outside.txt a.py
git diff --stat -- .env
"""
NOT_EVIDENT = r"""
rm a.py
./ls
ls; rm a.py
ls && touch x
ls | sh
ls & touch x
ls > x
ls >> x
ls &> x
ls >& x
ls >| x
ls > /dev/null x
> x
cat <<< a
cat <(touch x)
echo $(touch x)
echo "`touch x`"
echo $HOME
echo "${x:=y}"
cat ~/x
cat {.env,a.py}
cat .[e]nv
cat .*/outside.txt
cat $'\x2eenv'
PAGER=x git log
x=1
(ls)
if ls; then ls; fi
ls() { rm x; }
false && cd src; cat ../outside.txt
cd missing; cat ../outside.txt
cd up/.. && ls
ls --unknown
sort -o x a.py
sort -no x a.py
uniq a.py x
tree -o x
sed -i s/a/b/ a.py
sed -n '1w x' a.py
sed -n 1p -i a.py
find . -delete
find . -exec rm {} ;
find . -fprint x
rg --pre=sh a
grep -R KEY .
grep -f .env a.py
git
git commit -m x
git -c core.pager=x log
git -C .. status
git diff --output=x
git diff --ext-diff
git branch new
git tag v1
test -- -a -v 'a[$(touch x)]'
git stash
git stash drop
sed -n '/a/w x/p' a.py
sed -n '1p;1e id' a.py
git branch -D main
ls 'unclosed
"""


@pytest.mark.parametrize(
    ("command", "in_plan"),
    [
        *((command, "allow") for command in [*EVIDENT.strip().split("\n"), "ls\npwd", "ls \\\n  -l"]),
        *((command, "ask") for command in READS_MORE.strip().split("\n")),
        *((command, "refuse") for command in NOT_EVIDENT.strip().split("\n")),
        *(
            (command, "refuse")
            for command in ("ls\nrm x", "ls\n\\rm x", "cat .e\\\nnv", "ls\rrm", "ls " * 9999)
        ),
    ],
    ids=lambda value: value[:40],
)
def test_commands(project, command, in_plan):
    assert project.run(command, "plan").outcome == in_plan
    assert project.run(command).outcome == ("allow" if in_plan == "allow" else "ask")


def test_a_search_that_stays_out_of_a_directory_does_not_ask_about_its_keys(own_project):
    write(own_project.folder, {"src/node_modules/x/test.key": ""})
    assert own_project.run("grep -r foo src").outcome == "ask"
    assert own_project.run("grep -r foo src --exclude-dir=node_modules").outcome == "allow"


def test_a_file_named_like_an_option_counts_as_one(own_project):
    write(own_project.folder, {"src/-ox": ""})
    assert own_project.run("cd src && sort *", "plan").outcome == "refuse"


@pytest.mark.parametrize("key", ["core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"])
def test_git_asks_where_the_repository_names_a_program(own_project, key):
    marker = own_project.root / "ran"
    write(own_project.folder, {".gitattributes": "* filter=x diff=x"})
    git(own_project.folder, "config", key, f"touch {marker}")
    assert [own_project.run(command).outcome for command in ("git status", "git diff")] == ["ask", "ask"]
    assert not marker.exists()


def test_git_asks_where_a_submodule_or_a_hook_would_run_one(own_project):
    folder = own_project.folder
    commit(folder / "lib", {"x": "x"})
    git(folder, "add", "lib")
    assert own_project.run("git status").outcome == "allow"
    git(folder / "lib", "config", "core.fsmonitor", "./monitor")
    assert "core.fsmonitor" in own_project.run("git status").reason
    write(folder, {".git/hooks/post-index-change": ""})
    assert "hook" in own_project.run("git status").reason


def test_git_asks_before_printing_a_tracked_secret(own_project):
    folder = own_project.folder
    commit(folder, {".env": "KEY=hidden\n"})
    write(folder, {".env": "KEY=changed\n"})
    blob = git(folder, "rev-parse", "HEAD:.env").strip()
    before = contents(folder / ".git")
    asking = [
        "git diff",
        "git show",
        "git log -p",
        "git log --stat -p",
        "git diff -- '.e*'",
        f"git show {blob}",
    ]
    allowed = ["git diff --stat", "git diff a.py", "git log", "git show HEAD~1", "git status"]
    assert [command for command in asking + allowed if own_project.run(command).outcome == "ask"] == asking
    assert contents(folder / ".git") == before


PIECES = [
    *(
        "show",
        "show ",
        " show ",
        "a",
        "b=c",
        "-l",
        "2",
        "é",
        " ",
        " ",
        " ",
        "\t",
        "\n",
        "'",
        '"',
        "'x y'",
        '"x y"',
    ),
    *("\\", "\\\n", "\\ ", ";", " && ", "|", "#", "$", "`", "=", "~", "{", "}", "(", ")", "!", ",", " 2>&1"),
]
SHOW = """show() { printf '%s\\0' show "$@" '<end>' >&3; }; exec 3>&1; PATH=; eval "$1" """


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_what_is_understood_is_what_bash_runs(project, tail):
    line = f"show {tail}"
    try:
        commands = parse(line)
    except NotUnderstood:
        return
    if all(command.words[0].text == "show" and command.then != "|" for command in commands):
        ran = subprocess.run(
            ["bash", "-c", SHOW, "bash", line], capture_output=True, cwd=project.root, check=True
        )
        expected = [
            text for command in commands for text in (*(word.text for word in command.words), "<end>")
        ]
        assert ran.stdout.decode().split("\0")[:-1] == expected


WORDS = [
    "cat",
    "grep",
    "sort",
    "uniq",
    "sed",
    "find",
    "tail",
    "echo",
    "diff",
    "cd",
    "-r",
    "-n",
    "-o",
    "-e",
    "--",
]
WORDS += [
    "KEY",
    "1p",
    ".",
    "..",
    "src",
    "a.py",
    ".env",
    "notes.txt",
    "out",
    "*",
    ".e*",
    "|",
    "&&",
    ";",
    ">",
    "<",
]


@settings(max_examples=500)
@given(st.sampled_from(WORDS[:10]), st.lists(st.sampled_from(WORDS), max_size=4))
def test_what_plan_mode_allows_writes_nothing_and_prints_no_secret(project, program, words):
    line = " ".join([program, *words])
    if project.run(line, "plan").outcome == "allow":
        before = contents(project.root)
        ran = subprocess.run(
            ["bash", "-c", line], input=b"", capture_output=True, cwd=project.folder, check=False
        )
        assert b"hidden" not in ran.stdout + ran.stderr
        assert contents(project.root) == before


@settings(max_examples=200)
@given(st.text(st.characters(exclude_categories=()), max_size=30))
def test_any_text_gets_a_ruling(project, text):
    assert project.run(f"rm {text}").outcome == "ask"
    assert project.judge("edit", "plan", paths=[text]).outcome == "refuse"
    assert project.judge("network", url=text).outcome == "ask"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("pytest -q", ""),
        ("ls | make", "`make` is not evidently read-only."),
        ("make && cat .env", "`make` is not evidently read-only. .env may hold secrets."),
    ],
)
def test_a_card_gives_the_reasons_that_are_not_plain_to_see(project, command, reason):
    assert project.run(command).reason == reason
