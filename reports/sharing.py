"""Changing who can read a report, and which revision they read."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.access import get_user
from benchsite.accounts.models import Action, Project, User
from benchsite.accounts.signals import member_removed
from reports.models import Grant, Link, Report
from reports.revisions import lock, pin

_SETTINGS = {
    "visibility": Action.VISIBILITY_CHANGED,
    "follow": Action.FOLLOW_CHANGED,
    "comments": Action.COMMENTS_CHANGED,
}


@transaction.atomic
def change_settings(report: Report, changes: dict[str, Any], by: User | None = None) -> None:
    lock(report)
    was_shared, was_following = report.is_shared, report.follow
    for name, value in changes.items():
        if value != (before := getattr(report, name)):
            setattr(report, name, value)
            log.record(report.project, by, _SETTINGS[name], report=report.slug, before=before, after=value)
    report.save()
    # Widening a report that is already shared must not publish newer data to its readers.
    if (report.is_shared and not was_shared) or (report.follow and not was_following):
        pin(report)


@transaction.atomic
def publish(report: Report) -> None:
    lock(report)
    pin(report)


def begin_sharing(report: Report) -> None:
    """Inside a transaction, before a reader is added."""
    lock(report)
    if not report.is_shared:
        pin(report)


@transaction.atomic
def create_link(report: Report, author: User, role: str, expires: datetime | None) -> tuple[Link, str]:
    """The link and its path, which cannot be had again."""
    begin_sharing(report)
    link = Link(report=report, role=role, expires_at=expires, author=author)
    path = reverse("linked-report", args=[link.issue()])
    log.record(
        report.project,
        author,
        Action.LINK_CREATED,
        report=report.slug,
        link=link.pk,
        after=role,
        expires=expires,
    )
    return link, path


@transaction.atomic
def revoke_link(report: Report, link_id: int, by: User | None = None) -> None:
    lock(report)
    link = get_object_or_404(report.links, pk=link_id, revoked_at=None)
    link.revoked_at = timezone.now()
    link.save()
    log.record(report.project, by, Action.LINK_REVOKED, report=report.slug, link=link.pk, before=link.role)


@transaction.atomic
def set_grant(report: Report, username: str, role: str | None, by: User | None = None) -> None:
    """None takes it back."""
    user = get_user(username, even_inactive=role is None)
    (begin_sharing if role else lock)(report)
    put_grant(report, user, role, by)


def put_grant(report: Report, user: User, role: str | None, by: User | None) -> None:
    """The caller holds the project's lock. This publishes nothing."""
    before = report.grants.filter(user=user).values_list("role", flat=True).first()
    if role == before:
        return
    if role is None:
        report.grants.filter(user=user).delete()
    else:
        report.grants.update_or_create(user=user, defaults={"role": role})
    action = Action.GRANT_REMOVED if role is None else Action.GRANT_CHANGED if before else Action.GRANT_ADDED
    log.record(report.project, by, action, user, report=report.slug, before=before, after=role)


@receiver(member_removed)
def _end_grants(project: Project, user: User, by: User | None, **_: Any) -> None:
    """Or an editor could name themselves on a report, and outlast their removal."""
    for grant in Grant.objects.filter(report__project=project, user=user).select_related("report__project"):
        put_grant(grant.report, user, None, by)


def is_behind(report: Report) -> bool:
    """Whether members see something that the report's other readers do not yet."""
    return not report.follow and (report.stale or report.pinned_id != report.latest_id) and report.is_shared
