"""Building mail, and the jobs that send it and try again."""

from collections.abc import Callable, Mapping
from email.utils import make_msgid
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from benchsite.accounts.models import Mailed
from benchsite.jobs.retries import Row, retried_job

RETRY_SECONDS = (60, 300, 1500)  # a mail server is seldom back within a job's own few retries


def can_mail_links() -> bool:
    """Return whether mail and a public URL are both configured.

    Otherwise links would trust the Host header, which anyone can choose.
    """
    return bool(settings.SENDS_MAIL and settings.PUBLIC_URL)


def message(address: str, subject: str, body: str, site: str) -> EmailMessage:
    """Build a mail. It is plain text only, so nobody's words become markup."""
    headers = {"Auto-Submitted": "auto-generated", "Message-ID": make_msgid(domain=urlsplit(site).hostname)}
    return EmailMessage(f"[benchsite] {subject}", body, to=[address], headers=headers)


def send_link(address: str, subject: str, template: str, path: str, context: Mapping[str, object]) -> None:
    """Mail a link into an account. Its job makes the secret, so that only the hash is stored."""
    site = settings.PUBLIC_URL
    body = render_to_string(template, {**context, "site": site, "url": site + path})
    message(address, subject, body, site).send()


def has_failed(row: Mailed) -> bool:
    return row.failed_mailings > len(RETRY_SECONDS)


def mail_job(task: str, model: type[Row]) -> Callable[[Callable[[Row], None]], None]:
    """Register a function that mails one row as the job `task`."""
    return retried_job(task, model, RETRY_SECONDS)
