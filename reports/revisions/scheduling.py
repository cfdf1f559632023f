"""When a revision is computed. Work that no one asked for waits for a quiet moment, or for a reader."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from reports.models import Report, Revision, Status

COMPUTE_REVISION = "reports.compute_revision"
COMPUTE_TABLE = "reports.compute_table"
COMPUTE_WHEN_IDLE = "reports.compute_when_idle"
COMPUTE_PREVIEW = "reports.compute_preview"
RENDER_REVISION = "reports.render_revision"
FOLLOW_DATA = "reports.follow_data"

SETTLE_SECONDS = 2  # long enough for a script's next upload, or its report, to arrive
LONGEST_WAIT = timedelta(minutes=1)  # so that an endless stream of uploads still shows


def schedule(revision: Revision) -> None:
    if revision.generated:
        enqueue(COMPUTE_WHEN_IDLE, revision.pk, delay=SETTLE_SECONDS)
    else:
        enqueue(COMPUTE_REVISION, revision.pk)


def start_now(revision: Revision) -> None:
    """Start an overview's delayed job, because someone is looking."""
    if not revision.generated or revision.status != Status.COMPUTING:
        return
    waiting = Job.objects.filter(task=COMPUTE_WHEN_IDLE, subject=revision.pk, state=Job.State.QUEUED)
    if waiting.exists():
        with transaction.atomic():
            if waiting.delete()[0]:
                enqueue(COMPUTE_REVISION, revision.pk)


def render_later(revision: Revision) -> None:
    """Have a finished revision rendered for its readers. One that is computing sees to that itself."""
    if revision.status != Status.COMPUTING:
        enqueue(RENDER_REVISION, revision.pk, project=revision.report.project_id)


def can_wait(revision: Revision) -> bool:
    return timezone.now() - revision.created_at < LONGEST_WAIT


def data_is_arriving(report: Report) -> bool:
    return report.datasets.filter(updated_at__gt=timezone.now() - timedelta(seconds=SETTLE_SECONDS)).exists()


def tables_are_being_computed() -> bool:
    return (
        Job.objects.filter(task__in=(COMPUTE_REVISION, COMPUTE_TABLE))
        .exclude(state=Job.State.FAILED)
        .exists()
    )
