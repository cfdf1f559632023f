"""The two ways that due jobs get run: by threads of this process, or by waking Celery workers."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import close_old_connections
from django.utils import timezone

from benchsite.celery import app
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs, wake, work_arrived

logger = logging.getLogger(__name__)

LOCAL_THREADS = 2
LOCAL_POLL_SECONDS = 0.5
SWEEP_SECONDS = 2
REMIND_AFTER = timedelta(seconds=15)
MOST_PER_SWEEP = 200


def run_next_job() -> bool:
    job = due_jobs().first()
    if job is not None:
        app.tasks[job.task].apply([job.pk], throw=True)
    return job is not None


def sweep() -> None:
    """Wake a worker for each job whose message was lost or whose worker died."""
    for job in due_jobs()[:MOST_PER_SWEEP]:
        if wake(job):
            Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(due_at=timezone.now() + REMIND_AFTER)


def start_local_runners() -> None:
    def step() -> None:
        work_arrived.clear()
        if not run_next_job():
            work_arrived.wait(LOCAL_POLL_SECONDS)

    for number in range(LOCAL_THREADS):
        _forever(f"jobs-{number}", step, pause=0)


def start_sweeper() -> None:
    _forever("sweep", sweep, pause=SWEEP_SECONDS)


def _forever(name: str, step: Callable[[], None], pause: float) -> None:
    def loop() -> None:
        while True:
            try:
                close_old_connections()
                step()
                time.sleep(pause)
            except Exception as error:
                # The database may be restarting, or not yet migrated.
                logger.warning("%s will try again: %r", name, error)
                time.sleep(SWEEP_SECONDS)

    threading.Thread(target=loop, name=name, daemon=True).start()
