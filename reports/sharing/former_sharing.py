"""A report comes back from the trash private, and remembers its sharing for an editor to confirm.

It may have been deleted to take it down. The sharing is really ended, so no access rule has a special case.
"""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchsite.accounts.models import Action, Role, User
from benchsite.web.errors import RefusedError
from reports.models import Report, Visibility
from reports.revisions import pinning
from reports.revisions.revisions import lock
from reports.sharing import sharing


def suspend(report: Report, by: User | None) -> None:
    """End all of the report's sharing, and remember it. Callers hold the project's lock."""
    if not report.is_shared:
        return
    grants, invitations = list(report.grants.select_related("user")), report.open_invitations
    links = list(report.live_links.values_list("pk", flat=True))
    report.former_sharing = {
        "visibility": report.visibility,
        "follow": report.follow,
        "links": links,
        "grants": [[each.user_id, each.role, each.created_at.isoformat()] for each in grants],
        "invitations": [[each.pk, each.expires_at.isoformat()] for each in invitations],
    }
    sharing.put_settings(report, {"visibility": Visibility.PRIVATE, "follow": False}, by)
    for grant in grants:
        sharing.put_grant(report, grant.user, None, by)
    invitations.update(expires_at=timezone.now())
    for link in links:
        sharing.revoke_link(report, link, by)


def described(report: Report) -> dict[str, Any] | None:
    """Return whom confirming would let in, or None if there is nothing to confirm."""
    if (former := report.former_sharing) is None:
        return None
    return {
        "visibility": former["visibility"],
        "follow": former["follow"],
        "people": sorted(_people(report).values_list("username", flat=True)),
        "links": _links(report).count(),
        "invitations": _invitations(report).count(),
    }


@transaction.atomic
def settle(report: Report, restore: bool, by: User, revision: pinning.Choice = None) -> None:
    """Share the report as it was before it was deleted, or else forget how that was."""
    lock(report)
    if (former := report.former_sharing) is None:
        raise RefusedError("The report has no former sharing to restore or forget.", 409)
    if restore:
        settings = {"follow": former["follow"] and not isinstance(revision, int)}
        if former["visibility"] != Visibility.PRIVATE:
            settings["visibility"] = former["visibility"]
        sharing.put_settings(report, settings, by)
        pinning.pin(report, revision, by)
        _links(report).update(revoked_at=None)
        people = _people(report).in_bulk()
        for user, role, since in former["grants"]:
            if user in people:
                sharing.put_grant(report, people[user], role, by)
                report.grants.filter(user=user).update(created_at=since)  # it decides which threads they see
        for invitation, expires in former["invitations"]:
            _invitations(report).filter(pk=invitation).update(expires_at=expires)
        report.log(by, Action.SHARING_RESTORED, after=report.visibility)
    report.former_sharing = None
    report.save()


def _people(report: Report) -> QuerySet[User]:
    return User.objects.filter(pk__in=[each[0] for each in report.former_sharing["grants"]], is_active=True)


def _links(report: Report) -> QuerySet[Any]:
    links = report.links.filter(pk__in=report.former_sharing["links"], author__in=_editors(report))
    return links.exclude(expires_at__lte=timezone.now())


def _invitations(report: Report) -> QuerySet[Any]:
    ids = [each[0] for each in report.former_sharing["invitations"]]
    return report.invitations.filter(pk__in=ids, inviter__in=_editors(report))


def _editors(report: Report) -> QuerySet[Any]:
    """Return who can still edit. What anyone else made stays ended."""
    editors = report.project.memberships.filter(role__in=[Role.EDITOR, Role.OWNER], user__is_active=True)
    return editors.values("user")
