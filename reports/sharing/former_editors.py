"""Ending the secret links of someone who can no longer edit, unless an owner takes them over."""

from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.models import Action, Project, Role, User
from benchsite.accounts.signals import links_kept, rights_reduced
from reports.models import Link, link_is_live
from reports.sharing.sharing import revoke_link


def links_to_keep(project: Project, author: User) -> QuerySet[Link]:
    """Return an author's live links, and those that ended on deactivation, when no owner was asked."""
    wanted = link_is_live()
    deactivations = log.events_of(project).filter(user=author, action=Action.USER_DEACTIVATED)
    if not author.is_active and (last := deactivations.order_by("pk").last()):
        wanted |= Q(revoked_at__gte=last.at) & ~Q(expires_at__lte=timezone.now())
    return _links_of(author).filter(wanted, report__project=project)


@receiver(links_kept)
def _hand_over(project: Project, user: User, by: User, **_: Any) -> None:
    for link in links_to_keep(project, user):
        link.author, link.revoked_at = by, None
        link.save(update_fields=["author", "revoked_at"])
        log.record(project, by, Action.LINK_KEPT, user, report=link.report.slug, link=link.pk)


@receiver(rights_reduced)
def _end_unfounded(user: User, by: User | None, **_: Any) -> None:
    """Revoke the links that the user could no longer make. Getting the role back revives none."""
    edited = user.memberships.filter(user__is_active=True, role__in=[Role.EDITOR, Role.OWNER])
    for link in _links_of(user).filter(link_is_live()).exclude(report__project__in=edited.values("project")):
        revoke_link(link.report, link.pk, by)


def _links_of(author: User) -> QuerySet[Link]:
    """Return an author's links, also to reports in the trash, which could come back."""
    return Link.objects.filter(author=author).select_related("report__project").order_by("pk")
