"""Who is told of what happens to a finding. Each receiver runs in the transaction of the change."""

from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from benchsite.accounts.models import User
from reports.alerts import webhooks
from reports.alerts.models import Event
from reports.alerts.watching import watchers
from reports.comments.inbox import notify
from reports.comments.mentions import written_names
from reports.comments.models import News, Notification
from reports.history import signals
from reports.history.models import Finding, FindingComment


@receiver(signals.finding_opened)
def opened(finding: Finding, **_: Any) -> None:
    told = Notification.objects.filter(finding=finding, news=News.FINDING).values("user")
    watching = _members(finding).filter(pk__in=watchers(finding.dataset.project).values("user"))
    for user in watching.exclude(pk__in=told):
        notify(user, finding=finding, news=News.FINDING)
    webhooks.announce(finding, Event.OPENED)


@receiver(signals.finding_undone)
def undone(finding: Finding, **_: Any) -> None:
    webhooks.announce(finding, Event.UNDONE)


@receiver(signals.finding_assigned)
def assigned(finding: Finding, by: User, **_: Any) -> None:
    # Only the last assignment stands, however often it has changed hands.
    Notification.objects.filter(finding=finding, news=News.ASSIGNMENT).delete()
    for user in _members(finding).filter(_involved(finding)).exclude(pk=by.pk):
        is_theirs = user.pk == finding.assignee_id
        notify(user, finding=finding, news=News.ASSIGNMENT, by=by, is_mention=is_theirs)


@receiver(signals.finding_commented)
def commented(comment: FindingComment, **_: Any) -> None:
    finding, names = comment.finding, written_names(comment.body)
    concerned = _members(finding).filter(_involved(finding) | Q(username__in=names))
    for user in concerned.exclude(pk=comment.author_id):
        notify(user, finding=finding, finding_comment=comment, is_mention=user.username in names)


def _members(finding: Finding) -> QuerySet[User]:
    return User.objects.filter(is_active=True, memberships__project=finding.dataset.project_id)


def _involved(finding: Finding) -> Q:
    """Return the filter for its assignee, and those who have written or been mentioned in its thread."""
    mentioned = Notification.objects.filter(finding_comment__finding=finding, is_mention=True)
    return (
        Q(pk=finding.assignee_id or 0)
        | Q(pk__in=finding.comments.values("author"))
        | Q(pk__in=mentioned.values("user"))
    )
