"""Taking up an invitation, with an account or by making one."""

from django.conf import settings
from django.db import transaction

from benchsite.accounts.access import lock_active, role_in
from benchsite.accounts.credentials import create_user
from benchsite.accounts.members import put_member
from benchsite.accounts.models import Action, Kind, Role, User, digest_of
from benchsite.invitations.inviting import end, open_to
from benchsite.invitations.models import Invitation
from benchsite.invitations.targets import target_of
from benchsite.web.errors import RefusedError
from reports.models import Invited
from reports.sharing import sharing

GONE = "This invitation has been used, has expired, or has been withdrawn. Ask for another."


def find_invitation(secret: str) -> Invitation | None:
    live = Invitation.objects.live().filter(project__deleted_at=None, report__deleted_at=None)
    found = live.select_related("inviter", "project", "report").filter(digest=digest_of(secret)).first()
    return found if found and target_of(found).admits_inviter(found.inviter) else None


def admits_newcomers(inviter: User) -> bool:
    return settings.NEWCOMERS_INVITED_BY == "anyone" or inviter.is_superuser


def gives_more(invitation: Invitation, user: User) -> bool:
    """Return whether it would raise the user's rights. If not, it is kept for whom it was meant."""
    if invitation.project is None:
        return False
    role = role_in(user, invitation.project)
    if invitation.report is None:
        return role is None or not role.includes(Role(invitation.role))
    held = invitation.report.grants.filter(user=user).values_list("role", flat=True).first()
    if invitation.role == Invited.VIEW:
        return role is None and held is None
    return held != Invited.COMMENT and not (role and role.includes(Role.COMMENTER))


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    lock_active(user)
    if invitation.project:
        invitation.project.lock()
    if gives_more(invitation, user):
        _use(invitation, user)


@transaction.atomic
def join(invitation: Invitation, username: str, hashed_password: str = "", proven_email: str = "") -> User:
    """Make an account and accept the invitation, or do neither."""
    if not admits_newcomers(invitation.inviter):
        raise RefusedError("On this site only an administrator's invitation makes an account.", 403)
    user = create_user(
        username,
        by_themselves=True,
        external=invitation.role != Kind.REGULAR,  # one project or report must not open every internal one
        hashed_password=hashed_password,
        proven_email=proven_email,
    )
    if invitation.project:
        invitation.project.lock()
    _use(invitation, user)
    return user


def proves(invitation: Invitation, typed: str) -> bool:
    """Return whether the invitation proves this address.

    The newcomer must type it: a forwarded link must not send their resets to its first holder.
    """
    return invitation.by_mail and typed.lower() == invitation.email.lower()


def destination(invitation: Invitation) -> str:
    inner = invitation.report or invitation.project
    return inner.get_absolute_url() if inner else "/"


def _use(invitation: Invitation, user: User) -> None:
    if not end(invitation, user, Action.INVITATION_ACCEPTED):
        raise RefusedError(GONE, 404)
    if invitation.report:
        sharing.put_grant(invitation.report, user, invitation.role, invitation.inviter)
    elif invitation.project:
        put_member(invitation.project, user, Role(invitation.role), invitation.inviter)
    # One that was sent again would otherwise be a spare key.
    for spare in open_to(invitation.email).filter(
        project=invitation.project, report=invitation.report, role=invitation.role
    ):
        end(spare, user)
