"""Mail that carries a link into an account. The job makes the secret, so only its hash is stored."""

import logging
from collections.abc import Callable, Mapping
from email.utils import make_msgid
from typing import TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from benchsite.accounts.models import Mailed
from benchsite.jobs.claims import Claim
from benchsite.jobs.queue import enqueue

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Mailed)
RETRY_SECONDS = (60, 300, 1500)  # a mail server is seldom back within a job's own few retries


def can_mail_links() -> bool:
    """Without a public URL a link would have to trust the Host header, which a stranger can choose."""
    return bool(settings.SENDS_MAIL and settings.PUBLIC_URL)


def send_link(address: str, subject: str, template: str, path: str, context: Mapping[str, object]) -> None:
    body = render_to_string(
        template, {**context, "site": settings.PUBLIC_URL, "url": settings.PUBLIC_URL + path}
    )
    host = urlsplit(settings.PUBLIC_URL).hostname
    headers = {"Auto-Submitted": "auto-generated", "Message-ID": make_msgid(domain=host)}
    EmailMessage(f"[benchsite] {subject}", body, to=[address], headers=headers).send()


def has_failed(row: Mailed) -> bool:
    return row.failed_mailings > len(RETRY_SECONDS)


def give_up(model: type[Mailed], pk: int) -> None:
    model._default_manager.filter(pk=pk).update(failed_mailings=len(RETRY_SECONDS) + 1)


def deliver(claim: Claim, task: str, row: Row | None, send: Callable[[Row], None]) -> None:
    """Ends the job, and queues another if the mail server did not take the mail. `row` may be gone by now."""
    failure = None
    try:
        if row:
            send(row)
    except OSError as error:  # smtplib's errors too
        failure = error
        logger.warning("%s(%s) could not be mailed: %r", task, claim.subject, error)
    with claim.finishing():
        if row and failure:
            type(row)._default_manager.filter(pk=row.pk).update(failed_mailings=row.failed_mailings + 1)
            if row.failed_mailings < len(RETRY_SECONDS):
                enqueue(task, row.pk, RETRY_SECONDS[row.failed_mailings])
