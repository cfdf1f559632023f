"""Telling people of replies, mentions, findings, and comments that wait for their approval."""

from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver

from benchsite.accounts.access import memberships_of
from benchsite.accounts.models import Project, Role, User
from benchsite.accounts.signals import member_removed
from benchsite.jobs.queue import enqueue
from benchsite.web.prepared import Prepared, Slot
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
        notify(user, comment=comment, is_mention=user.username in comment.mentions)


def notify(user: User, **about: Any) -> None:
    """Put an entry in a user's inbox, and queue its mail if they want that."""
    notification = Notification.objects.create(user=user, **about)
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
    """Return the notifications whose comment or finding the user can read now."""
    if not user.is_active:
        return Notification.objects.none()
    edited = memberships_of(user).filter(role__in=APPROVERS).values("project")
    is_theirs_to_approve = Q(for_approval=True, comment__approved=False, **{f"{_PROJECT}__in": edited})
    of_comments = Q(
        Q(for_approval=False, comment__approved=True) | is_theirs_to_approve,
        Exists(comments_open_to(user).filter(pk=OuterRef("comment"))),
    )
    of_findings = Q(
        finding__dataset__project__in=memberships_of(user).values("project"),
        finding__dataset__deleted_at=None,
    )
    return Notification.objects.filter(of_comments | of_findings, user=user)


_ANY_UNREAD = Prepared(
    lambda: Notification.objects.filter(user=Slot("user"), read=False).values_list("pk")[:1]
)


def unread_count(user: User) -> int:
    """Count the user's unread notifications, up to one more than MOST_COUNTED."""
    if not _ANY_UNREAD(user=user.pk):
        return 0  # as on most pages, which are spared the long query
    return notifications_of(user).filter(read=False)[: MOST_COUNTED + 1].count()


@receiver(member_removed)
def forget_project(project: Project, user: User, **_: Any) -> None:
    """Delete a former member's notifications, in public threads too. Queued mail then sends nothing."""
    Notification.objects.filter(
        Q(**{_PROJECT: project}) | Q(finding__dataset__project=project), user=user
    ).delete()


def with_subjects(user: User) -> QuerySet[Notification]:
    """Return `notifications_of` the user, with all that `entries.entry_of` reads."""
    report = "comment__thread__report"
    revisions = [f"{report}__latest", f"{report}__pinned"]
    return (
        notifications_of(user)
        .annotate(as_member=Exists(memberships_of(user).filter(project=OuterRef(f"{report}__project"))))
        .select_related("comment__author", f"{report}__project", *revisions)
        .select_related("finding__dataset__project", "finding__assignee", "finding_comment__author", "by")
        .defer(*(f"{each}__{name}" for each in revisions for name in ("source", "inputs", "references")))
        .defer("finding__series", "finding__dataset__shape", "finding__dataset__memory")
    )


def mark_thread_read(notification: Notification) -> None:
    """Mark every notification of its thread or finding as read, since whoever opens that sees all of it."""
    comment = notification.comment
    alike = Q(comment__thread=comment.thread_id) if comment else Q(finding=notification.finding_id)
    Notification.objects.filter(alike, user=notification.user_id).update(read=True)
