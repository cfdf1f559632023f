import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.urls import reverse

from benchsite.accounts.models import Project, User
from benchsite.web.addresses import LONGEST_NAME
from benchsite.web.binary_queries import in_binary
from benchsite.web.models import Restorable
from results.formats.options import parse_options

LONGEST_FILE_NAME = 1000
BYTES_PER_QUERY = 16 * 2**20
FORMAT_VERSION = 1  # files in zlib, and rows in Parquet with the columns of formats.rows.Rows


class Dataset(Restorable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    slug = models.CharField(max_length=LONGEST_NAME)
    shape = models.JSONField(default=dict, help_text="formats.shape.Shape of the current uploads")
    memory = models.JSONField(default=dict, help_text="formats.column_hints.ColumnHints")
    updated_at = models.DateTimeField(auto_now=True)
    sequence = models.PositiveIntegerField(default=0, help_text="Rises with each change to what counts")
    last_erasure = models.PositiveIntegerField(
        default=0, help_text="The sequence number at which an upload was last erased, leaving no row"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "slug"], condition=models.Q(deleted_at=None), name="dataset_slug"
            )
        ]

    def __str__(self) -> str:
        return f"{self.project}/{self.slug}"

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.project.slug, self.slug])

    @property
    def current_uploads(self) -> models.QuerySet["Upload"]:
        return self.uploads.filter(replaced_at=None)

    def excluded_uploads(self) -> models.QuerySet["Upload"]:
        """Return the excluded uploads, replaced ones too."""
        return self.uploads.filter(excluded_because__gt="")  # a range, which an index can give

    @property
    def uploads_in_use(self) -> models.QuerySet["Upload"]:
        """Return the current uploads, and those that only the reports published with them read."""
        return self.uploads.filter(models.Q(replaced_at=None) | models.Q(reports__isnull=False)).distinct()

    @property
    def former_uploads(self) -> models.QuerySet["Upload"]:
        """Return the uploads that were deleted or replaced, but not those that were only read again."""
        same = {name: models.OuterRef(name) for name in ("first_seen_at", "sha256")}
        later = Upload.objects.filter(
            models.Q(replaced_at=None) | models.Q(replaced_at__gt=models.OuterRef("replaced_at")), **same
        )
        return self.uploads.exclude(replaced_at=None).exclude(models.Exists(later))


class Bulky(models.Model):
    format_version = models.PositiveSmallIntegerField(default=FORMAT_VERSION)
    data: Any

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        with in_binary():
            super().save(**options)

    @classmethod
    def insert(cls, new: Sequence[Self]) -> None:
        """Save new rows together, unless they are so large that joining them would take much memory."""
        is_large = sum(len(each.data) for each in new) > BYTES_PER_QUERY
        with in_binary():
            cls._default_manager.bulk_create(new, batch_size=1 if is_large else None)


class Blob(Bulky):
    """A file's bytes or rows. It has a table of its own, so that listing uploads reads no bulk."""

    data = models.BinaryField()

    def __str__(self) -> str:
        return f"blob {self.pk}"


