"""Who hears of a project's findings."""

from django.db.models import Q, QuerySet

from benchsite.accounts.models import Membership, Project, Role
from reports.alerts.models import Watch

BY_DEFAULT = [role for role in Role if role.includes(Role.EDITOR)]


def watchers(project: Project) -> QuerySet[Membership]:
    return project.memberships.filter(Q(watch__is_watching=True) | Q(watch=None, role__in=BY_DEFAULT))


def is_watching(membership: Membership) -> bool:
    return watchers(membership.project).filter(pk=membership.pk).exists()


def set_watching(membership: Membership, watching: bool) -> None:
    Watch.objects.update_or_create(membership=membership, defaults={"is_watching": watching})
