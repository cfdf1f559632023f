"""Putting jobs in the table, and waking whoever runs them."""

import logging
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import BigIntegerField, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from benchsite.accounts.models import Membership, Role
from benchsite.jobs.app import app
from benchsite.jobs.models import Job

logger = logging.getLogger(__name__)

TAKE_TURN = "jobs.take_turn"  # the Celery task that every message calls
VISITORS = 0  # the one user that all who are not signed in count as

_wakeup: socket.socket | None = None
_sender = ThreadPoolExecutor(1, "wake")
_redis_failed_at = -float("inf")


def enqueue(task: str, subject: int, delay: float = 0, *, project: int = 0, user: int | None = None) -> None:
    """Queue a job, unless it already waits. Call it in the transaction that makes the work necessary.

    It takes a turn of its project, and of the user who asked for it: by default, the project's first owner.
    """
    owners = Membership.objects.filter(project=project, role=Role.OWNER).order_by("pk")
    fields = {
        "due_at": timezone.now() + timedelta(seconds=delay),
        "project": project,
        "user": Coalesce(Subquery(owners.values("user")[:1]), VISITORS, output_field=BigIntegerField())
        if user is None
        else user,
    }
    _, created = Job.objects.get_or_create(fields, task=task, subject=subject, state=Job.State.QUEUED)
    if created:
        transaction.on_commit(lambda: wake(delay))


def unfinished_jobs() -> QuerySet[Job]:
    return Job.objects.exclude(state=Job.State.FAILED).filter(is_dropped=False)


def drop(jobs: QuerySet[Job]) -> None:
    """End jobs that are not needed. One that is running stops at its next check, and stores nothing."""
    jobs.filter(state=Job.State.RUNNING).update(is_dropped=True)
    jobs.filter(state=Job.State.QUEUED).delete()


def wake(delay: float = 0) -> None:
    """Wake a runner. It never waits or fails: the sweep finds a job that woke no one."""
    if settings.REDIS_URL:
        with suppress(RuntimeError):  # the process is ending
            _sender.submit(send_to_workers, delay)
    elif _wakeup and not delay:
        with suppress(OSError):  # it has been rung often enough
            _wakeup.send(b".")


def set_wakeup_socket(wakeup: socket.socket) -> None:
    """Name the socket that wakes the runner in `benchsite serve`, where there is no Redis."""
    global _wakeup
    wakeup.setblocking(False)
    _wakeup = wakeup


def send_to_workers(delay: float = 0, *refused_by: str) -> None:
    global _redis_failed_at
    # Each try at a frozen Redis takes seconds, and the messages would pile up.
    if time.monotonic() < _redis_failed_at + settings.JOB_SWEEP_SECONDS:
        return
    try:
        app.send_task(TAKE_TURN, refused_by, countdown=delay or None, retry=False)
    except _redis_errors() as error:
        _redis_failed_at = time.monotonic()
        logger.warning("Redis did not take a message, so its job waits for the sweep: %s", error)


def messages_waiting() -> int | None:
    """Return the length of Celery's queue, or None if Redis does not answer."""
    try:
        with app.connection_for_write() as broker:
            return int(broker.default_channel.client.llen(app.conf.task_default_queue))
    except _redis_errors():
        return None


def _redis_errors() -> tuple[type[Exception], ...]:
    # Imported here, as it takes a tenth of the start of a site that has no Redis.
    from kombu.exceptions import KombuError
    from redis import RedisError

    return KombuError, RedisError, OSError


def due_jobs() -> QuerySet[Job]:
    return Job.objects.exclude(state=Job.State.FAILED).filter(due_at__lte=timezone.now()).order_by("due_at")
