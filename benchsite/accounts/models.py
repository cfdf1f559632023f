import hashlib
import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse

from benchsite.web.addresses import LONGEST_NAME


class User(AbstractUser):
    """An administrator (`is_superuser`) adds people. That gives no sight of anyone's projects."""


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
        """Writers in one project take turns, so no save can miss an upload that raced it."""
        Project.objects.select_for_update(no_key=True).get(pk=self.pk)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.project}"


def digest_of(secret: str) -> str:
    """Secrets are random and long, so a fast hash without salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Credential(models.Model):
    """Something that a secret opens. Only the secret's hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def issue(self, prefix: str = "") -> str:
        """Save with a new secret, and return it for the only time."""
        secret = prefix + secrets.token_hex(20)
        self.digest = digest_of(secret)
        self.save()
        return secret


class Token(Credential):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class SignInLink(Credential):
    user = models.ForeignKey(User, models.CASCADE)

    def __str__(self) -> str:
        return f"sign-in link of {self.user}"
