from django.db import models

from benchsite.accounts.models import Mailed, User, digest_of
from reports.history.models import Finding, FindingComment
from reports.models import Link, Report, Revision, Visibility


class Audience(models.TextChoices):
    MEMBERS = "members"
    READERS = "readers"


class Thread(models.Model):
    report = models.ForeignKey(Report, models.CASCADE, related_name="threads")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+", help_text="What its author saw")
    author = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Null for a guest"
    )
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
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"thread {self.pk} on {self.report}"


class Comment(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="comments")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    depth = models.PositiveSmallIntegerField(default=0)
    author = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Null for a guest"
    )
    guest_name = models.CharField(max_length=60, blank=True)
    guest_digest = models.CharField(max_length=64, blank=True, help_text="Of the key that its guest holds")
    link = models.ForeignKey(
        Link, models.RESTRICT, null=True, related_name="+", help_text="The one that admitted it"
    )
    # Neither reaches further than its thread's, so the defaults narrow nothing.
    audience = models.CharField(max_length=10, choices=Audience, default=Audience.READERS)
    visibility_then = models.CharField(
        max_length=10,
        choices=Visibility,
        default=Visibility.PUBLIC,
        help_text="The report's, when it was written",
    )
    body = models.TextField()
    mentions = models.JSONField(default=list, help_text="The usernames whose @mention was honoured")
    approved = models.BooleanField(default=True)
    deleted = models.BooleanField(default=False, help_text="Emptied, and kept only to hold its replies")
    created_at = models.DateTimeField(auto_now_add=True)
    edited_at = models.DateTimeField(null=True, help_text="When its author last changed the text")
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"comment {self.pk}"

    @property
    def author_name(self) -> str:
        return self.author.username if self.author else self.guest_name

    @property
    def by_guest(self) -> bool:
        return self.author_id is None and not self.deleted

    @property
    def is_for_members(self) -> bool:
        return Audience.MEMBERS in (self.audience, self.thread.audience)

    @property
    def version(self) -> str:
        """Return a hash of the text, so that an approval can say which text was read."""
        return digest_of(self.body)[:32]


class Lock(models.Model):
    """A locked discussion, which only owners add to."""

    report = models.OneToOneField(Report, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"lock on {self.report}"


class News(models.TextChoices):
    COMMENT = "comment"
    FINDING = "finding"
    ASSIGNMENT = "assignment"


class Notification(Mailed):
    """An entry in a user's inbox. It grants nothing: access is checked when it is shown or mailed."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    news = models.CharField(max_length=10, choices=News, default=News.COMMENT, db_default=News.COMMENT)
    # It is of a report's comment, or else of a finding.
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="notifications")
    finding = models.ForeignKey(Finding, models.CASCADE, null=True, related_name="+")
    finding_comment = models.ForeignKey(FindingComment, models.CASCADE, null=True, related_name="+")
    by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", help_text="Who assigned it")
    created_at = models.DateTimeField(auto_now_add=True, null=True)
    is_mention = models.BooleanField(default=False, help_text="Or an assignment to this user")
    for_approval = models.BooleanField(default=False, help_text="To an editor, while a guest's comment waits")
    read = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "comment", "for_approval"], name="notified_once"),
            models.UniqueConstraint(
                fields=["user", "finding"], condition=models.Q(news=News.FINDING), name="told_of_finding_once"
            ),
        ]

    def __str__(self) -> str:
        return f"notification {self.pk} for {self.user}"


class Wanted(models.TextChoices):
    ALL = "all", "Everything in my inbox"
    MENTIONS = "mentions", "Only mentions, and findings assigned to me"
    NOTHING = "nothing", "Nothing"


class Mailbox(Mailed):
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    address = models.EmailField(blank=True)
    confirmed = models.BooleanField(default=False)
    wanted = models.CharField(max_length=10, choices=Wanted, default=Wanted.ALL)
    key = models.CharField(max_length=40, unique=True, help_text="Known only from mail to this address")
    site = models.TextField(help_text="Where the user reached the site, for links when it has no public URL")

    def __str__(self) -> str:
        return f"mailbox of {self.user}"
