from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from benchsite.accounts.log import record
from benchsite.accounts.models import Action, Credential, Project, User
from benchsite.web.address_tags import url
from benchsite.web.addresses import LONGEST_NAME
from benchsite.web.models import Restorable
from reports.analysis.about_files import for_outsiders
from results.models import Blob, Dataset, Upload

LONGEST_ATTACHMENT_NAME = 300


class Visibility(models.TextChoices):
    PRIVATE = "private"
    INTERNAL = "internal"
    PUBLIC = "public"


class Commenters(models.TextChoices):
    MEMBERS = "members"
    SIGNED_IN = "signed-in"
    GUESTS = "guests"


class Status(models.TextChoices):
    COMPUTING = "computing"
    READY = "ready"
    FAILED = "failed"


class Report(Restorable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    slug = models.CharField(max_length=LONGEST_NAME)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PRIVATE)
    follow = models.BooleanField(default=False, help_text="Whether non-members see each new revision at once")
    comments = models.CharField(max_length=10, choices=Commenters, default=Commenters.SIGNED_IN)
    latest = models.ForeignKey("Revision", models.RESTRICT, null=True, related_name="+")
    pinned = models.ForeignKey(
        "Revision",
        models.RESTRICT,
        null=True,
        related_name="+",
        help_text="What non-members see, or last saw. Null if it was never shared.",
    )
    former_sharing = models.JSONField(null=True, help_text="How it was shared before it was deleted")
    stale = models.BooleanField(default=False, help_text="Whether data has changed since `latest` was made")
    datasets = models.ManyToManyField(Dataset, related_name="reports")
    files = models.ManyToManyField(
        Upload,
        through="PublishedFile",
        related_name="reports",
        help_text="Published with it: all that it reads of their datasets",
    )
    overview_of = models.OneToOneField(Dataset, models.CASCADE, null=True, related_name="overview")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "slug"], condition=Q(deleted_at=None), name="report_slug"
            )
        ]
        indexes = [
            models.Index(
                fields=["project", "deleted_at"],
                condition=Q(deleted_at__isnull=False),
                name="deleted_reports",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.project}/{self.slug}"

    def get_absolute_url(self) -> str:
        return url("report", self.project.slug, self.slug)

    def log(self, by: User | None, action: Action, user: User | None = None, **details: Any) -> None:
        """Record a change to this report in its project's access log."""
        record(self.project, by, action, user, report=self.slug, **details)

    @property
    def newest(self) -> "Revision":
        assert self.latest is not None, "a report is made in one transaction with its first revision"
        return self.latest

    @property
    def live_links(self) -> models.QuerySet["Link"]:
        return self.links.filter(link_is_live())

    @property
    def open_invitations(self) -> models.QuerySet[Any]:
        return self.invitations.live()

    @property
    def is_shared(self) -> bool:
        """Return whether any outsider can read it. An open invitation counts: it has pinned a revision."""
        if self.visibility != Visibility.PRIVATE or self.live_links.exists() or self.grants.exists():
            return True
        return self.open_invitations.exists()

    @property
    def is_followed(self) -> bool:
        """Return whether outsiders get each new revision, so that new data cannot wait for a member."""
        return self.follow and self.is_shared

    @property
    def current_attachments(self) -> models.QuerySet["Attachment"]:
        return self.attachments.filter(replaced_at=None)


class Revision(models.Model):
    """A text and the uploads that it reads. Its job fills in the rest, again only after an erasure."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    source = models.TextField()
    generated = models.BooleanField(help_text="An overview, whose job writes the source too")
    params = models.JSONField(help_text="Given on saving, over those in the front matter")
    title = models.TextField()
    tags = models.JSONField()
    inputs = models.JSONField(help_text="results.snapshots.Snapshot of each dataset, by slug")
    attachments = models.JSONField(default=dict, help_text="The id of each that the text mentions")
    author = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Null if data made it"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.COMPUTING)
    references = models.JSONField(default=list, help_text="[text, Resolved] for each in the prose")
    errors = models.JSONField(default=list, help_text="For members only")
    erased_at = models.DateTimeField(null=True, help_text="When one of its uploads was last erased")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "number"], name="revision_number")]

    def __str__(self) -> str:
        return f"{self.report} revision {self.number}"

    def source_for(self, is_member: bool) -> str:
        """Return the text that a reader's page is made from."""
        return for_outsiders(self.source) if self.generated and not is_member else self.source


class StoredTable(models.Model):
    """A computed table. The blocks of all of a report's revisions that have its fingerprint share it."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+", help_text="It was computed for")
    name = models.CharField(max_length=80)
    fingerprint = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="Hash of all that it is made from"
    )
    format_version = models.PositiveSmallIntegerField()
    description = models.TextField(
        help_text="JSON, as text because jsonb reorders keys; empty until computed"
    )
    cells = models.BinaryField(help_text="Parquet")
    cell_count = models.PositiveIntegerField(null=True, help_text="Null if it was imported, or is from 0.1")

    def __str__(self) -> str:
        return self.name


class StoredBlock(models.Model):
    """A block's table, or its error."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="blocks")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=80)
    hidden = models.BooleanField()
    table = models.ForeignKey(StoredTable, models.RESTRICT, null=True, related_name="blocks")
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["revision", "name"], name="block_name")]

    def __str__(self) -> str:
        return self.name


