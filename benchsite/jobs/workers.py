"""Jobs with Redis: a Celery worker, and the sweep that wakes it for jobs whose message was lost."""

import logging
import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any

import billiard  # type: ignore[import-untyped]
from celery import signals
from celery.worker import state
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import close_old_connections

from benchsite.jobs import runners
from benchsite.jobs.app import app
from benchsite.jobs.queue import messages_waiting, send_to_workers
from benchsite.jobs.senders import Senders
from benchsite.web.logs import log_uncaught_errors
from benchsite.web.stopping import stopping

logger = logging.getLogger(__name__)

SECONDS_FOR_CELERY_TO_END = 3

_look_again = threading.Event()
_senders = Senders(on_end=_look_again.set)


def run_worker(processes: int) -> None:
    log_uncaught_errors()
    runners.become_runner(processes)
    signals.worker_ready.connect(_start_sweeping)
    signals.task_received.connect(_message_came)
    signals.task_failure.connect(_process_was_lost)
    signals.worker_shutting_down.connect(_start_stopping)
    signals.worker_shutdown.connect(_hand_back)
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they import every view into every process
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--concurrency={processes}", *alone])


def sweep() -> None:
    # With a message waiting, the workers are only busy, and more would fill Redis.
    if runners.has_job_to_take() and messages_waiting() == 0:
        send_to_workers()


def _start_sweeping(sender: Consumer, **_: Any) -> None:
    def loop() -> None:
        swept_at = -float("inf")
        while not stopping.is_set():
            _look_again.clear()
            try:
                close_old_connections()
                _senders.start_due()
                if _grow(sender) or time.monotonic() - swept_at >= settings.JOB_SWEEP_SECONDS:
                    swept_at = time.monotonic()
                    sweep()
            except Exception as error:  # the database may be restarting, or not yet migrated
                logger.warning("The sweep will try again: %r", error)
                stopping.wait(settings.JOB_SWEEP_SECONDS)
            else:
                _look_again.wait(
                    runners.POLL_SECONDS if state.reserved_requests else settings.JOB_SWEEP_SECONDS
                )

    threading.Thread(target=loop, name="sweep", daemon=True).start()


def _grow(consumer: Consumer) -> bool:
    """Add a process to Celery's pool, if a job needs one. Return whether it did."""

    def add() -> None:  # Celery's pool is not safe from another thread
        if pool.num_processes == len(seconds):
            pool.grow(1)
            pool.maintain_pool()

    pool = consumer.pool
    seconds = [time.time() - each.time_start for each in list(state.active_requests)]
    if is_needed := len(seconds) == pool.num_processes and runners.needs_another_process(seconds):
        consumer.call_soon(add)
    return bool(is_needed)


def _message_came(**_: Any) -> None:
    _look_again.set()


def _process_was_lost(task_id: str, **_: Any) -> None:
    if not stopping.is_set():
        runners.release_crashed(task_id)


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
    _senders.join(time.monotonic() + runners.SECONDS_TO_FINISH)
    runners.hand_back_jobs()
