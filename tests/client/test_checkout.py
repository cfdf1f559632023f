"""What `upload --git` takes for the commit, the branch and the date."""

import json
import os
import shutil
import subprocess

import pytest

from benchsite.client.checkout import git_labels
from benchsite.client.errors import ClientError
from reports.analysis.runs import is_main_line

DATES = {"base": "2026-03-02T10:00:00Z", "head": "2026-03-01T10:00:00Z", "merge": "2026-03-03T10:00:00Z"}
DATES["written"] = "1970-01-01T00:00:00Z"
SAID = "2026-04-04T04:04:04Z"  # by the CI, where git cannot be asked
FORK = {"number": 12, "head": {"sha": "{head}", "ref": "main"}, "updated_at": SAID}


def git(folder, *arguments, date=""):
    people = {
        f"GIT_{who}_{what}": "a@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    settings = {
        "PATH": os.environ["PATH"],
        "GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z",
        "GIT_COMMITTER_DATE": date,
    }
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=people | settings, capture_output=True, check=True
    )
    return done.stdout.decode().strip()


@pytest.fixture(scope="module")
def commits(tmp_path_factory):
    """A shallow clone of each of: main, a pull request's head, and the merge of the two."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    root = tmp_path_factory.mktemp("git")
    git(root, "init", "-q", "-b", "main", "origin")
    found, tree = {}, git(root / "origin", "write-tree")
    for name, parents in (("base", []), ("head", ["base"]), ("merge", ["base", "head"])):
        links = [part for each in parents for part in ("-p", found[each])]
        date = DATES[name].replace("10:00:00Z", "12:00:00+02:00")
        found[name] = git(root / "origin", "commit-tree", tree, *links, "-m", "parent 0", date=date)
        git(root / "origin", "update-ref", f"refs/heads/{name}", found[name], date=date)
        git(root, "clone", "-q", "--depth=1", "-b", name, (root / "origin").as_uri(), name, date=date)
    git(root / "base", "branch", "-m", "main", date=SAID)
    git(root / "merge", "checkout", "-q", "--detach", date=SAID)
    return root, found


@pytest.fixture
def labels(commits, monkeypatch, tmp_path):
    root, hashes = commits
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GITLAB_", "CI_", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))

    def with_hashes(text):
        for name, commit in hashes.items():
            text = text.replace(f"{{{name}}}", commit)
        return text

    def found(checkout, variables):
        monkeypatch.chdir(root / checkout if checkout else tmp_path)
        for name, value in variables.items():
            if name == "GITHUB_EVENT_PATH":
                (tmp_path / "event.json").write_text(with_hashes(json.dumps(value)))
                value = str(tmp_path / "event.json")
            monkeypatch.setenv(name, with_hashes(value))
        commit, branch, date = git_labels(["commit", "branch", "date"], 0).values()
        names = {value: name for name, value in (*hashes.items(), *DATES.items(), ("said", SAID))}
        return names[commit], branch, names[date]

    return found


def github(name, ref="refs/heads/main", sha="{base}", **event):
    variables = {"EVENT_NAME": name, "REF": ref, "SHA": sha, "REPOSITORY": "us/db", "ACTIONS": "true"}
    if name in ("pull_request", "pull_request_target"):
        variables["HEAD_REF"] = "main"
    if event:
        variables["EVENT_PATH"] = event
    return {f"GITHUB_{name}": value for name, value in variables.items()}


def after(event, repository):
    run = {"event": event, "head_sha": "{head}", "head_branch": "main", "head_commit": {"timestamp": SAID}}
    return github("workflow_run", workflow_run=run | {"head_repository": {"full_name": repository}})


def gitlab(sha, **variables):
    variables = {"COMMIT_SHA": sha, "COMMIT_TIMESTAMP": SAID, "COMMIT_REF_NAME": "main", **variables}
    return {"GITLAB_CI": "true", **{f"CI_{name}": value for name, value in variables.items()}}


PULL_REQUEST = github("pull_request", "refs/pull/12/merge", "{merge}", pull_request=FORK)
OURS = {"number": 12, "head": {"sha": "{head}", "repo": {"full_name": "us/db"}}}
OUR_REQUEST = PULL_REQUEST | {"GITHUB_HEAD_REF": "faster-scan", "GITHUB_EVENT_PATH": {"pull_request": OURS}}
TARGET = github("pull_request_target", pull_request=FORK)
COMMENT = github("issue_comment", issue={"number": 12, "pull_request": {"url": "x"}})
QUEUE = "gh-readonly-queue/main/pr-12-abc"
MERGED_RESULT = gitlab("{merge}", MERGE_REQUEST_IID="7", MERGE_REQUEST_SOURCE_BRANCH_SHA="{head}")
CASES = {
    "checkout": ("base", {}, ("base", "main", "base")),
    "detached": ("merge", {}, ("merge", "unknown", "merge")),
    "schedule": ("base", github("schedule"), ("base", "main", "base")),
    "schedule, no git": ("", github("schedule"), ("base", "main", "written")),
    "push, no git": ("", github("push", head_commit={"timestamp": SAID}), ("base", "main", "said")),
    "another checkout": ("head", github("workflow_dispatch"), ("head", "unknown", "head")),
    "tag": ("base", github("push", "refs/tags/main"), ("base", "tags/main", "base")),
    "queue": ("merge", github("merge_group", f"refs/heads/{QUEUE}", "{merge}"), ("merge", QUEUE, "merge")),
    "pull request": ("merge", PULL_REQUEST, ("head", "pr-12", "merge")),
    "of our own": ("merge", OUR_REQUEST, ("head", "faster-scan", "merge")),
    "from trunk": ("merge", OUR_REQUEST | {"GITHUB_BASE_REF": "faster-scan"}, ("head", "pr-12", "merge")),
    "of a fork": ("merge", OUR_REQUEST | {"GITHUB_REPOSITORY": "up/db"}, ("head", "pr-12", "merge")),
    "its head": ("head", PULL_REQUEST, ("head", "pr-12", "head")),
    "its base": ("base", PULL_REQUEST, ("base", "pr-12", "base")),
    "it, no git": ("", PULL_REQUEST, ("head", "pr-12", "said")),
    "it, no event": ("merge", PULL_REQUEST | {"GITHUB_EVENT_PATH": None}, ("head", "pr-12", "merge")),
    "target, head": ("head", TARGET, ("head", "pr-12", "head")),
    "target, merge": ("merge", TARGET, ("head", "pr-12", "merge")),
    "comment": ("head", COMMENT, ("head", "pr-12", "head")),
    "after a fork": ("base", after("pull_request", "them/db"), ("head", "pr-them/db:main", "said")),
    "after a push": ("head", after("push", "us/db"), ("head", "main", "head")),
    "gitlab": ("merge", gitlab("{merge}", COMMIT_BRANCH="main"), ("merge", "main", "merge")),
    "gitlab, no git": ("", gitlab("{base}", COMMIT_BRANCH="main"), ("base", "main", "said")),
    "gitlab tag": ("base", gitlab("{base}", COMMIT_TAG="main"), ("base", "tags/main", "base")),
    "merge request": ("head", gitlab("{head}", MERGE_REQUEST_IID="7"), ("head", "mr-7", "head")),
    "merged result": ("merge", MERGED_RESULT, ("head", "mr-7", "said")),
    "its branch": (
        "merge",
        MERGED_RESULT | {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix"},
        ("head", "fix", "said"),
    ),
    "external": (
        "head",
        gitlab("{head}", COMMIT_BRANCH="main", EXTERNAL_PULL_REQUEST_IID="3"),
        ("head", "pr-3", "head"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_commit_branch_and_date_are_those_of_the_code_that_was_tested(labels, case):
    checkout, variables, expected = CASES[case]
    found = labels(checkout, variables)
    assert found == expected
    assert is_main_line(found[1]) == (expected[1] == "main")


@pytest.mark.parametrize(
    ("checkout", "variables", "words"),
    [
        ("", {}, "no commit or date: git says .*not a git repository"),
        ("base", {"PATH": ""}, "git is not installed.*--commit and --date"),
        ("base", TARGET, "the checkout is the base branch"),
        ("base", COMMENT, "the checkout is the base branch"),
        ("base", github("workflow_run"), "GITHUB_EVENT_PATH"),
    ],
)
def test_what_cannot_be_known_is_not_guessed(labels, checkout, variables, words):
    with pytest.raises(ClientError, match=words):
        labels(checkout, variables | {"LC_ALL": "C"})
