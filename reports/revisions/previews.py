"""Tables that no revision has, such as the editor's and the explorer's: computed in jobs, and kept for a day.

A page asks for results by fingerprint, until it has them. Each person has one `Preview` of a kind in a
project, which a newer request overwrites, and that has one job at most. So typing cannot fill the queue.
"""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import accumulate
from typing import Any

import polars as pl
from django.db import transaction
from django.utils import timezone

from benchsite.accounts.models import Project, User
from benchsite.jobs.claims import Claim, job
from benchsite.jobs.queue import enqueue, unfinished_jobs
from benchsite.web.binary_queries import in_binary
from benchsite.web.costly import step_aside
from benchsite.web.errors import RefusedError
from benchsite.web.waiting import looks
from reports.analysis.table import Table
from reports.models import Preview, PreviewResult
from reports.revisions import cache
from results.formats.limits import MIB
from results.twins import in_parts

EXPIRED = "This answer has expired. Reload the page."
LONGEST_WAIT = 1  # seconds, after which the page asks again
KEPT_FOR = timedelta(days=1)
MOST_BYTES = 64 * MIB  # of a project's results, beside those that someone is waiting for
SMALLEST_BYTES = 64 * 1024  # what a result counts as, which bounds their number


class PreviewFailedError(Exception):
    pass


@dataclass(frozen=True)
class Result:
    key: tuple[int, str]  # for the cache: with a time, since a restored database reuses ids
    size: int
    described: dict[str, Any] | None
    notes: dict[str, Any]  # with a table's `figure` and `height`, so that showing it takes none of its cells

    @cached_property
    def outline(self) -> Table | None:
        """Return the table with as many cells as it has, but none of their columns."""
        if self.described is None:
            return None
        return Table.described(self.described, pl.DataFrame(height=self.notes["height"]))

    def table(self) -> Table | None:
        def read() -> Table:
            with in_binary():
                cells = PreviewResult.objects.filter(pk=self.key[0]).values_list("cells", flat=True).first()
            if cells is None:
                raise RefusedError(EXPIRED, 409)
            return Table.from_stored(self.described or {}, bytes(cells))

        if self.described is None:
            return None
        step_aside(self.size, has_stored_nothing=True)  # asking again changes nothing
        return cache.cached(("preview's table", self.key), read, lambda table: table.size)


def find(project: Project, fingerprints: Collection[str]) -> dict[str, Result]:
    """Return those of the results that there are."""
    found = {}
    for some in in_parts(list(fingerprints)):
        rows = PreviewResult.objects.filter(project=project, fingerprint__in=some)
        for fingerprint, pk, created_at in rows.values_list("fingerprint", "pk", "created_at"):
            with suppress(PreviewResult.DoesNotExist):  # it has just expired
                found[fingerprint] = _result((pk, created_at.isoformat()))
    return found


def _result(key: tuple[int, str]) -> Result:
    def read() -> tuple[Result, float]:
        text, size = PreviewResult.objects.values_list("description", "size").get(pk=key[0])
        return Result(key, size, *json.loads(text)), 2 * len(text)

    return cache.cached(("preview", key), read, lambda pair: pair[1])[0]


