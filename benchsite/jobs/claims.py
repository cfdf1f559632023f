"""Running a job at most once at a time: claim it with a lease, and store its result only while that holds."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from celery import Task
from django.db import DatabaseError, close_old_connections, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from benchsite.celery import app
from benchsite.jobs.models import Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RETRY_DELAY = timedelta(seconds=2)
MOST_ATTEMPTS = 3
TIME_LIMIT_SECONDS = 15 * 60


class ClaimLostError(Exception):
    pass


@dataclass(frozen=True)
class Claim:
    job: int
    subject: int
    attempt: int

    @property
    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job, state=Job.State.RUNNING, attempts=self.attempt)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction in which a handler stores its result, and the job ends."""
        with transaction.atomic():
            yield
            if not self.held.delete()[0]:
                raise ClaimLostError


Handler = Callable[[Claim], None]


def job(name: str, give_up: Callable[[int], None]) -> Callable[[Handler], Handler]:
    """Register a handler as the Celery task `name`. `give_up` records that a subject's job never worked."""

    def register(handler: Handler) -> Handler:
        def task(self: Task, job_id: int) -> None:
            # Celery's own clean-up is not set up in a spawned process, where a dead connection would stay.
            if not self.request.is_eager:
                close_old_connections()
            _run(job_id, handler, give_up)

        # Shared, because a worker's spawned process runs its tasks in a copy of the app.
        app.task(task, bind=True, name=name, time_limit=TIME_LIMIT_SECONDS, shared=True, lazy=False)
        return handler

    return register


def _run(job_id: int, handler: Handler, give_up: Callable[[int], None]) -> None:
    if (claim := _claim(job_id)) is None:
        return
    if claim.attempt > MOST_ATTEMPTS:
        with transaction.atomic():
            give_up(claim.subject)
            claim.held.update(state=Job.State.FAILED)
        return
    try:
        with _renewing(claim):
            handler(claim)
    except ClaimLostError:
        logger.warning("Job %s was taken over by another worker", job_id)
    except Exception:
        logger.exception("Job %s failed on attempt %s", job_id, claim.attempt)
        claim.held.update(due_at=timezone.now() + RETRY_DELAY)


def _claim(job_id: int) -> Claim | None:
    now = timezone.now()
    free = Job.objects.filter(
        Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, due_at__lte=now), pk=job_id
    )
    if (seen := free.first()) is None:
        return None
    attempt = seen.attempts + 1
    won = free.filter(attempts=seen.attempts).update(
        state=Job.State.RUNNING, attempts=attempt, due_at=now + LEASE
    )
    return Claim(job_id, seen.subject, attempt) if won else None


@contextmanager
def _renewing(claim: Claim) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            try:
                claim.held.update(due_at=timezone.now() + LEASE)
            except DatabaseError:
                logger.warning("Could not renew the lease of job %s", claim.job)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, name=f"lease-{claim.job}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
