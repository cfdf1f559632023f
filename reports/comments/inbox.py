"""Telling people of replies, mentions, and comments that wait for their approval."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver

from benchsite.accounts.access import memberships_of
from benchsite.accounts.models import Project, Role, User
from benchsite.accounts.signals import member_removed
from benchsite.jobs.queue import enqueue
from reports.comments.access import comments_open_to, people_who_see
from reports.comments.models import Comment, Mailbox, Notification, Wanted

MAIL_NOTIFICATION = "comments.mail_notification"
APPROVERS = [role for role in Role if role.includes(Role.EDITOR)]
MOST_COUNTED = 99
_PROJECT = "comment__thread__report__project"


def announce(comment: Comment, *, only_mentions: bool = False) -> None:
    """Notify those whom a comment concerns, once each. Call it in the transaction that stores it."""
    if not comment.approved:
        _ask_for_approval(comment)
        return
    concerned = Q(username__in=comment.mentions)
    if not only_mentions:
        others = Comment.objects.filter(thread=comment.thread_id, pk__lt=comment.pk).exclude(author=None)
        concerned |= Q(pk__in=others.values("author"))
    people = people_who_see(comment).filter(concerned).exclude(pk=comment.author_id or 0)
    for user in people.exclude(pk__in=comment.notifications.values("user")):
        is_mention = user.username in comment.mentions
        notification = Notification.objects.create(user=user, comment=comment, is_mention=is_mention)
        if mailbox_for(notification):
            enqueue(MAIL_NOTIFICATION, notification.pk)


def _ask_for_approval(comment: Comment) -> None:
    report = comment.thread.report
    editors = report.project.memberships.filter(role__in=APPROVERS, user__is_active=True)
    asked = Notification.objects.filter(for_approval=True, comment__thread__report=report)
    for editor in editors.exclude(user__in=asked.filter(comment=comment).values("user")):
        # Anyone can post these, so a report's get one mail until the editor has looked.
        has_been_told = asked.filter(user=editor.user_id, read=False).exists()
        notification = comment.notifications.create(
            user_id=editor.user_id, is_mention=False, for_approval=True
        )
        if not has_been_told and mailbox_for(notification):
            enqueue(MAIL_NOTIFICATION, notification.pk)


def mailbox_for(notification: Notification) -> Mailbox | None:
    if not settings.SENDS_MAIL:
        return None
    wanted = [Wanted.ALL, Wanted.MENTIONS] if notification.is_mention else [Wanted.ALL]
    mailboxes = Mailbox.objects.filter(confirmed=True, wanted__in=wanted, user__is_active=True)
    return mailboxes.filter(user=notification.user_id).first()


def notifications_of(user: User) -> QuerySet[Notification]:
    """Return the notifications whose comment the user can read now."""
    if not user.is_active:
        return Notification.objects.none()
    edited = memberships_of(user).filter(role__in=APPROVERS).values("project")
    is_theirs_to_approve = Q(for_approval=True, comment__approved=False, **{f"{_PROJECT}__in": edited})
    return Notification.objects.filter(
        Q(for_approval=False, comment__approved=True) | is_theirs_to_approve,
        Exists(comments_open_to(user).filter(pk=OuterRef("comment"))),
        user=user,
    )


def unread_count(user: User) -> int:
    """Count the user's unread notifications, up to one more than MOST_COUNTED."""
    if not Notification.objects.filter(user=user, read=False).exists():
        return 0  # as on most pages, which are spared the long query
    return notifications_of(user).filter(read=False)[: MOST_COUNTED + 1].count()


@receiver(member_removed)
def forget_project(project: Project, user: User, **_: Any) -> None:
    """Delete a former member's notifications, in public threads too. Queued mail then sends nothing."""
    Notification.objects.filter(user=user, **{_PROJECT: project}).delete()


def with_reports(user: User) -> QuerySet[Notification]:
    """Return `notifications_of` the user, with all that an `Entry` reads."""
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
        """Return the title that the user sees. A newer revision's is as unpublished as its numbers."""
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
        deed = {"approval": "waits for approval", "mention": "mentioned you", "reply": "replied"}[self.reason]
        return f"{author} {deed} in {self.title}"

    @property
    def reason(self) -> str:
        if self.notification.for_approval:
            return "approval"
        return "mention" if self.notification.is_mention else "reply"


def mark_thread_read(notification: Notification) -> None:
    """Mark every notification of the thread as read, since whoever opens it sees all of it."""
    thread = notification.comment.thread_id
    Notification.objects.filter(user=notification.user_id, comment__thread=thread).update(read=True)
