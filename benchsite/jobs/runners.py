"""What the two ways of running jobs share: `workers.py` with Redis, and `embedded.py` without."""

import logging
import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from django.conf import settings
from django.db import Error, close_old_connections
from django.db.models import QuerySet

from benchsite.jobs import leases
from benchsite.jobs.claims import TASKS
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs

logger = logging.getLogger(__name__)

SECONDS_TO_FINISH = 2  # what a job gets when its runner is asked to stop; most need less
# The analysis imports these on first use, so that commands and web processes start without them.
SLOW_IMPORTS = ("scipy.special",)
SLOW_AND_SELDOM_USED = ("changeforest",)  # not worth a later start to someone waiting on `serve`


def runnable_jobs() -> QuerySet[Job]:
    """Return the due jobs. One that only another version knows must not head the queue."""
    return due_jobs().filter(task__in=TASKS)


def prepare_job_process(*more_imports: str) -> None:
    for module in (*SLOW_IMPORTS, *more_imports):
        import_module(module)
    if hasattr(os, "setpriority"):
        priority = os.getpriority(os.PRIO_PROCESS, 0) + settings.JOB_NICE
        # On Linux each thread has a priority of its own, and passes it on to those that it starts.
        for thread in [int(path.name) for path in Path("/proc/self/task").glob("*")] or [0]:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, thread, priority)


def release_crashed(job_id: int, delivery: str) -> None:
    """Let go of a crashed process's job, sooner than the end of its lease would."""
    with suppress(Error):
        close_old_connections()
        leases.release(job_id, leases.holder_for(delivery))


def hand_back_jobs() -> None:
    try:
        close_old_connections()
        if count := leases.hand_back():
            logger.info("Jobs handed back", extra={"fields": {"jobs": count}})
    except Error as error:
        logger.warning("No job could be handed back; any will run again when its lease ends: %r", error)
