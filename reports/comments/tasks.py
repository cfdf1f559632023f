"""The jobs that send mail."""

from benchsite.jobs.mail import mail_job
from reports.comments import mail
from reports.comments.inbox import MAIL_NOTIFICATION
from reports.comments.models import Mailbox, Notification


@mail_job(MAIL_NOTIFICATION, Notification)
def mail_notification(notification: Notification) -> None:
    if message := mail.notification_mail(notification):
        message.send()


@mail_job(mail.MAIL_CONFIRMATION, Mailbox)
def mail_confirmation(mailbox: Mailbox) -> None:
    if message := mail.confirmation_mail(mailbox):
        message.send()
