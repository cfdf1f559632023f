"""Jobs that send something to another server, and try again later if that fails."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from benchsite.accounts.models import Mailed
from benchsite.jobs.claims import Claim, job
from benchsite.jobs.queue import enqueue

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Mailed)


def retried_job(
    task: str, model: type[Row], pauses: Sequence[int]
) -> Callable[[Callable[[Row], None]], None]:
    """Register a function that sends one row as the job `task`. An OSError queues it again after a pause.

    Celery's own retry would bypass the job table.
    """
    rows = model._default_manager

    def give_up(pk: int) -> None:
        rows.filter(pk=pk).update(failed_mailings=len(pauses) + 1)

    def register(send: Callable[[Row], None]) -> None:
        @job(task, give_up, sends=True)
        def deliver(claim: Claim) -> None:
            failed = None
            if row := rows.filter(pk=claim.subject).first():
                try:
                    send(row)
                except OSError as error:  # smtplib's errors too
                    failed = row
                    logger.warning("%s(%s) could not be sent: %r", task, claim.subject, error)
            with claim.finishing():
                if failed:
                    rows.filter(pk=claim.subject).update(failed_mailings=failed.failed_mailings + 1)
                    if failed.failed_mailings < len(pauses):
                        enqueue(task, claim.subject, pauses[failed.failed_mailings], project=claim.project)

    return register
