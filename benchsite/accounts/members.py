"""Adding, changing and removing a project's members."""

from django.db import transaction
from django.db.models import QuerySet

from benchsite.accounts import log
from benchsite.accounts.access import get_user, lock_active
from benchsite.accounts.models import Action, Membership, Project, Role, User
from benchsite.accounts.signals import links_kept, member_removed, rights_reduced
from benchsite.web.errors import RefusedError


def active_owners(project: Project) -> QuerySet[User]:
    return User.objects.filter(is_active=True, memberships__project=project, memberships__role=Role.OWNER)


@transaction.atomic
def set_role(
    project: Project, username: str, role: Role | None, by: User | None = None, *, keep_links: bool = False
) -> None:
    """Give a user a role, or with None remove them. `by` is an owner, or the member who leaves."""
    user = get_user(username, even_inactive=role is None)
    if role:
        lock_active(user)
    project.lock()
    # Asked again under the lock: another owner may just have removed this one.
    if by and (by, role) != (user, None) and by not in active_owners(project):
        raise RefusedError("This takes the role of owner in the project.", 403)
    if keep_links:
        if by in (None, user):
            raise RefusedError("Only another owner can keep a member's secret links.", 403)
        links_kept.send(Membership, project=project, user=user, by=by)
    put_member(project, user, role, by)
    if not active_owners(project).exists():
        raise RefusedError("A project cannot lose its last active owner.", 409)


@transaction.atomic
def set_role_as_seen(
    project: Project, username: str, role: Role | None, by: User, *, seen: str | None, keep_links: bool
) -> None:
    """Set a role from a form that showed the role `seen`, or none. Refuse if that has changed."""
    if role:
        lock_active(get_user(username))
    project.lock()
    held = project.memberships.filter(user__username=username).values_list("role", flat=True).first()
    if role and held not in (seen, role):
        raise RefusedError(
            f"{username} is already a member, as {held}. Nothing was changed: use the list to change a role."
            if held
            else f"{username} is no longer a member.",
            409,
        )
    set_role(project, username, role, by, keep_links=keep_links)


def put_member(project: Project, user: User, role: Role | None, by: User | None) -> None:
    """Save and log a role. The caller holds the project's lock, and has checked that it is allowed."""
    before = project.memberships.filter(user=user).values_list("role", flat=True).first()
    if role == before:
        return
    if role is None:
        project.memberships.filter(user=user).delete()
        user.tokens.filter(project=project).delete()
        log.record(project, by, Action.MEMBER_REMOVED, user, before=before)
        member_removed.send(Membership, project=project, user=user, by=by)
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
        action = Action.MEMBER_CHANGED if before else Action.MEMBER_ADDED
        log.record(project, by, action, user, before=before, after=role)
    if before and not (role and role.includes(Role(before))):
        rights_reduced.send(User, user=user, by=by)