def ask(
    user: User, project: Project, task: str, fingerprints: Collection[str], details: Any, wait: bool
) -> dict[str, Result]:
    """Return the results that there are, and have a job of `task` compute the others from `details`."""
    found = find(project, fingerprints)
    own = Preview.objects.filter(user=user, project=project, task=task)
    if found.keys() >= {*fingerprints}:
        if any(own.values_list("wanted", flat=True)):
            own.update(wanted=[], details=None)
        return found
    wanted = sorted(fingerprints)
    with transaction.atomic():
        preview, _ = own.select_for_update().get_or_create(user=user, project=project, task=task)
        has_failed = preview.has_failed and preview.wanted == wanted
        if preview.wanted != wanted or preview.has_failed:
            own.update(wanted=wanted, details=details, has_failed=False, asked_at=timezone.now())
    if has_failed:  # said once, so that a reload tries again
        raise PreviewFailedError("computing this failed on the server, whose log says why")
    jobs = unfinished_jobs().filter(task=task, subject=preview.pk)
    is_queued = False
    for _ in looks(LONGEST_WAIT if wait else 0):
        is_working = jobs.exists()
        found |= find(project, {*wanted} - {*found})
        if found.keys() >= {*wanted} or [*own.values_list("wanted", "has_failed")] != [(wanted, False)]:
            break
        if not is_working:  # the job of an earlier request may have had to end first
            if is_queued:
                break
            is_queued = True
            with transaction.atomic():
                if own.select_for_update().values_list("pk") and not jobs.exists():
                    enqueue(task, preview.pk, project=project.pk, user=user.pk)
    return found


class Work:
    """What a job needs of its preview."""

    def __init__(self, preview: Preview) -> None:
        self.project, self.details = preview.project, preview.details
        self._row = Preview.objects.filter(pk=preview.pk)

    def is_wanted(self, fingerprint: str) -> bool:
        is_stored = self.project.preview_results.filter(fingerprint=fingerprint).exists()
        return not is_stored and fingerprint in (self._row.values_list("wanted", flat=True).first() or ())

    def find(self, fingerprint: str) -> dict[str, Any] | None:
        """Return the notes of a result."""
        rows = self.project.preview_results.filter(fingerprint=fingerprint)
        return next((json.loads(text)[1] for text in rows.values_list("description", flat=True)), None)

    def store(self, fingerprint: str, table: Table | None, **notes: Any) -> None:
        row = packed(self.project, fingerprint, table, **notes)
        with transaction.atomic():
            if self._row.select_for_update().values_list("pk"):  # or an upload has been erased
                save(row)


def packed(project: Project, fingerprint: str, table: Table | None, **notes: Any) -> PreviewResult:
    described, cells = table.stored() if table else (None, b"")
    text = json.dumps([described, notes | {"height": table.cells.height if table else 0}])
    size = max(len(text) + len(cells), SMALLEST_BYTES)
    return PreviewResult(project=project, fingerprint=fingerprint, description=text, cells=cells, size=size)


def save(row: PreviewResult) -> None:
    PreviewResult.objects.bulk_create([row], ignore_conflicts=True)


def preview_job(task: str) -> Callable[[Callable[[Work], None]], None]:
    """Register the function that computes and stores what `task` is asked for."""

    def give_up(pk: int) -> None:
        Preview.objects.filter(pk=pk).update(has_failed=True)

    def register(compute: Callable[[Work], None]) -> None:
        @job(task, give_up)
        def run(claim: Claim) -> None:
            preview = Preview.objects.select_related("project").filter(pk=claim.subject).first()
            if preview and preview.wanted:
                make_room(preview.project)
                compute(Work(preview))
            with claim.finishing():
                pass

    return register


def expire() -> None:
    before = timezone.now() - KEPT_FOR
    PreviewResult.objects.filter(created_at__lt=before).delete()
    Preview.objects.filter(asked_at__lt=before).delete()


def make_room(project: Project) -> None:
    expire()
    wanted = {each for some in project.previews.values_list("wanted", flat=True) for each in some}
    newest_first = project.preview_results.order_by("-pk").values_list("pk", "fingerprint", "size")
    spare = {pk: size for pk, fingerprint, size in newest_first if fingerprint not in wanted}
    beyond = [pk for pk, total in zip(spare, accumulate(spare.values()), strict=True) if total > MOST_BYTES]
    for some in in_parts(beyond):
        PreviewResult.objects.filter(pk__in=some).delete()


def forget(project: Project) -> None:
    """Delete a project's results. Its previews go first, so that a job which is running stores nothing."""
    project.previews.all().delete()
    project.preview_results.all().delete()
