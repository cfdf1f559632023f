"""Changing who can read a report. `pinning` decides which revision they read."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.utils import timezone

from benchsite.accounts.access import get_user, lock_active, require, role_in
from benchsite.accounts.models import Action, Project, Role, User
from benchsite.accounts.signals import member_removed
from reports.models import Grant, Link, Report, Visibility
from reports.revisions.pinning import NEWEST, Choice, follow_data, pin
from reports.revisions.revisions import lock

_SETTINGS = {
    "visibility": Action.VISIBILITY_CHANGED,
    "follow": Action.FOLLOW_CHANGED,
    "comments": Action.COMMENTS_CHANGED,
}


@transaction.atomic
def change_settings(
    report: Report, changes: dict[str, Any], by: User | None = None, revision: Choice = None
) -> None:
    lock(report)
    followed, visibility = report.is_followed, report.visibility
    put_settings(report, changes, by)
    if followed and not report.follow and not revision:
        revision = report.newest.number  # its readers were about to get it
    if report.is_followed and report.visibility == visibility and not revision:
        follow_data(report)  # the same people read it, so they can keep what they have meanwhile
    elif revision or report.is_shared:
        pin(report, revision, by)


def put_settings(report: Report, changes: dict[str, Any], by: User | None) -> None:
    """Save and log the settings. The caller holds the project's lock, and pins a revision."""
    for name, value in changes.items():
        if value != (before := getattr(report, name)):
            setattr(report, name, value)
            report.log(by, _SETTINGS[name], before=before, after=value)
    report.save()


@transaction.atomic
def publish(report: Report, by: User | None, revision: Choice = None) -> None:
    begin_sharing(report, by, revision or NEWEST)


def begin_sharing(report: Report, by: User | None = None, revision: Choice = None) -> None:
    """Pin the revision that a new reader gets. Call it inside the transaction that adds them."""
    lock(report)
    pin(report, revision, by)


@transaction.atomic
def create_link(
    report: Report, author: User, role: str, expires: datetime | None, revision: Choice = None
) -> Link:
    """Make a secret link, for `issue_once` to give its secret."""
    lock_active(author)
    begin_sharing(report, author, revision)
    require(role_in(author, report.project), Role.EDITOR)  # again, or it could outlast their removal
    link = Link(report=report, role=role, expires_at=expires, author=author)
    link.issue()
    report.log(author, Action.LINK_CREATED, link=link.pk, after=role, expires=expires)
    return link


@transaction.atomic
def revoke_link(report: Report, link_id: int, by: User | None = None) -> None:
    lock(report)
    link = get_object_or_404(report.links, pk=link_id, revoked_at=None)
    link.revoked_at = timezone.now()
    link.save()
    report.log(by, Action.LINK_REVOKED, link=link.pk, before=link.role)


@transaction.atomic
def set_grant(
    report: Report, username: str, role: str | None, by: User | None = None, revision: Choice = None
) -> None:
    """Open the report to one person. None as the role takes that back."""
    user = get_user(username, even_inactive=role is None)
    lock(report)
    if role:
        pin(report, revision, by)
    put_grant(report, user, role, by)


def put_grant(report: Report, user: User, role: str | None, by: User | None) -> None:
    """Save and log a grant, publishing nothing. The caller holds the project's lock."""
    before = report.grants.filter(user=user).values_list("role", flat=True).first()
    if role == before:
        return
    if role is None:
        report.grants.filter(user=user).delete()
    else:
        report.grants.update_or_create(user=user, defaults={"role": role})
    action = Action.GRANT_REMOVED if role is None else Action.GRANT_CHANGED if before else Action.GRANT_ADDED
    report.log(by, action, user, before=before, after=role)


@receiver(member_removed)
def _end_grants(project: Project, user: User, by: User | None, **_: Any) -> None:
    """End a removed member's grants, or an editor could name themselves and outlast their removal."""
    for grant in Grant.objects.filter(report__project=project, user=user).select_related("report__project"):
        put_grant(grant.report, user, None, by)


def audience(report: Report) -> str:
    """Return in words who outside the project can read the report. Empty if nobody."""
    counts = report.grants.count(), report.live_links.count(), report.open_invitations.count()
    return in_words(report.visibility, *counts)


def in_words(visibility: str, people: int, links: int, invitations: int) -> str:
    if visibility == Visibility.PUBLIC:
        return "anyone who can reach this site"
    groups = {
        "everyone signed in": visibility == Visibility.INTERNAL,
        f"{people} named {pluralize(people, 'person,people')}": people,
        f"the holders of {links} secret link{pluralize(links)}": links,
        f"whoever accepts {invitations} open invitation{pluralize(invitations)}": invitations,
    }
    return " and ".join(words for words, is_there in groups.items() if is_there)
