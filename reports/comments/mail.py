"""Users' addresses for notifications, and the mail that goes to them."""

import secrets

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse

from benchsite.accounts.models import User
from benchsite.jobs import mail
from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from benchsite.web import rates
from reports.comments import inbox
from reports.comments.entries import entry_of
from reports.comments.models import Mailbox, News, Notification

MAIL_CONFIRMATION = "comments.mail_confirmation"
LONGEST_SUBJECT = 150


@transaction.atomic
def set_mailbox(user: User, site: str, address: str, wanted: str) -> Mailbox:
    """Save a user's address. It gets no comments until confirmed: a mistyped one is a stranger's."""
    mailbox = Mailbox.objects.filter(user=user).first() or Mailbox(user=user)
    if address != mailbox.address or not mailbox.key:
        mailbox.address, mailbox.confirmed, mailbox.key = address, False, secrets.token_hex(20)
    mailbox.wanted, mailbox.site, mailbox.failed_mailings = wanted, site, 0
    mailbox.save()
    if settings.SENDS_MAIL and address and not mailbox.confirmed:
        rates.spend(settings.ACCOUNT_MAIL_RATE, "account mail", user.pk, what="mails")
        # A corrected address must not wait out the pause after a refusal.
        Job.objects.filter(task=MAIL_CONFIRMATION, subject=mailbox.pk, state=Job.State.QUEUED).delete()
        enqueue(MAIL_CONFIRMATION, mailbox.pk)
    return mailbox


def confirmation_mail(mailbox: Mailbox) -> EmailMessage | None:
    if mailbox.confirmed or not (mailbox.address and mailbox.user.is_active):
        return None
    context = {"username": mailbox.user.username, "url": _url(mailbox, "confirm-email", mailbox.key)}
    return _message(mailbox, "Confirm your address", render_to_string("comments/confirmation.txt", context))


def notification_mail(queued: Notification) -> EmailMessage | None:
    """Build a notification's mail, unless it is by now read, unreadable or unwanted."""
    mailbox = None if queued.read else inbox.mailbox_for(queued)
    notification = inbox.with_subjects(mailbox.user).filter(pk=queued.pk).first() if mailbox else None
    if mailbox is None or notification is None:
        return None
    entry = entry_of(notification)
    headline = " ".join(entry.headline.split())
    watched = notification.finding if notification.news == News.FINDING else None
    unsubscribe = _url(mailbox, "unsubscribe", mailbox.key)
    context = {
        "headline": headline,
        "lines": entry.body.splitlines(),
        "watched": watched and _url(mailbox, "project", watched.dataset.project.slug),
        # Through the inbox, which asks for a sign-in where the report itself would say 404.
        "url": _url(mailbox, "notification", notification.pk),
        "preferences": _url(mailbox, "email"),
        "unsubscribe": unsubscribe,
    }
    message = _message(mailbox, headline, render_to_string("comments/notification.txt", context))
    message.extra_headers["List-Unsubscribe"] = f"<{unsubscribe}>"
    message.extra_headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return message


def _url(mailbox: Mailbox, name: str, *args: str | int) -> str:
    return (settings.PUBLIC_URL or mailbox.site) + reverse(name, args=args)


def _message(mailbox: Mailbox, subject: str, body: str) -> EmailMessage:
    return mail.message(mailbox.address, subject[:LONGEST_SUBJECT], body, settings.PUBLIC_URL or mailbox.site)
