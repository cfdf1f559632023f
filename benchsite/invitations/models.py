from django.db import models
from django.utils import timezone

from benchsite.accounts.models import Credential, Mailed, Project, User
from reports.models import Report


class Invitations(models.QuerySet["Invitation"]):
    def live(self) -> "Invitations":
        return self.filter(expires_at__gt=timezone.now())


class Invitation(Credential, Mailed):
    """An open invitation. It is deleted when it is accepted or revoked; the access log keeps the story."""

    inviter = models.ForeignKey(User, models.CASCADE, related_name="+")
    project = models.ForeignKey(
        Project, models.CASCADE, null=True, related_name="+", help_text="Null for the site"
    )
    report = models.ForeignKey(Report, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=10, help_text="A Role, an Invited or a Kind")
    email = models.EmailField(blank=True)
    by_mail = models.BooleanField(help_text="Whether the link goes to `email` and to no one else")
    sent_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField()

    objects = Invitations.as_manager()

    def __str__(self) -> str:
        return f"invitation {self.pk}"

    @property
    def offer(self) -> str:
        """Say what it gives. Never a report's title: a mistyped address would get it."""
        if self.report:
            return f"{'read' if self.role == 'view' else 'read and comment on'} the report {self.report}"
        return f"join the project {self.project} as {self.role}" if self.project else "make an account"
