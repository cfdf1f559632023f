"""Fetching a history, a run or a finding, which are for members alone."""

from django.db.models import Q
from django.http import Http404
from django.shortcuts import get_object_or_404

from benchsite.accounts.access import Visitor, get_project, role_in
from benchsite.accounts.models import Project, Role
from benchsite.web.errors import RefusedError
from reports.history.models import Finding, History, Run
from reports.history.scheduling import histories_of
from results.access import get_dataset
from results.models import Upload

SHORTEST_HASH = 7
MOST_CHECKED = 100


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


def newest_runs_of(history: History, upload: Upload) -> list[Run]:
    """Return an upload's runs of its newest commit, or else date. A file may hold several testbeds."""
    if why := history.refused.get(str(upload.pk)):
        raise RefusedError(f"The upload is not judged: {why}.")
    runs = history.runs.filter(uploads__upload=upload).newest_first()
    if (newest := runs.listed().first()) is None:
        why = "was replaced or deleted" if upload.replaced_at else "has no results with a commit or a date"
        raise RefusedError(
            f"The upload is in no run: it {'is excluded' if upload.excluded_because else why}.", 404
        )
    same = runs.filter(commit=newest.commit) if newest.commit else runs.filter(date=newest.date)
    if len(found := list(same[: MOST_CHECKED + 1])) > MOST_CHECKED:
        raise RefusedError(
            f"The upload has over {MOST_CHECKED} runs of {newest}, which is the limit for a check."
        )
    return found


def get_finding(visitor: Visitor, project: str, finding: int, needed: Role = Role.VIEWER) -> Finding:
    own = Finding.objects.filter(
        dataset__project=get_project(visitor, project, needed), dataset__deleted_at=None
    )
    return get_object_or_404(own.select_related("dataset__project", "assignee").with_changes(), pk=finding)


def rights(visitor: Visitor, project: Project) -> dict[str, bool]:
    """Return what a page may offer someone."""
    role = role_in(visitor, project)
    needed = {
        "is_member": Role.VIEWER,
        "can_comment": Role.COMMENTER,
        "can_edit": Role.EDITOR,
        "is_owner": Role.OWNER,
    }
    return {name: bool(role and role.includes(each)) for name, each in needed.items()}
