"""Running a job at most once at a time: claim it with a lease, and store its result only while that holds."""

import ctypes
import gc
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from django.conf import settings
from django.db import Error, close_old_connections, connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from benchsite.jobs import leases
from benchsite.jobs.models import Job
from benchsite.web.logs import logging_with
from benchsite.web.outages import Outage, outage_behind

Written = TypeVar("Written")
logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
LARGE_JOB_SECONDS = 0.3

attempt_ended = Signal()  # with `task`, `outcome` and `seconds`, inside the transaction that ends it


class ClaimLostError(Exception):
    pass


@dataclass
class Claim:
    job: int
    subject: int
    attempt: int
    task: str
    holder: str
    project: int
    user: int
    started: float = field(default_factory=time.monotonic)
    outage: Outage | None = None  # what kept its lease from being renewed

    @property
    def held(self) -> QuerySet[Job]:
        return leases.held(self.job, self.holder)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def check(self) -> None:
        """Stop the handler if the job was dropped or taken over. Call it between parts of long work."""
        if not self.held.filter(is_dropped=False).exists():
            raise ClaimLostError

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Open the transaction in which a handler stores its result, and the job ends."""
        with transaction.atomic():
            yield
            if not self.held.filter(is_dropped=False).delete()[0]:
                raise ClaimLostError
            attempt_ended.send(Job, task=self.task, outcome="done", seconds=self.seconds)


Handler = Callable[[Claim], None]
TASKS: dict[str, tuple[Handler, Callable[[int], None]]] = {}
COMPUTING: set[str] = set()
SENDING: set[str] = set()


def job(name: str, give_up: Callable[[int], None], sends: bool = False) -> Callable[[Handler], Handler]:
    """Register the handler of the task `name`. `give_up` records that a subject's job never worked."""

    def register(handler: Handler) -> Handler:
        TASKS[name] = handler, give_up
        (SENDING if sends else COMPUTING).add(name)
        return handler

    return register


def run(row: Job) -> None:
    """Run a job that has been taken."""
    claim = Claim(row.pk, row.subject, row.attempts, row.task, row.holder, row.project, row.user)
    with logging_with(task=row.task, job=row.pk):
        if row.is_dropped:
            _end_unfinished(claim, ClaimLostError())
        else:
            _attempt(claim, *TASKS[row.task])


def _attempt(claim: Claim, handler: Handler, give_up: Callable[[int], None]) -> None:
    if claim.attempt > MOST_ATTEMPTS:
        when_possible(lambda: _give_up(claim, give_up))
        return
    try:
        with _renewing(claim):
            handler(claim)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in polars is not an Exception
        _end_unfinished(claim, error)
    else:
        logger.info("Job done", extra=_described(claim))
    if claim.seconds > LARGE_JOB_SECONDS and not connection.in_atomic_block:
        give_memory_back()


def _end_unfinished(claim: Claim, error: BaseException) -> None:
    taken_over = isinstance(error, ClaimLostError)
    if taken_over and when_possible(lambda: claim.held.filter(is_dropped=True).delete()[0]):
        logger.info("Job dropped", extra=_described(claim))
    elif outage := claim.outage if taken_over else outage_behind(error):
        logger.warning("Job interrupted. %s", outage.value, exc_info=error, extra=_described(claim))
        when_possible(lambda: leases.release_uncounted(claim.job, claim.holder, outage))
    elif taken_over:
        logger.warning("Job taken over by another worker", extra=_described(claim))
    else:
        logger.error("Job failed", exc_info=error, extra=_described(claim))
        when_possible(lambda: _count_failure(claim))


@transaction.atomic
def _count_failure(claim: Claim) -> None:
    leases.release(claim.holder)
    attempt_ended.send(Job, task=claim.task, outcome="error", seconds=claim.seconds)


@transaction.atomic
def _give_up(claim: Claim, record: Callable[[int], None]) -> None:
    try:
        with transaction.atomic():
            record(claim.subject)
    except Exception as error:
        if outage_behind(error):
            raise
        logger.exception("The job's failure could not be recorded on its subject")
    if claim.held.update(state=Job.State.FAILED, holder=""):
        logger.error("Job given up after %s attempts", MOST_ATTEMPTS, extra=_described(claim))
    else:
        transaction.set_rollback(True)


def when_possible(write: Callable[[], Written]) -> Written:
    """Write to the job table, waiting out an outage: this process could run no other job either."""
    said = False
    while True:
        try:
            return write()
        except Error as error:
            if not (outage := outage_behind(error)):
                raise
            if not said:
                logger.warning("Job waiting. %s", outage.value, exc_info=error)
                said = True
            close_old_connections()
            time.sleep(min(settings.JOB_SWEEP_SECONDS, 1))


def _described(claim: Claim) -> dict[str, object]:
    return {
        "fields": {"subject": claim.subject, "attempt": claim.attempt, "seconds": round(claim.seconds, 4)}
    }


@contextmanager
def _renewing(claim: Claim) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.JOB_LEASE_SECONDS / 4):
            try:
                leases.renew(claim.job, claim.holder)
            except Error as error:
                claim.outage = outage_behind(error)
                logger.warning("Could not renew the lease of job %s: %r", claim.job, error)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, name=f"lease-{claim.job}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def give_memory_back() -> None:
    """Free what a process would keep from a large job, and add to the next one's peak."""
    gc.collect()  # a few objects in a cycle may hold all the rows
    connection.close()  # its buffers stay as large as the largest value that it has carried
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
