"""What administrators do to accounts. `by` is None for a command on the server."""

from django.db import transaction
from django.db.models import Q, QuerySet

from benchsite.accounts import log
from benchsite.accounts.credentials import end_links, end_links_made_by
from benchsite.accounts.members import active_owners, put_member
from benchsite.accounts.models import Action, Kind, Membership, Project, Role, User
from benchsite.accounts.signals import links_kept, rights_reduced
from benchsite.web.errors import RefusedError


@transaction.atomic
def deactivate(
    user: User, by: User | None, successor: User | None = None, *, keep_links: bool = False
) -> None:
    """Shut a user out. Roles stay, and `successor` gets the projects that would have no active owner."""
    _lock(user, by, successor)
    if not user.is_active:
        return
    _keep_an_administrator(user)
    projects = list(_projects_of(user))
    for project in projects:
        project.lock()
    alone = [each for each in projects if list(active_owners(each)) == [user]]
    if alone and (successor is None or successor == user or not successor.is_active):
        names = ", ".join(f"`{each.slug}`" for each in alone)
        raise RefusedError(
            f"{user} is the last active owner of {names}. Name another active user as successor.", 409
        )
    for project in alone:
        assert successor is not None
        put_member(project, successor, Role.OWNER, by)
    if keep_links:
        _keep_links(user, by, projects)
    user.is_active = False
    user.session_epoch += 1
    user.save(update_fields=["is_active", "session_epoch"])
    user.tokens.all().delete()
    end_links(user)
    end_links_made_by(user)
    for each in (None, *projects):
        log.record(each, by, Action.USER_DEACTIVATED, user)
    rights_reduced.send(User, user=user, by=by)


@transaction.atomic
def reactivate(user: User, by: User | None) -> None:
    _lock(user, by)
    if not user.is_active:
        user.is_active = True
        user.save(update_fields=["is_active"])
        for project in (None, *_projects_of(user)):
            log.record(project, by, Action.USER_REACTIVATED, user)


@transaction.atomic
def set_kind(user: User, kind: Kind, by: User | None) -> None:
    _lock(user, by)
    if (before := user.kind) == kind:
        return
    _keep_an_administrator(user)
    user.is_superuser, user.is_external = kind == Kind.ADMINISTRATOR, kind == Kind.EXTERNAL
    user.save(update_fields=["is_superuser", "is_external"])
    end_links_made_by(user)
    log.record(None, by, Action.USER_CHANGED, user, before=before, after=kind)
    rights_reduced.send(User, user=user, by=by)


def _lock(user: User, by: User | None, successor: User | None = None) -> None:
    """Lock these users and every administrator, so that two cannot remove each other at once."""
    people = [each for each in (user, by, successor) if each]
    concerned = User.objects.filter(Q(is_superuser=True) | Q(pk__in=[each.pk for each in people]))
    list(concerned.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    for each in people:
        each.refresh_from_db()
    if by and not (by.is_active and by.is_superuser):
        raise RefusedError("You are no longer an administrator.", 403)


def _keep_an_administrator(user: User) -> None:
    if list(User.objects.filter(is_superuser=True, is_active=True)[:2]) == [user]:
        raise RefusedError("The site cannot lose its last active administrator.", 409)


def _keep_links(user: User, by: User | None, projects: list[Project]) -> None:
    """Hand the user's secret links to `by`, in the projects that `by` owns."""
    owned = [each for each in projects if by != user and by in active_owners(each)]
    if not owned:
        raise RefusedError(f"Only another owner of their projects can keep the secret links of {user}.", 403)
    for project in owned:
        links_kept.send(Membership, project=project, user=user, by=by)


def _projects_of(user: User) -> QuerySet[Project]:
    """Return the user's projects, deleted ones too: only an owner can restore them."""
    return Project.objects.filter(memberships__user=user).order_by("pk")
