"""When a revision is computed. Work that no one asked for waits for a quiet moment, or for a reader."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Q, QuerySet
from django.utils import timezone

from benchsite.jobs.claims import COMPUTING, Claim
from benchsite.jobs.models import Job
from benchsite.jobs.queue import drop, due_jobs, enqueue, unfinished_jobs
from reports.models import Report, Revision, Status, StoredTable

COMPUTE_REVISION = "reports.compute_revision"
COMPUTE_TABLE = "reports.compute_table"
COMPUTE_WHEN_IDLE = "reports.compute_when_idle"
COMPUTE_PREVIEW = "reports.compute_preview"
RENDER_REVISION = "reports.render_revision"
FOLLOW_DATA = "reports.follow_data"

SETTLE_SECONDS = 2  # long enough for a script's next upload, or its report, to arrive
LONGEST_TAKING = timedelta(milliseconds=20)  # for an idle process to take a job
LONGEST_WAIT = timedelta(minutes=1)  # so that an endless stream of uploads still shows


def queue_for(revision: Revision, task: str, subject: int | None = None, delay: float = 0) -> None:
    """Queue a job of a revision, in its author's turn. The subject is the revision, unless it is given."""
    enqueue(task, subject or revision.pk, delay, project=revision.report.project_id, user=revision.author_id)


def jobs_of(revision: Revision) -> QuerySet[Job]:
    """Return the jobs that are to compute a revision."""
    tables = StoredTable.objects.filter(revision=revision).values("pk")
    own = Q(task__in=(COMPUTE_REVISION, COMPUTE_WHEN_IDLE), subject=revision.pk)
    return unfinished_jobs().filter(own | Q(task=COMPUTE_TABLE, subject__in=tables))


def schedule(revision: Revision) -> None:
    if revision.generated:
        queue_for(revision, COMPUTE_WHEN_IDLE, delay=SETTLE_SECONDS)
    else:
        queue_for(revision, COMPUTE_REVISION)


def start_now(revision: Revision) -> None:
    """Have a revision computed, because someone wants it. Its job may have been delayed, or dropped."""
    if revision.status != Status.COMPUTING:
        return
    if (jobs := jobs_of(revision)).exclude(task=COMPUTE_WHEN_IDLE).exists():
        return
    with transaction.atomic():
        revision.report.project.lock()
        drop(jobs.filter(task=COMPUTE_WHEN_IDLE))
        if Revision.objects.filter(~Exists(jobs), pk=revision.pk, status=Status.COMPUTING).exists():
            queue_for(revision, COMPUTE_REVISION)


def drop_if_superseded(report: Report, revision: Revision | None) -> None:
    """Stop computing a revision that has ceased to be the latest or pinned, until someone asks for it.

    Its finished tables stay, for its successors too. The caller holds the project's lock.
    """
    is_computing = revision and revision.status == Status.COMPUTING
    if revision and is_computing and revision.pk not in (report.latest_id, report.pinned_id):
        drop(jobs_of(revision))
        StoredTable.objects.filter(revision=revision, description="").only("pk").delete()


def has_crashed(revision: Revision) -> bool:
    """Return whether a revision failed because its job never finished, and not for its blocks."""
    return revision.status == Status.FAILED and not revision.blocks.exists()


@transaction.atomic
def retry(revision: Revision) -> None:
    """Compute a revision again, if its job never finished."""
    revision.report.project.lock()
    revision.refresh_from_db()
    if has_crashed(revision):
        revision.status, revision.errors = Status.COMPUTING, []
        revision.save()
        start_now(revision)


def follow_later(report: Report, delay: float = SETTLE_SECONDS) -> None:
    enqueue(FOLLOW_DATA, report.pk, delay, project=report.project_id)


def render_later(revision: Revision) -> None:
    """Have a ready revision rendered for its readers. One that is computing sees to that itself."""
    if revision.status == Status.READY:
        enqueue(RENDER_REVISION, revision.pk, project=revision.report.project_id)


def others_are_waiting(claim: Claim) -> bool:
    """Return whether a job that someone may wait for has found no process, beside the claim's own tables."""
    awaited = due_jobs().filter(task__in=COMPUTING - {COMPUTE_WHEN_IDLE, RENDER_REVISION})
    others = awaited.exclude(task=COMPUTE_TABLE, user=claim.user, project=claim.project)
    return others.filter(due_at__lt=timezone.now() - LONGEST_TAKING).exists()


def can_wait(revision: Revision) -> bool:
    return timezone.now() - revision.created_at < LONGEST_WAIT


def data_is_arriving(report: Report) -> bool:
    return report.datasets.filter(updated_at__gt=timezone.now() - timedelta(seconds=SETTLE_SECONDS)).exists()


def tables_are_being_computed() -> bool:
    return unfinished_jobs().filter(task__in=(COMPUTE_REVISION, COMPUTE_TABLE)).exists()
