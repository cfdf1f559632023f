"""What an archive holds. Each column is named, so that a new one, which may be a secret, needs a decision."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from django.db.models import Model, QuerySet

from benchsite.accounts.models import AccessEvent, Membership, Project
from reports.comments.models import Comment, Lock, Thread
from reports.history.models import Finding, FindingComment, History, Note
from reports.models import (
    Attachment,
    FormerName,
    Grant,
    Link,
    PublishedFile,
    Report,
    Revision,
    StoredBlock,
    StoredTable,
)
from results.models import Dataset, Period, SideFile, Upload, UploadChange

FORMAT, VERSION = "benchsite-project", 3
INDEX, PEOPLE = "archive.json", "records/people.jsonl"


class Stored(Enum):
    """How the database keeps what the archive has as a plain file."""

    TEXT = "text"
    BYTES = "bytes"
    BLOB = "a Blob"
    PACKED_BLOB = "a Blob in zlib"


@dataclass(frozen=True)
class Kind:
    name: str
    model: type[Model]
    to_project: str  # the lookup that leads to its project's id
    columns: str
    files: dict[str, tuple[Stored, str]] = field(default_factory=dict)  # with a pattern for the path
    left_out: str = ""
    optional: str = ""  # columns that an earlier release did not write; they take their defaults
    may_be_absent: bool = False  # an earlier release did not write its file

    @property
    def path(self) -> str:
        return f"records/{self.name}.jsonl"

    def rows(self, project: Project) -> QuerySet[Any]:
        """Return the project's rows of this kind, deleted ones too: they can still be restored."""
        own = self.model._base_manager.filter(**{self.to_project: project.pk})
        return self.model._base_manager.filter(pk__in=own.values("pk")).order_by("pk")


# Each refers only to kinds before it, and to earlier rows of its own; but see SET_LAST.
KINDS = [
    Kind("project", Project, "pk", "slug created_at deleted_at"),
    Kind("members", Membership, "project", "project user role"),
    Kind("access_log", AccessEvent, "project", "project at by action user details"),
    Kind(
        "datasets",
        Dataset,
        "project",
        "project slug shape memory updated_at deleted_at sequence",
        left_out="last_erasure",
        optional="sequence",
    ),
    Kind(
        "uploads",
        Upload,
        "dataset__project",
        "dataset name labels identity content sha256 size first_seen_at options format shape row_count "
        "is_partial warnings format_version author created_at replaced_at deleted_at excluded_because "
        "changed arrived facts side_files",
        {"original": (Stored.PACKED_BLOB, "uploads/{id}/{name}"), "rows": (Stored.BLOB, "rows/{id}.parquet")},
        left_out="bounds run_columns run_values dimension_values",
        optional="is_partial deleted_at changed arrived facts side_files",
    ),
    Kind("side_files", SideFile, "dataset__project", "dataset digest name facts", may_be_absent=True),
    Kind("periods", Period, "dataset__project", "dataset upload joined left", may_be_absent=True),
    Kind(
        "upload_changes",
        UploadChange,
        "upload__dataset__project",
        "upload kind author created_at",
        may_be_absent=True,
    ),
    Kind(
        "reports",
        Report,
        "project",
        "project slug visibility follow comments latest pinned stale overview_of deleted_at",
        left_out="former_sharing",
    ),
    Kind("report_datasets", Report.datasets.through, "report__project", "report dataset"),
    Kind("published_files", PublishedFile, "report__project", "report upload brought", optional="brought"),
    Kind("former_names", FormerName, "project", "project dataset report slug"),
    Kind(
        "attachments",
        Attachment,
        "report__project",
        "report name sha256 size media_type author created_at replaced_at",
        {"original": (Stored.PACKED_BLOB, "attachments/{id}/{name}")},
    ),
    Kind(
        "revisions",
        Revision,
        "report__project",
        "report number generated params title tags inputs attachments author created_at "
        "status references errors erased_at",
        {"source": (Stored.TEXT, "revisions/{id}.md")},
        optional="erased_at",
    ),
    Kind(
        "tables",
        StoredTable,
        "blocks__revision__report__project",
        "revision name format_version",
        {"description": (Stored.TEXT, "tables/{id}.json"), "cells": (Stored.BYTES, "tables/{id}.parquet")},
        left_out="fingerprint cell_count",
    ),
    Kind("blocks", StoredBlock, "revision__report__project", "revision position name hidden table error"),
    Kind("grants", Grant, "report__project", "report user role created_at"),
    Kind(
        "links", Link, "report__project", "report role author created_at expires_at revoked_at", {}, "digest"
    ),
    Kind(
        "threads",
        Thread,
        "report__project",
        "report revision author audience visibility_then anchor on_one_cell value_then shared_value_then "
        "resolved created_at changed_at",
    ),
    Kind(
        "comments",
        Comment,
        "thread__report__project",
        "thread parent depth author guest_name link audience visibility_then body mentions approved deleted "
        "created_at edited_at changed_at",
        left_out="guest_digest",
        optional="audience visibility_then",
    ),
    Kind("locked_discussions", Lock, "report__project", "report"),
    Kind(
        "histories",
        History,
        "dataset__project",
        "dataset main_branch repository",
        left_out="seen columns described_by refused has_failed",
        may_be_absent=True,
    ),
    Kind(
        "findings",
        Finding,
        "dataset__project",
        "dataset commit date at previous_commit previous_at series direction title undone_by is_shown "
        "is_announced created_at state assignee link triaged_by",
        left_out="is_stale",
        may_be_absent=True,
    ),
    Kind(
        "finding_comments",
        FindingComment,
        "finding__dataset__project",
        "finding author body created_at",
        may_be_absent=True,
    ),
    Kind("notes", Note, "dataset__project", "dataset run text is_last author created_at", may_be_absent=True),
]
SET_LAST: dict[type[Model], tuple[str, ...]] = {Report: ("latest", "pinned")}
