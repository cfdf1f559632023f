"""The data files that a report is published with. Callers hold the project's lock.

The report reads just those uploads. They join their dataset too, unless that would take data from another
written report; then they are stored as already replaced, and only this report reads them.
"""

from collections.abc import Iterable

import polars as pl
from django.db.models import QuerySet
from django.utils import timezone

from benchsite.accounts.models import Project
from reports.analysis.document import Document
from reports.former_names import datasets_named
from reports.models import Report
from results import batches, uploads
from results.formats.globs import places_in_list
from results.formats.memory import Memory
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows
from results.formats.shape import Shape
from results.formats.unit_gaps import find_unit_gap, measured
from results.models import Batch, Dataset, Upload
from results.uploads import Draft


def memories(project: Project, report: str) -> dict[str, Memory]:
    """Return the column roles to read a report's files with, by dataset. Another report's never apply."""
    others = project.reports.exclude(slug=report)
    shared = set(others.values_list("files__dataset", flat=True).distinct())
    return {
        dataset.slug: _memory_of(dataset.uploads.filter(reports__slug=report, reports__deleted_at=None))
        if dataset.pk in shared
        else Memory.from_json(dataset.memory)
        for dataset in project.datasets.all()
    }


def commit(
    report: Report, document: Document, batch: Batch, drafts: dict[str, list[Draft]]
) -> tuple[list[Upload], list[Problem]]:
    """Make the batch's files the report's own. Return the uploads that hold them, and warnings."""
    project, kept = report.project, batches.kept_uploads(batch)
    before = list(report.files.filter(dataset__deleted_at=None).order_by("pk"))
    for slug in drafts:
        project.datasets.get_or_create(slug=slug)
    named = datasets_named(project, {*document.datasets, *document.front.data})
    report.datasets.set(named[name] for name in document.datasets if name in named)
    sent, warnings = list[Upload](), list[Problem]()
    touched = project.datasets.filter(pk__in={each.dataset_id for each in [*before, *kept]})
    for dataset in (touched | project.datasets.filter(slug__in=drafts)).order_by("pk"):
        had = [each for each in before if each.dataset_id == dataset.pk]
        unchanged = [each for each in kept if each.dataset_id == dataset.pk]
        if batch.kept is None:  # a script may have sent only what changed, so the front matter's word counts
            data = [data for name, data in document.front.data.items() if named.get(name) == dataset]
            globs = [glob for each in data for glob in each.files]
            places, _ = places_in_list(globs, [each.name for each in had])
            unchanged = [each for each, place in zip(had, places, strict=True) if place < len(globs)]
        files = drafts.get(dataset.slug, [])
        again = {draft.upload.identity for draft in files}
        unchanged = [each for each in unchanged if each.identity not in again]
        metrics = [(each.name, Shape.from_json(each.shape).metrics) for each in unchanged]
        if gap := find_unit_gap([(draft.upload.name, measured(draft.rows)) for draft in files], metrics):
            raise InputError(gap)
        held, said = _store(report, dataset, files, had, unchanged)
        sent += held if batch.kept is None else [*unchanged, *held]
        report.files.remove(*had)
        report.files.add(*unchanged, *held)
        warnings += said + _retire(report, dataset, had, [*unchanged, *held])
    return sent, warnings


def _store(
    report: Report, dataset: Dataset, drafts: list[Draft], had: list[Upload], unchanged: list[Upload]
) -> tuple[list[Upload], list[Problem]]:
    own = {(each.identity, each.content): each for each in had}
    names = {each.identity for each in [*unchanged, *(draft.upload for draft in drafts)]}
    first_names = {each.content: each.name for each in unchanged}
    held, joining, renamed, warnings = list[Upload](), list[Draft](), list[Upload](), list[Problem]()
    for draft in drafts:
        upload = draft.upload
        if (first := first_names.setdefault(upload.content, upload.name)) != upload.name:
            warnings.append(uploads.counted_once(upload.name, first))
            continue
        if (same := own.get((upload.identity, upload.content))) and draft.is_same_as(same):
            held.append(same)
            warnings += draft.warnings
            continue
        twin = uploads.twin_of(dataset, draft)
        is_renamed = twin is not None and twin.identity != upload.identity
        displaced = list(uploads.replaced_by(dataset, draft))
        displaced += [twin] if twin and (is_renamed or not draft.is_same_as(twin)) else []
        if (is_renamed and twin not in had) or any(
            each not in had and _readers(report, each).exclude(pk=report.pk).exists() for each in displaced
        ):
            upload.replaced_at = timezone.now()
            held.append(draft.save(dataset, [each for each in had if each.identity == upload.identity]))
            message = (
                f"only this report reads it, since `{dataset.slug}` has another file of this name or content"
            )
            warnings += [
                *draft.warnings,
                Problem(message, file=upload.name),
                *uploads.still_excluded([upload]),
            ]
        else:
            renamed += [twin] if twin and is_renamed and twin.identity not in names else []
            joining.append(draft)
    uploads.withdraw(dataset, renamed)  # or the file under its new name would count as a copy
    if not joining:
        return held, warnings
    outcome = uploads.commit(dataset, joining)
    following = [path for path in outcome.dependents.following if path != report.get_absolute_url()]
    shown = [Problem(f"non-members now see this data in {path}") for path in following if outcome.changed]
    return held + outcome.uploads, warnings + outcome.warnings + shown


def _retire(report: Report, dataset: Dataset, had: list[Upload], listed: list[Upload]) -> list[Problem]:
    """Take out of the dataset what no written report reads any more, but not a listed file's other runs."""
    names = {each.identity for each in listed}
    dropped = dataset.current_uploads.in_bulk([each.pk for each in had if each.identity not in names])
    unread = [each for each in dropped.values() if not _readers(report, each).exists()]
    uploads.withdraw(dataset, unread)
    message = "retired, because the report no longer lists it"
    return [Problem(message, file=name) for name in sorted(each.name for each in unread)]


def _readers(report: Report, upload: Upload) -> QuerySet[Report]:
    """The written reports that read an upload, as their own or with the whole dataset; deleted ones too."""
    written = Report.everything.filter(project=report.project).exclude(latest__generated=True)
    whole = written.filter(datasets=upload.dataset_id).exclude(files__dataset=upload.dataset_id)
    return written.filter(pk__in=whole.values("pk")) | written.filter(files=upload)


def _memory_of(own: Iterable[Upload]) -> Memory:
    shape = Shape.of_all(Shape.from_json(each.shape) for each in own)
    repeat = next(iter(shape.repeats), None)
    return Memory().learn(Rows("", pl.DataFrame(), shape.dimensions, shape.metrics, shape.notes, repeat))
