"""A report's revisions, with what made each, and the difference between two."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from benchsite.web.api import Fields
from reports.access import ReportAccess
from reports.diffs.cell_changes import CellChanges, cell_changes
from reports.diffs.text_changes import TextDiff
from reports.models import Report, Revision, Status
from reports.queries import RevisionNumber
from reports.revisions.scheduling import jobs_of

PARTS = {"text": "source", "params": "params", "data": "inputs", "attachments": "attachments"}


class DiffQuery(Fields):
    old = RevisionNumber(default=None, help_text="Default: the one before `new`")
    new = RevisionNumber(default=None, help_text="Default: the newest")


def revisions_of(report: Report) -> QuerySet[Revision]:
    """Return the revisions, newest first, for `described`. The database compares their bulk."""
    previous = Revision.objects.filter(report=report, number=OuterRef("number") - 1)
    sameness = {
        f"same_{part}": Exists(previous.filter(**{field: OuterRef(field)})) for part, field in PARTS.items()
    }
    revisions = report.revisions.select_related("author").defer("source", "inputs", "references")
    return revisions.annotate(**sameness).order_by("-number")


def described(revision: Revision, pinned: int | None) -> dict[str, Any]:
    changed = [part for part in PARTS if not getattr(revision, f"same_{part}")] if revision.number > 1 else []
    is_dropped = revision.status == Status.COMPUTING and not jobs_of(revision).exists()
    return {
        "number": revision.number,
        "title": revision.title,
        "created_at": revision.created_at,
        "author": revision.author.username if revision.author else None,
        "changed": changed,
        "status": "superseded" if is_dropped else revision.status,
        "pinned": revision.number == pinned,
    }


@dataclass(frozen=True)
class Diff:
    old: Revision
    new: Revision
    text: TextDiff
    cells: CellChanges | None  # None while either is being computed

    @property
    def changed_attachments(self) -> list[str]:
        before, after = (
            {name: kept["id"] for name, kept in each.attachments.items()} for each in (self.old, self.new)
        )
        return sorted(name for name in before | after if before.get(name) != after.get(name))


def diff(access: ReportAccess, old: int | None, new: int | None) -> Diff:
    after = access.get_revision(new)
    before = access.get_revision(old or max(after.number - 1, 1))
    is_computing = Status.COMPUTING in (before.status, after.status)
    cells = None if is_computing else cell_changes(before, after)
    return Diff(before, after, TextDiff.between(before.source, after.source), cells)
