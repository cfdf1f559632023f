"""Who may do what in a project. To anyone who is not a member, a project does not exist."""

import threading
from collections.abc import Hashable

from cachetools import LRUCache, cached
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404

from benchsite.accounts import log
from benchsite.accounts.models import Action, Membership, Project, Role, User
from benchsite.web.errors import RefusedError
from benchsite.web.prepared import Prepared, Slot

Visitor = User | AnonymousUser


def signed_in(visitor: Visitor) -> User:
    if not isinstance(visitor, User):
        raise PermissionDenied("Sign in to do this.")
    return visitor


def administrator(visitor: Visitor) -> User:
    if not (user := signed_in(visitor)).is_superuser:
        raise PermissionDenied("This takes an administrator of the site.")
    return user


def is_insider(visitor: Visitor) -> bool:
    """Return whether they read internal reports."""
    return isinstance(visitor, User) and not visitor.is_external


def token_limit(visitor: Visitor, project_field: str = "project") -> Q:
    """Return the filter that holds a query to the one project of the request's token, if it has one."""
    confined_to = visitor.confined_to if isinstance(visitor, User) else None
    return Q() if confined_to is None else Q(**{project_field: confined_to})


def query_key(visitor: Visitor) -> Hashable:
    """Return all that a query of their rights is written from, so that it can be compiled once."""
    return (visitor.pk, is_insider(visitor), visitor.confined_to) if isinstance(visitor, User) else None


def memberships_of(visitor: Visitor) -> QuerySet[Membership]:
    if not isinstance(visitor, User):
        return Membership.objects.none()
    return visitor.memberships.filter(token_limit(visitor), project__deleted_at=None).select_related(
        "project"
    )


def deleted_projects(visitor: Visitor) -> QuerySet[Project]:
    owned = Project.objects.filter(memberships__user=visitor.pk or 0, memberships__role=Role.OWNER)
    return owned.filter(token_limit(visitor, "pk")).exclude(deleted_at=None)


def get_user(username: str, *, even_inactive: bool = False) -> User:
    user = User.objects.filter(username=username).first()
    if user is None or not (user.is_active or even_inactive):
        raise RefusedError(f"There is no active user `{username}`. Someone new needs an invitation.")
    return user


def lock_active(user: User) -> None:
    """Lock a user's row, so that they are not deactivated meanwhile. Call it before any project's lock."""
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, is_active=True).values_list("pk"):
        raise RefusedError(f"The user `{user}` is deactivated.", 409)


def role_in(visitor: Visitor, project: Project) -> Role | None:
    if not visitor.is_authenticated:
        return None
    roles = memberships_of(visitor).filter(project=project).values_list("role", flat=True)
    return next(map(Role, roles), None)


def require(role: Role | None, needed: Role) -> None:
    if role is None or not role.includes(needed):
        raise PermissionDenied(f"This takes the role of {needed} in the project.")


@cached(LRUCache(200), query_key, threading.Lock())
def _membership_query(visitor: User) -> Prepared[Membership]:
    named = memberships_of(visitor).filter(project__slug=Slot("slug"))
    return Prepared(lambda: named)


def get_membership(visitor: Visitor, slug: str, needed: Role = Role.VIEWER) -> Membership:
    if not (isinstance(visitor, User) and (found := _membership_query(visitor)(slug=slug))):
        raise Http404
    [membership] = found
    require(Role(membership.role), needed)
    return membership


def get_project(visitor: Visitor, slug: str, needed: Role = Role.VIEWER) -> Project:
    return get_membership(visitor, slug, needed).project


def editable_project(user: User, slug: str) -> Project | None:
    """Return the project, or None if the name is free for this user to take."""
    try:
        return get_project(user, slug, Role.EDITOR)
    except Http404:
        if _starts_projects(user) and not Project.objects.filter(slug=slug).exists():
            return None
        raise


def locked_project(user: User, slug: str) -> Project:
    """Lock and return the project to write to. A new one is made, with this user as its owner."""
    project, created = Project.objects.get_or_create(slug=slug)
    if created and _starts_projects(user):
        lock_active(user)
        Membership.objects.create(project=project, user=user, role=Role.OWNER)
        log.record(project, user, Action.PROJECT_CREATED, user, after=Role.OWNER)
    project.lock()
    return get_project(user, slug, Role.EDITOR)


def _starts_projects(user: User) -> bool:
    return not user.is_external and user.confined_to is None
