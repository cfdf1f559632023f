"""Telling people of replies and mentions."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from benchsite.accounts.access import memberships_of
from benchsite.accounts.models import User
from benchsite.jobs.queue import enqueue
from reports.comments.access import people_who_see, threads_open_to
from reports.comments.models import Comment, Mailbox, Notification, Wanted

MAIL_NOTIFICATION = "comments.mail_notification"


def announce(comment: Comment, *, only_mentions: bool = False) -> None:
    """Inside the transaction that stores the comment. Nobody hears of one comment twice."""
    if not comment.approved:
        return
    concerned = Q(username__in=comment.mentions)
    if not only_mentions:
        others = Comment.objects.filter(thread=comment.thread_id, pk__lt=comment.pk).exclude(author=None)
        concerned |= Q(pk__in=others.values("author"))
    people = people_who_see(comment.thread).filter(concerned).exclude(pk=comment.author_id or 0)
    for user in people.exclude(pk__in=comment.notifications.values("user")):
        is_mention = user.username in comment.mentions
        notification = Notification.objects.create(user=user, comment=comment, is_mention=is_mention)
        if mailbox_for(notification):
            enqueue(MAIL_NOTIFICATION, notification.pk)


def mailbox_for(notification: Notification) -> Mailbox | None:
    if not settings.SENDS_MAIL:
        return None
    wanted = [Wanted.ALL, Wanted.MENTIONS] if notification.is_mention else [Wanted.ALL]
    mailboxes = Mailbox.objects.filter(confirmed=True, wanted__in=wanted, user__is_active=True)
    return mailboxes.filter(user=notification.user_id).first()


def notifications_of(user: User) -> QuerySet[Notification]:
    """Those whose comment the user can read now."""
    return Notification.objects.filter(
        user=user, comment__approved=True, comment__thread__in=threads_open_to(user)
    )


def with_reports(user: User) -> QuerySet[Notification]:
    """The same, with all that an `Entry` reads."""
    report = "comment__thread__report"
    revisions = [f"{report}__latest", f"{report}__pinned"]
    return (
        notifications_of(user)
        .annotate(as_member=Exists(memberships_of(user).filter(project=OuterRef(f"{report}__project"))))
        .select_related("comment__author", f"{report}__project", *revisions)
        .defer(*(f"{each}__{name}" for each in revisions for name in ("source", "inputs", "references")))
    )


@dataclass(frozen=True)
class Entry:
    notification: Notification  # from `with_reports`

    @property
    def title(self) -> str:
        """A newer revision's title is as unpublished as its numbers."""
        report = self.notification.comment.thread.report
        revision = report.latest if self.notification.as_member else report.pinned  # type: ignore[attr-defined]
        return revision.title if revision else report.slug

    @property
    def path(self) -> str:
        thread = self.notification.comment.thread
        return f"{thread.report.get_absolute_url()}#thread-{thread.pk}"

    @property
    def headline(self) -> str:
        comment = self.notification.comment
        author = f"{comment.author_name} (guest)" if comment.by_guest else comment.author_name
        return f"{author} {'mentioned you' if self.notification.is_mention else 'replied'} in {self.title}"


def mark_thread_read(notification: Notification) -> None:
    """Whoever opens a thread sees all of it."""
    thread = notification.comment.thread_id
    Notification.objects.filter(user=notification.user_id, comment__thread=thread).update(read=True)
