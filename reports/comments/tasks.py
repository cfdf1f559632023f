"""The Celery tasks that send mail. Each takes a job's id."""

import logging

from benchsite.jobs.claims import Claim, job
from benchsite.jobs.queue import enqueue
from reports.comments import mail
from reports.comments.inbox import MAIL_NOTIFICATION
from reports.comments.models import Notification

logger = logging.getLogger(__name__)

RETRY_SECONDS = (60, 300, 1500)  # a mail server is seldom back within a job's own few retries


@job(MAIL_NOTIFICATION, give_up=lambda notification_id: None)  # it is still in the inbox
def mail_notification(claim: Claim) -> None:
    message = mail.notification_mail(claim.subject)
    try:
        if message:
            message.send()
    except OSError as error:  # smtplib's errors too
        logger.warning("Notification %s could not be mailed: %r", claim.subject, error)
        with claim.finishing():
            _try_later(claim.subject)
    else:
        with claim.finishing():
            return


def _try_later(notification_id: int) -> None:
    notification = Notification.objects.filter(pk=notification_id).first()
    if notification and notification.failed_mailings < len(RETRY_SECONDS):
        enqueue(MAIL_NOTIFICATION, notification.pk, RETRY_SECONDS[notification.failed_mailings])
        notification.failed_mailings += 1
        notification.save(update_fields=["failed_mailings"])


@job(mail.MAIL_CONFIRMATION, give_up=lambda mailbox_id: None)  # saving the address again sends another
def mail_confirmation(claim: Claim) -> None:
    if message := mail.confirmation_mail(claim.subject):
        message.send()
    with claim.finishing():
        return
