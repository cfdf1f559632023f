"""Putting jobs in the table, and waking whoever runs them."""

import logging
import threading
import time
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import KombuError
from redis import RedisError

from benchsite.celery import app
from benchsite.jobs.models import Job

logger = logging.getLogger(__name__)

PAUSE_AFTER_FAILURE = 5  # seconds in which requests do not wait on a Redis that just failed

work_arrived = threading.Event()  # wakes the runners inside this process
_redis_failed_at = -float("inf")


def enqueue(task: str, subject: int, delay: float = 0) -> None:
    """Call inside the transaction that makes the work necessary. A job already waiting is enough."""
    due_at = timezone.now() + timedelta(seconds=delay)
    job, created = Job.objects.get_or_create(
        task=task, subject=subject, state=Job.State.QUEUED, defaults={"due_at": due_at}
    )
    if created:
        transaction.on_commit(lambda: wake(job, delay))


def wake(job: Job, delay: float = 0) -> bool:
    global _redis_failed_at
    if not settings.REDIS_URL:
        work_arrived.set()
        return True
    if time.monotonic() < _redis_failed_at + PAUSE_AFTER_FAILURE:
        return False
    try:
        app.send_task(job.task, [job.pk], countdown=delay or None, retry=False)
    except (KombuError, RedisError, OSError) as error:
        _redis_failed_at = time.monotonic()
        logger.warning("Redis did not take %s, so it waits for the sweep: %s", job, error)
        return False
    return True


def due_jobs() -> QuerySet[Job]:
    return Job.objects.exclude(state=Job.State.FAILED).filter(due_at__lte=timezone.now()).order_by("due_at")
