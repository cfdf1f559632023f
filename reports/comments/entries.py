"""A notification in words, for the inbox, its API and its mail."""

from datetime import datetime
from typing import NamedTuple

from reports.comments.models import Comment, News, Notification
from reports.history.models import Finding

DEEDS = {"approval": "waits for approval", "mention": "mentioned you", "reply": "replied"}
REASONS = [*DEEDS, News.FINDING.value, News.ASSIGNMENT.value]


class Entry(NamedTuple):
    notification: Notification
    reason: str
    title: str
    headline: str
    path: str
    at: datetime | None
    body: str = ""


def entry_of(notification: Notification) -> Entry:
    """Describe a notification from `inbox.with_subjects`."""
    if notification.comment:
        return _of_comment(notification, notification.comment)
    assert notification.finding
    return _of_finding(notification, notification.finding)


def _of_comment(notification: Notification, comment: Comment) -> Entry:
    report = comment.thread.report
    # A newer revision's title is as unpublished as its numbers.
    revision = report.latest if notification.as_member else report.pinned  # type: ignore[attr-defined]
    title = revision.title if revision else report.slug
    reason = "approval" if notification.for_approval else "mention" if notification.is_mention else "reply"
    author = f"{comment.author_name} (guest)" if comment.by_guest else comment.author_name
    path = f"{report.get_absolute_url()}#thread-{comment.thread_id}"
    headline = f"{author} {DEEDS[reason]} in {title}"
    return Entry(notification, reason, title, headline, path, comment.created_at, comment.body)


def _of_finding(notification: Notification, finding: Finding) -> Entry:
    named = f"{finding.dataset.project}/{finding.dataset.slug}: {finding.title}"
    path = finding.get_absolute_url()
    entry = Entry(notification, notification.news, finding.title, named, path, notification.created_at)
    if comment := notification.finding_comment:
        reason = "mention" if notification.is_mention else "reply"
        headline = f"{comment.author} {DEEDS[reason]} in {named}"
        return entry._replace(
            reason=reason, headline=headline, path=f"{path}#comment-{comment.pk}", body=comment.body
        )
    if notification.news == News.ASSIGNMENT:
        whom = "you" if notification.is_mention else finding.assignee or "someone"
        return entry._replace(headline=f"{notification.by} assigned {whom} to {named}")
    return entry
