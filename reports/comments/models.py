from django.db import models

from benchsite.accounts.models import User
from reports.models import Link, Report, Revision, Visibility


class Audience(models.TextChoices):
    MEMBERS = "members"
    READERS = "readers"


class Thread(models.Model):
    report = models.ForeignKey(Report, models.CASCADE, related_name="threads")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+", help_text="What its author saw")
    audience = models.CharField(max_length=10, choices=Audience)
    visibility_then = models.CharField(
        max_length=10,
        choices=Visibility,
        help_text="The report's, when the thread began; it never reaches further",
    )
    anchor = models.JSONField(null=True, help_text="In the dataset's own names, so that a rename keeps it")
    on_one_cell = models.BooleanField(default=False)
    value_then = models.FloatField(null=True)
    shared_value_then = models.FloatField(
        null=True, help_text="The same cell, in the revision pinned at the time"
    )
    resolved = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"thread {self.pk} on {self.report}"


class Comment(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="comments")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    depth = models.PositiveSmallIntegerField(default=0)
    author = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Null for a guest"
    )
    guest_name = models.CharField(max_length=60, blank=True)
    link = models.ForeignKey(
        Link, models.RESTRICT, null=True, related_name="+", help_text="The one that admitted it"
    )
    body = models.TextField()
    approved = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"comment {self.pk}"

    @property
    def author_name(self) -> str:
        return self.author.username if self.author else self.guest_name
