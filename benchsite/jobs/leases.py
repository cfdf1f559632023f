"""The changes to a job's row that take it, keep it and let it go."""

import os
import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from benchsite.jobs.models import Job
from benchsite.web.outages import Outage

RUNNER_VARIABLE = "_BENCHSITE_RUNNER"
# An outage interrupts a job once. Past this many, it is the job that brings the connection down.
MOST_DISCONNECTIONS = 10


def become_runner() -> None:
    """Mark the claims made from now on, here or in a child process, as this runner's to hand back."""
    os.environ[RUNNER_VARIABLE] = secrets.token_hex(8)


def holder_for(delivery: str) -> str:
    return f"{os.environ.get(RUNNER_VARIABLE, '')}:{delivery}"


def held(job_id: int, holder: str) -> QuerySet[Job]:
    return Job.objects.filter(pk=job_id, state=Job.State.RUNNING, holder=holder)


@transaction.atomic(savepoint=False)
def take_first(free: QuerySet[Job], holder: str) -> Job | None:
    """Take the first of some jobs. A locked one is passed over: its holder may be frozen."""
    if job := free.select_for_update(skip_locked=True).first():
        job.state, job.attempts, job.holder = Job.State.RUNNING, job.attempts + 1, holder
        job.due_at = _after(settings.JOB_LEASE_SECONDS)
        job.save(update_fields=["state", "attempts", "holder", "due_at"])
    return job


def renew(job_id: int, holder: str) -> None:
    held(job_id, holder).update(due_at=_after(settings.JOB_LEASE_SECONDS))


def release(holder: str) -> None:
    """Let go of a job whose attempt failed, and counts."""
    job = Job.objects.filter(state=Job.State.RUNNING, holder=holder)
    job.update(holder="", due_at=_after(settings.JOB_SWEEP_SECONDS))


@transaction.atomic
def release_uncounted(job_id: int, holder: str, outage: Outage) -> None:
    """Take back an attempt that an outage ended, even if another has since begun."""
    job = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, attempts__gt=0)
    if outage is Outage.DISK:
        job.update(attempts=F("attempts") - 1)
    else:
        job.filter(disconnections__lt=MOST_DISCONNECTIONS).update(
            attempts=F("attempts") - 1, disconnections=F("disconnections") + 1
        )
    # A disk that took this update may still have no room for the result.
    pause = settings.JOB_LEASE_SECONDS if outage is Outage.DISK else 0
    held(job_id, holder).update(holder="", due_at=_after(pause))


def own_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, holder__startswith=holder_for(""))


def hand_back() -> int:
    """Free this runner's jobs, uncounted. Call it when its processes have ended."""
    return (
        own_jobs().filter(attempts__gt=0).update(holder="", attempts=F("attempts") - 1, due_at=timezone.now())
    )


def _after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
