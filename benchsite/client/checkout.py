"""`upload --git`: the commit, branch and date of the code that was tested.

A branch is named as it is only where that is safe. Forks' pull requests, tags and the rest get names that
no main line has, because whoever forks a repository chooses what their branch is called.
"""

from __future__ import annotations

import json
import os
import subprocess
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from benchsite.client import console
from benchsite.client.errors import ClientError

UNKNOWN = "unknown"
_HEADS = "refs/heads/"


class Tested(NamedTuple):
    commit: str = ""
    branch: str = UNKNOWN
    date: str = ""


class Head(NamedTuple):
    """The commit that is checked out, or the `trouble` that git had with it."""

    commit: str = ""
    parents: tuple[str, ...] = ()
    date: str = ""
    trouble: str = ""


def git_labels(wanted: list[str], written_at: float) -> dict[str, str]:
    """Return those of `commit`, `branch` and `date` that are wanted. The results were `written_at`."""
    if not wanted:
        return {}
    head = _head()
    if os.environ.get("GITHUB_ACTIONS") == "true":
        tested = _on_github(head)
    elif os.environ.get("GITLAB_CI") == "true":
        tested = _on_gitlab(head)
    else:
        tested = Tested(head.commit, _branch_of(_git("symbolic-ref", "--quiet", "HEAD")[0]), head.date)
    if tested.commit and not tested.date and "date" in wanted:
        console.note(f"warning: {head.trouble or 'no date is known'}, so the run is dated by its files")
        tested = tested._replace(date=_iso(written_at))
    labels = {name: getattr(tested, name) for name in wanted}
    if lacking := [name for name in wanted if not labels[name]]:
        why = head.trouble or "the checkout is the base branch, not the pull request"
        options = " and ".join(f"--{name}" for name in lacking)
        raise ClientError(f"--git finds no {' or '.join(lacking)}: {why}. Mend that, or give {options}.")
    if labels.get("branch") == UNKNOWN:
        console.note("warning: the branch is unknown, so this run is not on the main line; see --branch")
    return labels


def _on_github(head: Head) -> Tested:
    sha, ref = os.environ.get("GITHUB_SHA", ""), os.environ.get("GITHUB_REF", "")
    event = _github_event()
    if earlier := event.get("workflow_run"):  # its GITHUB_REF is the default branch, whatever started it
        return _as_ci_says(head, _started_by(earlier), sha)
    request = event.get("pull_request") or (event["issue"] if _at(event, "issue", "pull_request") else {})
    if not request and not os.environ.get("GITHUB_HEAD_REF"):
        date = _at(event.get("merge_group") or event, "head_commit", "timestamp")
        return _as_ci_says(head, Tested(sha, _branch_of(ref), date))
    is_merged = ref.startswith("refs/pull/")
    branch = _source_branch(
        os.environ.get("GITHUB_HEAD_REF") or _at(request, "head", "ref"),
        f"pr-{ref.split('/')[2] if is_merged else request.get('number', UNKNOWN)}",
        [os.environ.get("GITHUB_BASE_REF"), _at(event, "repository", "default_branch")],
        is_fork=_at(request, "head", "repo", "full_name") not in ("", os.environ.get("GITHUB_REPOSITORY")),
    )
    if head.commit == sha and not is_merged:  # `pull_request_target` and `issue_comment` start on the base
        return Tested(branch=branch)
    # Without the event, the merge commit's second parent is the pull request's head.
    commit = _at(request, "head", "sha") or (head.parents[-1] if head.commit == sha and head.parents else "")
    if head.commit and head.commit != sha and commit not in head.parents[1:]:
        commit = head.commit
    return Tested(commit, branch, head.date or _at(request, "updated_at"))


def _started_by(run: dict[str, Any]) -> Tested:
    """Return what another workflow tested, whose results this one uploads."""
    branch, source = _at(run, "head_branch") or UNKNOWN, _at(run, "head_repository", "full_name")
    is_own = source == os.environ.get("GITHUB_REPOSITORY")
    if not is_own or run.get("event") not in ("push", "schedule", "workflow_dispatch"):
        branch = f"pr-{source}:{branch}"
    return Tested(_at(run, "head_sha"), branch, _at(run, "head_commit", "timestamp"))