class Upload(models.Model):
    """One reading of one file. Its rows never change; whether it counts may."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=LONGEST_FILE_NAME)
    labels = models.JSONField()
    identity = models.CharField(max_length=64, help_text="Hash of the name and labels")
    content = models.CharField(max_length=64, help_text="Hash of the bytes and labels")
    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()
    first_seen_at = models.DateTimeField(
        db_index=True, help_text="Kept by each upload that takes its place; orders uploads of one name"
    )
    arrived = models.PositiveIntegerField(
        null=True, help_text="The dataset's sequence number then, which files that came together share"
    )

    options = models.JSONField(help_text="The read options given, as [name, text] pairs")
    format = models.CharField(max_length=40)
    shape = models.JSONField()
    row_count = models.PositiveIntegerField()
    is_partial = models.BooleanField(default=False, help_text="A later file has replaced some of its runs")
    bounds = models.JSONField(null=True, help_text="results.replacing.Bounds, once they were needed")
    run_columns = models.CharField(max_length=64, default="", help_text="Hash of those that name its one run")
    run_values = models.CharField(max_length=64, default="", help_text="Hash of their values")
    dimension_values = models.JSONField(null=True, help_text="Null until needed, unless it has runs")
    warnings = models.JSONField()
    facts = models.JSONField(default=dict, help_text="Those that the file and the option `fact` state")
    side_files = models.JSONField(
        default=list, help_text="Digests of those that describe it, the nearest last"
    )
    format_version = models.PositiveSmallIntegerField()
    original = models.ForeignKey(Blob, models.PROTECT, related_name="+", help_text="The file, in zlib")
    rows = models.ForeignKey(Blob, models.PROTECT, related_name="+", help_text="Its rows, in Parquet")

    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    replaced_at = models.DateTimeField(null=True, help_text="When it left the dataset, for any reason")
    deleted_at = models.DateTimeField(null=True)
    excluded_because = models.CharField(max_length=500, blank=True, help_text="Empty unless it is excluded")
    changed = models.PositiveIntegerField(
        null=True,
        help_text="The dataset's sequence number when it last came, left, was excluded or was brought back. "
        "A writer sets it to null, and `signals.announce` numbers it.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "content"],
                condition=models.Q(replaced_at=None),
                name="one_current_content",
            )
        ]
        indexes = [
            models.Index(
                fields=["dataset", "identity", "run_columns", "run_values"],
                condition=models.Q(replaced_at=None),
                name="current_by_run",
            ),
            models.Index(fields=["dataset", "sha256", "identity"], name="uploads_by_hash"),
            models.Index(fields=["dataset", "excluded_because"], name="uploads_by_exclusion"),
            models.Index(fields=["dataset"], condition=~models.Q(deleted_at=None), name="deleted_uploads"),
            models.Index(fields=["dataset", "changed"], name="uploads_by_change"),
        ]

    def __str__(self) -> str:
        return short_name(self.name)

    def get_absolute_url(self) -> str:
        return f"{self.dataset.get_absolute_url()}#uploads"

    @property
    def with_labels(self) -> str:
        """Return its name, and the labels that tell it from others of that name."""
        labels = ", ".join(f"{name}={text}" for name, text in self.given_labels.items())
        return f"{self} ({labels})" if labels else str(self)

    @property
    def given_name(self) -> str:
        """Return the name that it was sent under, which may be empty."""
        return "" if self.name == self.sha256 else self.name

    @property
    def read_options(self) -> list[tuple[str, str]]:
        return [(name, text) for name, text in self.options]

    @property
    def given_labels(self) -> dict[str, str]:
        """Return the labels of the option `label`, without those from its path."""
        return parse_options(pair for pair in self.read_options if pair[0] == "label").label

    @property
    def readings(self) -> models.QuerySet["Upload"]:
        """Return it and the other readings of its file, under other labels or options."""
        same = models.Q(first_seen_at=self.first_seen_at) | models.Q(identity=self.identity)
        return self.dataset.uploads.filter(same, sha256=self.sha256)


class SideFile(models.Model):
    """The facts of a file of settings, stored once for all the uploads that it describes."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="side_files", db_index=False)
    digest = models.CharField(max_length=64, help_text="Hash of the name and facts")
    name = models.CharField(max_length=LONGEST_FILE_NAME)
    facts = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "digest"], name="side_file_once")]

    def __str__(self) -> str:
        return self.name


class Period(models.Model):
    """A range of sequence numbers in which an upload counted. One that left and came back has several."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="periods")
    joined = models.PositiveIntegerField()
    left = models.PositiveIntegerField(null=True, help_text="The first number at which it did not count")

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "joined"], name="periods_by_start"),
            models.Index(fields=["dataset", "left"], name="periods_by_end"),
        ]

    def __str__(self) -> str:
        return f"{self.upload} from {self.joined}"


class UploadChange(models.Model):
    """Who took an upload out of the reports, or put it back. A report's history tells it."""

    class Kind(models.TextChoices):
        DELETED = "deleted"
        RESTORED = "restored"
        EXCLUDED = "excluded"
        BROUGHT_BACK = "brought back"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=20, choices=Kind)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.author} {self.kind} {self.upload}"


def short_name(name: str) -> str:
    """Return an upload's name for a page. One that was sent without a name is stored under its hash."""
    return f"unnamed-{name[:6]}" if re.fullmatch("[0-9a-f]{64}", name) else name


class Batch(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    kept = models.JSONField(
        null=True, help_text="Ids of the unchanged uploads that complete its list, if given"
    )
    kept_attachments = models.JSONField(default=list, help_text="Hashes of the unchanged attachments")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "author", "name"], name="batch_name")]

    def __str__(self) -> str:
        return self.name


class StagedFile(Bulky):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="files")
    key = models.CharField(max_length=64, help_text="Hash of the dataset, name and options")
    dataset = models.CharField(max_length=LONGEST_NAME, blank=True, help_text="Empty for an attachment")
    name = models.CharField(max_length=LONGEST_FILE_NAME, blank=True)
    options = models.JSONField()
    data = models.BinaryField(help_text="In zlib")
    rows = models.BinaryField(default=b"", help_text="As they were read on arrival, in Parquet")
    columns = models.TextField(default="", help_text="The rest of that reading, as JSON")
    hints = models.CharField(max_length=64, default="", help_text="Hash of the hints that it was read with")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "key"], name="staged_once")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def facts(self) -> dict[str, Any]:
        return dict(json.loads(self.columns or "{}"))
