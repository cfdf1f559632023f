"""Who may do what in a project. To anyone who is not a member, a project does not exist."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from benchsite.accounts.models import Membership, Project, Role, User
from benchsite.web.errors import RefusedError

Visitor = User | AnonymousUser


def signed_in(visitor: Visitor) -> User:
    if not isinstance(visitor, User):
        raise PermissionDenied("Sign in to do this.")
    return visitor


def memberships_of(visitor: Visitor) -> QuerySet[Membership]:
    if not isinstance(visitor, User):
        return Membership.objects.none()
    return visitor.memberships.filter(project__deleted_at=None).select_related("project")


def deleted_projects(visitor: Visitor) -> QuerySet[Project]:
    owned = Project.objects.filter(memberships__user=visitor.pk or 0, memberships__role=Role.OWNER)
    return owned.exclude(deleted_at=None)


def get_user(username: str) -> User:
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise RefusedError(
            f"There is no user `{username}`. An administrator adds people at /accounts/people."
        )
    return user


def role_in(visitor: Visitor, project: Project) -> Role | None:
    membership = memberships_of(visitor).filter(project=project).first()
    return Role(membership.role) if membership else None


def require(role: Role | None, needed: Role) -> None:
    if role is None or not role.includes(needed):
        raise PermissionDenied(f"This takes the role of {needed} in the project.")


def get_membership(visitor: Visitor, slug: str, needed: Role = Role.VIEWER) -> Membership:
    membership = memberships_of(visitor).filter(project__slug=slug).first()
    if membership is None:
        raise Http404
    require(Role(membership.role), needed)
    return membership


def get_project(visitor: Visitor, slug: str, needed: Role = Role.VIEWER) -> Project:
    return get_membership(visitor, slug, needed).project


def editable_project(user: User, slug: str) -> Project | None:
    """The project, or None if the name is free for this user to take."""
    return get_project(user, slug, Role.EDITOR) if Project.objects.filter(slug=slug).exists() else None


def locked_project(user: User, slug: str) -> Project:
    """Inside a transaction: the project to write to, made on first use with this user as its owner."""
    project, created = Project.objects.get_or_create(slug=slug)
    if created:
        Membership.objects.create(project=project, user=user, role=Role.OWNER)
    project.lock()
    return get_project(user, slug, Role.EDITOR)


@transaction.atomic
def set_role(project: Project, username: str, role: Role | None) -> None:
    """None removes the member."""
    project.lock()
    user = get_user(username)
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
    if not project.memberships.filter(role=Role.OWNER).exists():
        raise RefusedError("A project cannot lose its last owner.", 409)