def _on_gitlab(head: Head) -> Tested:
    variable = os.environ.get
    sha = commit = variable("CI_COMMIT_SHA", "")
    if number := variable("CI_MERGE_REQUEST_IID"):
        # Only a merged results pipeline has this, and there CI_COMMIT_SHA is the merge commit.
        commit = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or sha
        branch = _source_branch(
            variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", ""),
            f"mr-{number}",
            [variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), variable("CI_DEFAULT_BRANCH")],
            is_fork=variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != variable("CI_MERGE_REQUEST_PROJECT_ID"),
        )
    elif number := variable("CI_EXTERNAL_PULL_REQUEST_IID"):
        branch = f"pr-{number}"
    elif tag := variable("CI_COMMIT_TAG"):
        branch = f"tags/{tag}"
    else:
        branch = variable("CI_COMMIT_BRANCH") or UNKNOWN
    return _as_ci_says(head, Tested(commit, branch, variable("CI_COMMIT_TIMESTAMP", "")), sha)


def _source_branch(name: str, numbered: str, targets: list[str | None], *, is_fork: bool) -> str:
    """Return a request's own branch, or its number where that could pass for the main line."""
    main_lines = {"main", "master", *targets}
    return numbered if is_fork or not name or main_lines & {name, name.rpartition("/")[2]} else name


def _as_ci_says(head: Head, said: Tested, default_checkout: str = "") -> Tested:
    """Believe the CI, unless the job has checked out something else, which may be anyone's code."""
    if head.commit == said.commit:
        return said._replace(date=head.date or said.date)
    return said if head.commit in ("", default_checkout) else Tested(head.commit, UNKNOWN, head.date)


def _branch_of(ref: str) -> str:
    """Return `main` for `refs/heads/main`, and `tags/v1` for `refs/tags/v1`."""
    if ref.startswith("refs/pull/"):
        return f"pr-{ref.split('/')[2]}"
    if ref.startswith("refs/tags/"):
        return ref[len("refs/") :]
    return ref[len(_HEADS) :] if ref.startswith(_HEADS) else UNKNOWN


def _github_event() -> dict[str, Any]:
    """Return the event that started the workflow. A container of the job's own may lack its file."""
    try:
        event = json.loads(Path(os.environ.get("GITHUB_EVENT_PATH", "")).read_bytes())
    except (OSError, ValueError):
        event = None
    if isinstance(event, dict):
        return event
    if os.environ.get("GITHUB_EVENT_NAME") in ("issue_comment", "workflow_run"):
        raise ClientError("--git cannot tell this from a pull request without the file GITHUB_EVENT_PATH.")
    return {}


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value or ""


def _head() -> Head:
    commit, trouble = _git("rev-parse", "--verify", "HEAD")
    if not commit:
        return Head(trouble=trouble)
    # The object itself: in a shallow clone, `git log` shows no parents.
    text, trouble = _git("cat-file", "commit", commit)
    fields = [line.partition(" ") for line in text.partition("\n\n")[0].split("\n")]
    parents = tuple(value for name, _, value in fields if name == "parent")
    try:
        seconds = next(int(value.split()[-2]) for name, _, value in fields if name == "committer")
        date = _iso(seconds)
    except (StopIteration, ValueError, IndexError, OverflowError):
        return Head(commit, parents, trouble=trouble or "the commit has no date")
    return Head(commit, parents, date)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def _git(*arguments: str) -> tuple[str, str]:
    """Return what git prints, or else why it failed."""
    # In a job's container the CI's own checkout belongs to another user, and git would refuse it.
    workspace = os.environ.get("GITHUB_WORKSPACE") or os.environ.get("CI_PROJECT_DIR")
    command = ["git", *(["-c", f"safe.directory={workspace}"] if workspace else []), *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError:
        return "", "git is not installed"
    if done.returncode:
        first_line = done.stderr.strip().partition("\n")[0]
        return "", f"git says `{first_line}`"
    return done.stdout.rstrip("\n"), ""
