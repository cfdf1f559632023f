"""What someone can be invited to, and who may invite them there."""

from dataclasses import dataclass

from django.urls import reverse

from benchsite.accounts.access import Visitor, administrator, get_project
from benchsite.accounts.models import Kind, Membership, Project, Role, User
from benchsite.invitations.models import Invitation, Invitations
from reports.access import get_access
from reports.models import Invited, Report


@dataclass(frozen=True)
class InvitationTarget:
    """A report, a project, or with neither the site."""

    project: Project | None = None
    report: Report | None = None

    @property
    def roles(self) -> list[str]:
        """Return the roles that an invitee can get. The first is the default."""
        return (
            Invited.values if self.report else Role.values if self.project else [Kind.REGULAR, Kind.EXTERNAL]
        )

    @property
    def path(self) -> str:
        """Return the path of the page that lists its invitations."""
        inner = self.report or self.project
        return f"{inner.get_absolute_url()}/invitations" if inner else reverse("site-invitations")

    def invitations(self) -> Invitations:
        """Return the open invitations. A project's include those to its reports."""
        found = (
            Invitation.objects.live()
            .filter(project=self.project)
            .select_related("inviter", "report__project")
        )
        return found.filter(report=self.report) if self.report else found

    def admits_inviter(self, user: User) -> bool:
        """Return whether the user may invite here. It asks the database, so under a lock it is current."""
        if self.project is None:
            return User.objects.filter(pk=user.pk, is_active=True, is_superuser=True).exists()
        roles = [Role.OWNER, Role.EDITOR] if self.report else [Role.OWNER]
        return Membership.objects.filter(
            project=self.project, user=user, user__is_active=True, role__in=roles
        ).exists()


def get_target(visitor: Visitor, project: str | None = None, report: str | None = None) -> InvitationTarget:
    if project is None:
        administrator(visitor)
        return InvitationTarget()
    if report is None:
        return InvitationTarget(get_project(visitor, project, Role.OWNER))
    found = get_access(visitor, project, report, Role.EDITOR).report
    return InvitationTarget(found.project, found)


def target_of(invitation: Invitation) -> InvitationTarget:
    return InvitationTarget(invitation.project, invitation.report)
