"""Jobs with Redis: a Celery worker, and the sweep that wakes it for jobs whose message was lost."""

import logging
import os
import signal
import threading
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import billiard  # type: ignore[import-untyped]
from celery import signals
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from benchsite.jobs import leases, runners
from benchsite.jobs.app import app
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs, messages_waiting, send_to_workers
from benchsite.web.logs import log_uncaught_errors
from benchsite.web.stopping import stopping

logger = logging.getLogger(__name__)

MOST_PER_SWEEP = 200
SECONDS_FOR_CELERY_TO_END = 3


def run_worker(processes: int) -> None:
    log_uncaught_errors()
    leases.become_runner()
    _lower_own_session()
    signals.worker_ready.connect(_start_sweeping)
    signals.task_failure.connect(_process_was_lost)
    signals.worker_shutting_down.connect(_start_stopping)
    signals.worker_shutdown.connect(_hand_back)
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they import every view into every process
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--concurrency={processes}", *alone])


def _lower_own_session() -> None:
    """Lower the session's priority: Linux may share the CPU among sessions, whatever their niceness."""
    if hasattr(os, "getsid") and os.getsid(0) == os.getpid():  # or it is a terminal's, with other work
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(settings.JOB_NICE))


def sweep() -> None:
    now = timezone.now()
    unreminded = due_jobs().exclude(reminded_at__gt=now - timedelta(seconds=settings.JOB_LEASE_SECONDS))
    if not (jobs := list(unreminded[:MOST_PER_SWEEP])):
        return
    # With a message waiting for every job, the workers are only busy, and more would fill Redis.
    if (waiting := messages_waiting()) is None or waiting >= due_jobs().count():
        return
    Job.objects.filter(pk__in=[job.pk for job in jobs]).update(reminded_at=now)
    for job in jobs:
        send_to_workers(job)


def _start_sweeping(**_: Any) -> None:
    def loop() -> None:
        while not stopping.is_set():
            try:
                close_old_connections()
                sweep()
            except Exception as error:  # the database may be restarting, or not yet migrated
                logger.warning("The sweep will try again: %r", error)
            stopping.wait(settings.JOB_SWEEP_SECONDS)

    threading.Thread(target=loop, name="sweep", daemon=True).start()


def _process_was_lost(task_id: str, args: list[int], **_: Any) -> None:
    if not stopping.is_set():
        runners.release_crashed(args[0], task_id)


def _start_stopping(**_: Any) -> None:
    """Give running jobs a moment, then stop. Celery would wait for any job, and for a frozen Redis."""

    def cut_short() -> None:
        time.sleep(runners.SECONDS_TO_FINISH)
        for child in billiard.active_children():
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGKILL)
        runners.hand_back_jobs()
        time.sleep(SECONDS_FOR_CELERY_TO_END)
        os._exit(0)

    if not stopping.is_set():
        stopping.set()
        for name in ("celery.worker.request", "multiprocessing"):  # they would report the kill as an error
            logging.getLogger(name).disabled = True
        threading.Thread(target=cut_short, name="stop", daemon=True).start()


def _hand_back(**_: Any) -> None:
    runners.hand_back_jobs()
