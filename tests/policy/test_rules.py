import pytest

RULES = {
    "npm test": (
        [
            "npm test -- --watch=false",
            "npm test 2>&1 | tail -5",
            "cd src && npm test",
            "npm test && npm test",
        ],
        [
            *("npm testx", "npm install", "npm test && rm a.py", "npm test $(rm a.py)", "./npm test"),
            *(
                "npm test > a.py",
                "npm test < .env",
                "npm test .env",
                "npm test --file=.env",
                "npm test -f.env",
            ),
            *("npm test ../outside.txt", "npm test notes.txt", "X=1 npm test", "cd .. && npm test"),
            *("npm test --script-shell=sh", "npm test && cat .env", "sudo npm test"),
        ],
    ),
    "npm run lint": (["npm run lint --fix"], ["npm run deploy", "npm run"]),
    "git add a.py && git commit -m 'A change'": (
        ["git add .", "git commit -am x"],
        ["git push", "git add .env"],
    ),
    "git push": (["git push -u origin topic"], ["git push --force", "git push -uf", "git push origin +main"]),
    "git checkout main": ([], ["git checkout -- ."]),
    "git reset a.py": ([], ["git reset --hard"]),
    "git clean -n": ([], ["git clean -fdx"]),
    "git remote -v": ([], ["git remote remove origin"]),
    "docker image ls": (["docker image ls -a"], ["docker image prune -af"]),
    "uv pip list": ([], ["uv pip uninstall x"]),
    "git -C src push": ([], ["git -C src reset", "git push"]),
    "pytest -x": (["pytest", "pytest tests -k name"], []),
    "mkdir one": (["mkdir -p two/three"], ["mkdir ../x", "mkdir .git/hooks"]),
    "python3.12 a.py": (
        ["python3.12  'a.py'"],
        ["python3.12 -c 1", "python3.12 a.py x", "cd src && python3.12 a.py"],
    ),
    "/usr/bin/env make": ([], ["/usr/bin/env rm"]),
    "uv run pytest": ([], ["uv run rm", "uv run pytest x"]),
    "rm a.py": ([], ["rm -r src"]),
    "cat a.py | sh": ([], ["echo rm x | sh", "sh"]),
    "make > log.txt": ([], ["make > a.py", "make"]),
    "cat .env": ([], ["cat out", "cat .env > x"]),
    "find . -delete": ([], ["find src -delete"]),
    "echo $(date)": ([], ["echo $(rm x)"]),
}


@pytest.mark.parametrize("command", RULES)
def test_always_allow_covers_its_own_kind_of_command_and_no_more(project, command):
    covered, others = RULES[command]
    patterns = dict(project.run(command).remember)
    allowed = [
        each
        for each in [command, *covered, *others]
        if project.run(each, "agent", patterns).outcome == "allow"
    ]
    assert allowed == [command, *covered]
    assert project.run(command, "ask", patterns).outcome == "allow"
    in_plan = project.run(command, "plan", patterns)
    assert in_plan.outcome != "allow"
    assert not in_plan.remember


def test_only_the_missing_rules_are_offered(project):
    patterns = dict(project.run("npm test").remember)
    ruling = project.run("ls && npm test && cargo build && bash x.sh", patterns=patterns)
    assert [label for _, label in ruling.remember] == [
        "Commands that start with: cargo build",
        "Exactly: bash x.sh",
    ]


def test_a_host(project):
    patterns = dict(project.judge("network", url="https://Example.com/a").remember)
    urls = ["https://example.com/b", "https://example.com.test/", "https://example.com@x.test/", "file:///x"]
    urls += ["https://x.test\\@example.com/", "https://example.com:8443/"]
    outcomes = [project.judge("network", url=url, patterns=patterns).outcome for url in urls]
    assert outcomes == ["allow", *["ask"] * 5]


def test_a_named_tool(project):
    patterns = dict(project.judge("other", name="mcp__db__query").remember)
    assert project.judge("other", name="mcp__db__query", patterns=patterns).outcome == "allow"
    assert project.judge("other", name="mcp__db__drop", patterns=patterns).outcome == "ask"
    assert project.judge("other", name="mcp__db__query", paths=[".env"], patterns=patterns).outcome == "ask"
    assert project.judge("other", "plan", patterns, "mcp__db__query").outcome == "refuse"


def test_files_outside_and_secret_files_have_no_rule(project):
    assert not project.judge("read", paths=[".env"]).remember
    assert not project.judge("edit", paths=["../x"]).remember
