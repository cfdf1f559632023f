"""Fetching a history, a run or a finding, which are for members alone."""

from django.db.models import Q
from django.http import Http404
from django.shortcuts import get_object_or_404

from benchsite.accounts.access import Visitor, get_project
from benchsite.accounts.models import Role
from benchsite.web.errors import RefusedError
from reports.history.models import Finding, History, Run
from reports.history.scheduling import histories_of
from results.access import get_dataset

SHORTEST_HASH = 7


def get_history(visitor: Visitor, project: str, dataset: str, needed: Role = Role.VIEWER) -> History:
    if not (found := histories_of([get_dataset(visitor, project, dataset, needed)])):
        raise RefusedError(
            f"`{dataset}` has no runs, since it has no dimension `commit` or `date`. "
            "Upload with --git, or with --commit or --date.",
            404,
        )
    return found[0]


def find_run(history: History, name: str, **given: str) -> Run | None:
    """Return a run by its id, or the newest of a commit, of a hash that starts so, or of a date."""
    runs = history.runs.filter(**given).newest_first()
    ways = [Q(slug=name), Q(commit=name), Q(commit="", date=name)]
    if len(name) >= SHORTEST_HASH and all(each in "0123456789abcdef" for each in name):
        ways.append(
            Q(commit__startswith=name) | Q(commit__in=[name[:end] for end in range(SHORTEST_HASH, 64)])
        )
    return next(filter(None, (runs.filter(way).first() for way in ways)), None) if "\0" not in name else None


def get_run(history: History, name: str) -> Run:
    if (run := find_run(history, name)) is None:
        raise Http404
    return run


def get_finding(visitor: Visitor, project: str, finding: int, needed: Role = Role.VIEWER) -> Finding:
    own = Finding.objects.filter(
        dataset__project=get_project(visitor, project, needed), dataset__deleted_at=None
    )
    return get_object_or_404(own.select_related("dataset__project", "assignee").with_changes(), pk=finding)
