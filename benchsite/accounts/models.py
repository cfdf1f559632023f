import hashlib
import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from benchsite.web.addresses import LONGEST_NAME

NAME_TAKEN = "That user name is taken."


class Kind(models.TextChoices):
    EXTERNAL = "external"  # reads no internal reports, and starts no projects
    REGULAR = "regular"
    ADMINISTRATOR = "administrator"  # manages accounts, but reads no more projects than others do


class User(AbstractUser):
    """An account. `email` is set only once its holder has shown that they read it: resets go there."""

    is_external = models.BooleanField(default=False, db_default=False)
    session_epoch = models.PositiveIntegerField(
        default=0, db_default=0, help_text="Raising it ends all sessions"
    )

    # Not stored: set for one request, when its token is limited to a project.
    confined_to: int | None = None

    class Meta(AbstractUser.Meta):
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="username_in_any_case", violation_error_message=NAME_TAKEN
            )
        ]

    @property
    def kind(self) -> Kind:
        return (
            Kind.ADMINISTRATOR if self.is_superuser else Kind.EXTERNAL if self.is_external else Kind.REGULAR
        )

    @property
    def can_sign_in_again(self) -> bool:
        return self.has_usable_password() or self.identities.exists()

    def get_session_auth_hash(self) -> str:
        return super().get_session_auth_hash() + (f".{self.session_epoch}" if self.session_epoch else "")


class Role(models.TextChoices):
    VIEWER = "viewer"
    COMMENTER = "commenter"
    EDITOR = "editor"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Project(models.Model):
    slug = models.CharField(max_length=LONGEST_NAME, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(
        null=True, help_text="While it is set, the project has no members or readers"
    )

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    def lock(self) -> None:
        """Lock the project's row. Its writers take turns, so no save can miss an upload that raced it."""
        Project.objects.select_for_update(no_key=True).values_list("pk").get(pk=self.pk)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.project}"


def digest_of(secret: str) -> str:
    """Hash a secret. They are random and long, so a fast hash without salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Credential(models.Model):
    """Something that a secret opens. Only the secret's hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def reissue(self) -> str:
        """Replace the secret and return it, leaving the other columns to whoever is changing them."""
        secret = secrets.token_hex(20)
        type(self)._default_manager.filter(pk=self.pk).update(digest=digest_of(secret))
        return secret

    def issue(self, prefix: str = "") -> str:
        """Save with a new secret, and return it for the only time."""
        secret = prefix + secrets.token_hex(20)
        self.digest = digest_of(secret)
        self.save()
        return secret


class Submission(models.Model):
    """A request that has made something. It outlives that, so that no resend revives a revoked secret."""

    digest = models.CharField(max_length=64, unique=True)
    made = models.BigIntegerField(null=True, help_text="The id of what it made")

    def __str__(self) -> str:
        return f"submission {self.pk}"


class Scope(models.TextChoices):
    READ = "read"
    UPLOAD = "upload"
    PUBLISH = "publish"
    FULL = "full"


class Token(Credential):
    """An API token. It never does more than its user may do at that moment."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.FULL)
    project = models.ForeignKey(
        Project, models.CASCADE, null=True, related_name="+", help_text="Null for all"
    )
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class SignInLink(Credential):
    user = models.ForeignKey(User, models.CASCADE)
    maker = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", help_text="An administrator")

    def __str__(self) -> str:
        return f"sign-in link of {self.user}"


class ResetLink(Credential):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()
    mailed = models.BooleanField(default=False)
    maker = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", help_text="An administrator")

    def __str__(self) -> str:
        return f"reset link of {self.user}"


class Mailed(models.Model):
    """Something that a job sends, by mail or to a webhook."""

    failed_mailings = models.PositiveSmallIntegerField(default=0)

    class Meta:
        abstract = True


class ResetRequest(Mailed):
    """A request for a reset. It is stored whatever was typed, so every name takes as long."""

    asked = models.CharField(max_length=254, help_text="A user name or an address")

    def __str__(self) -> str:
        return "request for a reset link"


class AddressChange(Credential, Mailed):
    """An address that becomes the user's `email` when they open the link that was sent to it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="address_changes")
    address = models.EmailField()

    def __str__(self) -> str:
        return f"new address of {self.user}"


class Identity(models.Model):
    """Who a user is at an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.TextField()
    subject = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_per_issuer"),
        ]

    def __str__(self) -> str:
        return f"{self.user} at {self.issuer}"


class Action(models.TextChoices):
    PROJECT_CREATED = "project.created"
    PROJECT_RENAMED = "project.renamed"
    PROJECT_DELETED = "project.deleted"
    PROJECT_RESTORED = "project.restored"
    MEMBER_ADDED = "member.added"
    MEMBER_CHANGED = "member.changed"
    MEMBER_REMOVED = "member.removed"
    INVITATION_CREATED = "invitation.created"
    INVITATION_ACCEPTED = "invitation.accepted"
    INVITATION_REVOKED = "invitation.revoked"
    GRANT_ADDED = "grant.added"
    GRANT_CHANGED = "grant.changed"
    GRANT_REMOVED = "grant.removed"
    LINK_CREATED = "link.created"
    LINK_KEPT = "link.kept"
    LINK_REVOKED = "link.revoked"
    VISIBILITY_CHANGED = "visibility.changed"
    FOLLOW_CHANGED = "follow.changed"
    COMMENTS_CHANGED = "comments.changed"
    REPORT_RENAMED = "report.renamed"
    REPORT_DELETED = "report.deleted"
    REPORT_RESTORED = "report.restored"
    REPORT_PUBLISHED = "report.published"
    SHARING_RESTORED = "report.sharing_restored"
    NAME_RELEASED = "name.released"
    UPLOAD_ERASED = "upload.erased"
    USER_CREATED = "user.created"
    USER_CHANGED = "user.changed"
    USER_DEACTIVATED = "user.deactivated"
    USER_REACTIVATED = "user.reactivated"
    USER_LINK_CREATED = "user.link_created"


class AccessEvent(models.Model):
    """A line of the access log. Nothing changes or deletes one."""

    project = models.ForeignKey(
        Project, models.CASCADE, null=True, related_name="+", help_text="Null for the site"
    )
    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Null for a command")
    action = models.CharField(max_length=30, choices=Action)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", help_text="Whom it concerns")
    details = models.JSONField(default=dict, help_text="Some of log.DETAILS")

    def __str__(self) -> str:
        return self.action
