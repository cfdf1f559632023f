"""The Celery tasks that send mail. Each takes a job's id."""

from benchsite.jobs.claims import Claim, job
from benchsite.jobs.mail import mail_job
from reports.comments import mail
from reports.comments.inbox import MAIL_NOTIFICATION
from reports.comments.models import Notification


@mail_job(MAIL_NOTIFICATION, Notification)
def mail_notification(notification: Notification) -> None:
    if message := mail.notification_mail(notification):
        message.send()


@job(mail.MAIL_CONFIRMATION, give_up=lambda mailbox_id: None)  # saving the address again sends another
def mail_confirmation(claim: Claim) -> None:
    if message := mail.confirmation_mail(claim.subject):
        message.send()
    with claim.finishing():
        return
