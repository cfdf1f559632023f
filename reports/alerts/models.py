import uuid
from urllib.parse import urlsplit

from django.db import models

from benchsite.accounts.models import Mailed, Membership, Project, User
from reports.history.models import Finding

LONGEST_URL = 2000
MOST_DELIVERIES = 20
RETRY_SECONDS = (5, 60, 300, 1800, 7200, 28800)


class Watch(models.Model):
    """A member's choice whether to hear of findings. Without one, their role decides."""

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="watch")
    is_watching = models.BooleanField()

    def __str__(self) -> str:
        return f"watch of membership {self.membership_id}"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    maker = models.ForeignKey(User, models.PROTECT, related_name="+")
    url = models.CharField(max_length=LONGEST_URL, help_text="Often a secret itself, as Slack's are")
    secret = models.CharField(max_length=100, help_text="Kept whole, since it signs each delivery")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"webhook {self.pk}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_active(self) -> bool:
        """Return whether its maker is still a member. If not, it may lead to someone who has left."""
        return self.project.memberships.filter(user=self.maker_id, user__is_active=True).exists()

    @property
    def newest_deliveries(self) -> "models.QuerySet[Delivery]":
        return self.deliveries.order_by("-pk")[:MOST_DELIVERIES]


class Event(models.TextChoices):
    OPENED = "finding.opened"
    UNDONE = "finding.undone"
    TEST = "webhook.test"


class Delivery(Mailed):
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    key = models.UUIDField(default=uuid.uuid4)
    event = models.CharField(max_length=20, choices=Event)
    finding = models.ForeignKey(Finding, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # Of the last attempt:
    attempted_at = models.DateTimeField(null=True)
    status = models.PositiveSmallIntegerField(null=True, help_text="The reply's")
    error = models.CharField(max_length=200, blank=True)
    is_delivered = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"msg_{self.key.hex}"  # its webhook-id

    @property
    def state(self) -> str:
        if self.is_delivered:
            return "delivered"
        return "failed" if self.failed_mailings > len(RETRY_SECONDS) else "pending"

    @property
    def attempts(self) -> int:
        return self.failed_mailings + self.is_delivered
