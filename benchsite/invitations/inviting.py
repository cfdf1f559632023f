"""Making and ending invitations."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.access import lock_active
from benchsite.accounts.models import Action, Project, User
from benchsite.accounts.signals import member_removed, rights_reduced
from benchsite.invitations.models import Invitation, Invitations
from benchsite.invitations.targets import InvitationTarget, target_of
from benchsite.jobs.mail import can_mail_links, has_failed
from benchsite.jobs.queue import enqueue
from benchsite.web import rates
from benchsite.web.errors import RefusedError
from reports.revisions.pinning import Choice
from reports.sharing import sharing

MAIL_INVITATION = "invitations.mail_invitation"
USUAL_DAYS, MOST_DAYS = 7, 90


def invite(
    target: InvitationTarget,
    inviter: User,
    role: str = "",
    email: str = "",
    expires: datetime | None = None,
    revision: Choice = None,
) -> Invitation:
    """Make an invitation, for `issue_once` or its mail to give its secret."""
    role, now = role or target.roles[0], timezone.now()
    if role not in target.roles:
        raise RefusedError(f"`role`: expected one of {', '.join(target.roles)}")
    if revision and not target.report:
        raise RefusedError("`revision` is for an invitation to a report")
    if expires and expires > now + timedelta(days=MOST_DAYS):
        raise RefusedError(f"`expires`: an invitation lasts at most {MOST_DAYS} days")
    invitation = Invitation(
        inviter=inviter,
        project=target.project,
        report=target.report,
        role=role,
        email=email,
        by_mail=bool(email) and can_mail_links(),
        expires_at=expires or now + timedelta(days=USUAL_DAYS),
    )
    if invitation.by_mail:
        rates.spend(settings.ACCOUNT_MAIL_RATE, "account mail", inviter.pk, what="mails")
    with transaction.atomic():
        lock_active(inviter)
        if target.report:
            # Now, and not when it is accepted: data that arrives meanwhile is not the inviter's choice.
            sharing.begin_sharing(target.report, inviter, revision)
        elif target.project:
            target.project.lock()
        if not target.admits_inviter(inviter):
            raise PermissionDenied("You can no longer invite people here.")
        Invitation.objects.filter(project=target.project, expires_at__lte=now).delete()
        invitation.issue()
        _record(invitation, inviter, Action.INVITATION_CREATED, expires=invitation.expires_at)
        if invitation.by_mail:
            enqueue(MAIL_INVITATION, invitation.pk)
    return invitation


@transaction.atomic
def end(invitation: Invitation, by: User | None, action: Action = Action.INVITATION_REVOKED) -> bool:
    """End an invitation. Of two requests that end the same one, only one gets True."""
    ended = bool(Invitation.objects.live().filter(pk=invitation.pk).delete()[0])
    if ended:
        _record(invitation, by, action)
    return ended


def revoke(invitation: Invitation, by: User) -> None:
    if not end(invitation, by):
        raise RefusedError("The invitation ended a moment ago, perhaps by being accepted.", 404)


def open_to(address: str) -> Invitations:
    addressed = Invitation.objects.live().exclude(email="").filter(email__iexact=address)
    return addressed.select_related("project", "report")


def mail_state(invitation: Invitation) -> str | None:
    if not invitation.by_mail:
        return None
    return "sent" if invitation.sent_at else "failed" if has_failed(invitation) else "queued"


@receiver(rights_reduced)
def _end_unfounded(user: User, by: User | None, **_: Any) -> None:
    """End the invitations that the user could no longer make. Getting the right back revives none."""
    for invitation in Invitation.objects.live().filter(inviter=user).select_related("project", "report"):
        if not target_of(invitation).admits_inviter(user):
            end(invitation, by)


@receiver([member_removed, rights_reduced])
def _end_ways_back(user: User, by: User | None, project: Project | None = None, **_: Any) -> None:
    """End the invitations in a user's mailbox, which would undo a removal or a deactivation."""
    for invitation in open_to(user.email):
        if not user.is_active or (project and invitation.project == project):
            end(invitation, by)


def _record(invitation: Invitation, by: User | None, action: Action, expires: datetime | None = None) -> None:
    log.record(
        invitation.project,
        by,
        action,
        invitation=invitation.pk,
        report=invitation.report.slug if invitation.report else None,
        email=invitation.email or None,
        expires=expires,
        after=invitation.role,
    )
