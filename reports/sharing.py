"""Changing who can read a report, and which revision they read."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts.access import get_user
from benchsite.accounts.models import User
from reports.models import Link, Report
from reports.revisions import lock, pin


@transaction.atomic
def change_settings(report: Report, changes: dict[str, Any]) -> None:
    lock(report)
    was_shared, was_following = report.is_shared, report.follow
    for name, value in changes.items():
        setattr(report, name, value)
    report.save()
    # Widening a report that is already shared must not publish newer data to its readers.
    if (report.is_shared and not was_shared) or (report.follow and not was_following):
        pin(report)


@transaction.atomic
def publish(report: Report) -> None:
    lock(report)
    pin(report)


@transaction.atomic
def create_link(report: Report, author: User, role: str, expires: datetime | None) -> tuple[Link, str]:
    """The link and its path, which cannot be had again."""
    lock(report)
    if not report.is_shared:
        pin(report)
    link = Link(report=report, role=role, expires_at=expires, author=author)
    return link, reverse("linked-report", args=[link.issue()])


@transaction.atomic
def set_grant(report: Report, username: str, role: str | None) -> None:
    """None takes it back."""
    lock(report)
    user = get_user(username)
    if role is None:
        report.grants.filter(user=user).delete()
        return
    if not report.is_shared:
        pin(report)
    report.grants.update_or_create(user=user, defaults={"role": role})


def revoke_link(report: Report, link_id: int) -> None:
    link = get_object_or_404(report.links, pk=link_id, revoked_at=None)
    link.revoked_at = timezone.now()
    link.save()


def is_behind(report: Report) -> bool:
    """Whether members see something that the report's other readers do not yet."""
    return not report.follow and (report.stale or report.pinned_id != report.latest_id) and report.is_shared
