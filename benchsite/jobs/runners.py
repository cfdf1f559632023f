"""What the two ways of running jobs share: `workers.py` with Redis, and `embedded.py` without."""

import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from celery import Task
from django.conf import settings
from django.db import Error, close_old_connections

from benchsite.jobs import claims, leases
from benchsite.jobs.app import app
from benchsite.jobs.queue import TAKE_TURN, due_jobs, send_to_workers, wake
from benchsite.jobs.turns import LONG_JOB_SECONDS, SPARE, Turns

logger = logging.getLogger(__name__)

SECONDS_TO_FINISH = 2  # what a job gets when its runner is asked to stop; most need less
# The analysis imports these on first use, so that commands and web processes start without them.
SLOW_IMPORTS = ("scipy.special",)
SLOW_AND_SELDOM_USED = ("changeforest",)  # not worth a later start to someone waiting on `serve`
POLL_SECONDS = 0.25
PROCESSES_VARIABLE = "_BENCHSITE_PROCESSES"

turns = Turns(claims.COMPUTING)  # so a job that only another version knows does not head the queue


def take_turn(delivery: str) -> bool:
    """Run the job whose turn it is. Return False if there is none that this runner may take."""
    if job := claims.when_possible(lambda: turns.take(usual_processes(), leases.holder_for(delivery))):
        claims.run(job)
    return job is not None


def _answer_message(task: Task, *refused_by: str) -> None:
    """Take a turn. If this worker may take none of the jobs that are due, pass the message on, once."""
    close_old_connections()  # Celery's own clean-up is not set up in a spawned process
    runner = leases.holder_for("")
    if take_turn(task.request.id):
        wake()  # another job's message may have come when that could not be taken
    elif runner not in refused_by and due_jobs().filter(task__in=turns.tasks).exists():
        send_to_workers(0, *refused_by, runner)  # Redis gives it to the worker that has waited longest


# Shared, because a worker's spawned process runs its tasks in a copy of the app.
app.task(
    _answer_message, bind=True, name=TAKE_TURN, time_limit=settings.JOB_LIMIT_SECONDS, shared=True, lazy=False
)


def become_runner(processes: int) -> None:
    leases.become_runner()
    os.environ[PROCESSES_VARIABLE] = str(processes)


def usual_processes() -> int:
    return int(os.environ.get(PROCESSES_VARIABLE, 1))


def has_job_to_take() -> bool:
    return bool(turns.in_order(usual_processes()))


def needs_another_process(seconds_in_jobs: list[float]) -> bool:
    """Return whether a job waits behind long ones, given how long each process has been at its own."""
    busy = len(seconds_in_jobs)
    is_held = all(seconds > LONG_JOB_SECONDS for seconds in seconds_in_jobs)
    if not (is_held and busy < usual_processes() + SPARE and has_job_to_take()):
        return False
    # One whose job has ended is only tidying up, and is free long before another could start.
    return leases.own_jobs().filter(task__in=claims.COMPUTING).count() >= busy


def prepare_job_process(*more_imports: str) -> None:
    for module in (*SLOW_IMPORTS, *more_imports):
        import_module(module)
    lower_priority()


def lower_priority() -> None:
    if hasattr(os, "setpriority"):
        priority = os.getpriority(os.PRIO_PROCESS, 0) + settings.JOB_NICE
        # On Linux each thread has a priority of its own, and passes it on to those that it starts.
        for thread in [int(path.name) for path in Path("/proc/self/task").glob("*")] or [0]:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, thread, priority)
                if sys.platform == "linux":  # or each of polars' many wake-ups could interrupt a reader
                    os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))


def lower_session() -> None:
    """Lower this process's whole session: Linux may share the CPU among sessions, whatever their niceness.

    A process calls it once it is ready. On a busy machine, starting at that priority takes minutes.
    """
    # Any other is a terminal's, with other work.
    if hasattr(os, "getsid") and os.getsid(0) in (os.getpid(), os.getppid()):
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(settings.JOB_NICE))


def release_crashed(delivery: str) -> None:
    """Let go of a crashed process's job, sooner than the end of its lease would."""
    with suppress(Error):
        close_old_connections()
        leases.release(leases.holder_for(delivery))


def hand_back_jobs() -> None:
    try:
        close_old_connections()
        if count := leases.hand_back():
            logger.info("Jobs handed back", extra={"fields": {"jobs": count}})
    except Error as error:
        logger.warning("No job could be handed back; any will run again when its lease ends: %r", error)