class StoredArticle(models.Model):
    """The HTML of a report's prose and first screen of blocks, as one kind of reader gets it by default."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="+", db_index=False)
    for_members = models.BooleanField()
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="articles")
    build = models.CharField(max_length=64, help_text="Hash of the code that rendered it")
    description = models.TextField(help_text="JSON")
    html = models.BinaryField(help_text="In zlib")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "for_members"], name="one_article")]

    def __str__(self) -> str:
        return str(self.revision)


class Preview(models.Model):
    """What a person last asked to see in a project's editor or explorer."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="previews")
    task = models.CharField(max_length=100)
    wanted = models.JSONField(default=list, help_text="The fingerprints of its results")
    details = models.JSONField(null=True, help_text="What the job computes them from")
    has_failed = models.BooleanField(default=False)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project", "task"], name="one_preview")]

    def __str__(self) -> str:
        return f"{self.task} for {self.user}"


class PreviewResult(models.Model):
    """A table that was computed for a preview, or the reason that there is none. It expires."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="preview_results")
    fingerprint = models.CharField(max_length=64, help_text="Hash of all that it is made from")
    description = models.TextField(help_text="JSON")
    cells = models.BinaryField(help_text="Parquet")
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "fingerprint"], name="one_preview_result")]

    def __str__(self) -> str:
        return self.fingerprint


class Export(models.Model):
    """A file that a job makes for all who ask alike, or the reason that there is none. It expires."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    fingerprint = models.CharField(max_length=64, help_text="Hash of all that it is made from")
    details = models.JSONField(help_text="What the job makes it from")
    asker = models.CharField(max_length=64, help_text="Hash of the user or address that first asked")
    for_members = models.BooleanField()
    status = models.PositiveSmallIntegerField(null=True, help_text="Of the reply; null until it is made")
    error = models.TextField(blank=True)
    size = models.PositiveBigIntegerField(default=0)
    packed_size = models.PositiveBigIntegerField(default=0)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "fingerprint"], name="one_export")]

    def __str__(self) -> str:
        return self.fingerprint


class ExportPiece(models.Model):
    """A stretch of an export, so that no process need hold all of it."""

    export = models.ForeignKey(Export, models.CASCADE, related_name="pieces", db_index=False)
    start = models.PositiveBigIntegerField()
    data = models.BinaryField(help_text="In zlib")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["export", "start"], name="one_export_piece")]

    def __str__(self) -> str:
        return f"{self.export} from {self.start}"


class Invited(models.TextChoices):
    """What a link, or a grant to one person, allows."""

    VIEW = "view"
    COMMENT = "comment"


class Grant(models.Model):
    """One report, opened to someone who is not a member."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="grants")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Invited)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "user"], name="one_grant")]

    def __str__(self) -> str:
        return f"{self.user} can {self.role} {self.report}"


class Link(Credential):
    report = models.ForeignKey(Report, models.CASCADE, related_name="links")
    role = models.CharField(max_length=10, choices=Invited)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.role} link to {self.report}"


class Attachment(models.Model):
    report = models.ForeignKey(Report, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=LONGEST_ATTACHMENT_NAME)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    media_type = models.CharField(max_length=40)
    original = models.ForeignKey(Blob, models.PROTECT, related_name="+", help_text="The file, in zlib")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    replaced_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["report", "name"], condition=Q(replaced_at=None), name="one_attachment"
            )
        ]

    def __str__(self) -> str:
        return self.name


class PublishedFile(models.Model):
    """An upload that a report was published with."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="published_files")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")
    brought = models.BooleanField(default=True, help_text="False if the dataset already had it")

    def __str__(self) -> str:
        return f"{self.upload} in {self.report}"


class FormerName(models.Model):
    """What a dataset, a report, or with neither the project, was called. It leads there until released."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="former_names")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="former_names")
    report = models.ForeignKey(Report, models.CASCADE, null=True, related_name="former_names")
    slug = models.CharField(max_length=LONGEST_NAME, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["slug"], condition=Q(dataset=None, report=None), name="former_project_name"
            ),
            *(
                models.UniqueConstraint(
                    fields=["project", "slug"], condition=~Q(**{kind: None}), name=f"former_{kind}_name"
                )
                for kind in ("dataset", "report")
            ),
        ]

    def __str__(self) -> str:
        return self.slug

    @property
    def target(self) -> Project | Dataset | Report:
        return self.report or self.dataset or self.project

    @property
    def kind(self) -> str:
        return str(self.target._meta.model_name)


def link_is_live() -> Q:
    return Q(revoked_at=None) & (Q(expires_at=None) | Q(expires_at__gt=timezone.now()))
