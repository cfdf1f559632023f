"""The data files that a report is published with. Callers hold the project's lock.

The report reads just those uploads. They join their dataset too, unless that would take data from another
written report; then they are stored as already replaced, and only this report reads them.
"""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from benchsite.accounts.models import Project
from reports.analysis.language.document import Document
from reports.former_names import datasets_named
from reports.models import Report
from results import batches, side_files, uploads
from results.exclusions import Exclusions
from results.formats.column_hints import ColumnHints
from results.formats.globs import indexes_in_list
from results.formats.problems import InputError, Problem, counted_once
from results.formats.rows import Metric
from results.formats.shape import Shape
from results.formats.unit_gaps import find_unit_gap, measured
from results.models import Batch, Dataset, Upload
from results.uploads import Draft, Outcome


def so_far(project: Project, report: str) -> QuerySet[Upload]:
    return Upload.objects.filter(reports__in=project.reports.filter(slug=report)).select_related("dataset")


def commit(
    report: Report, document: Document, batch: Batch, drafts: dict[str, list[Draft]]
) -> tuple[list[Upload], list[Problem]]:
    """Make the batch's files the report's own. Return the uploads that hold them, and warnings."""
    project, kept = report.project, batches.kept_uploads(batch)
    before = list(report.files.filter(dataset__deleted_at=None))
    brought = set(report.published_files.filter(brought=True).values_list("upload", flat=True))
    touched = {project.datasets.get_or_create(slug=slug)[0].pk for slug in drafts}
    touched |= {each.dataset_id for each in [*before, *kept]}
    named = datasets_named(project, {*document.datasets, *document.front.data})
    report.datasets.set(named[name] for name in document.datasets if name in named)
    if batch.kept is None:  # a script may have sent only what changed, so the front matter's word counts
        kept = _still_listed(before, document, named)

    sent, warnings = list[Upload](), list[Problem]()
    for dataset in project.datasets.filter(pk__in=touched).order_by("pk"):
        files = drafts.get(dataset.slug, [])
        names = {draft.upload.identity for draft in files}
        had = {each for each in before if each.dataset_id == dataset.pk}
        unchanged = [each for each in kept if each.dataset_id == dataset.pk and each.identity not in names]
        own = {each for each in had if each.pk in brought}
        outcome = _store(report, dataset, files, had, own, unchanged)
        sent += outcome.uploads if batch.kept is None else [*unchanged, *outcome.uploads]
        listed = {*unchanged, *outcome.uploads}
        report.files.remove(*had - listed)
        report.files.add(*outcome.stored, through_defaults={"brought": True})
        report.files.add(*listed - had, through_defaults={"brought": False})
        warnings += outcome.warnings + _retire(report, dataset, own, listed)
    return sent, warnings


def _still_listed(files: list[Upload], document: Document, named: dict[str, Dataset]) -> list[Upload]:
    listed = []
    for name, data in document.front.data.items():
        own = [each for each in files if name in named and each.dataset_id == named[name].pk]
        indexes, _ = indexes_in_list(data.files, [each.name for each in own])
        listed += [each for each, index in zip(own, indexes, strict=True) if index < len(data.files)]
    return listed


def _store(
    report: Report,
    dataset: Dataset,
    drafts: list[Draft],
    had: set[Upload],
    own: set[Upload],
    unchanged: list[Upload],
) -> Outcome:
    """Find or make an upload for each file. Of the files that the report `had`, it brought its `own`."""
    held = [(each.name, Shape.from_json(each.shape).metrics) for each in unchanged]
    if gap := find_unit_gap([(draft.upload.name, measured(draft.rows)) for draft in drafts], held):
        raise InputError(gap)
    outcome, joining, exclusions = Outcome(), list[Draft](), Exclusions(dataset)
    by_name = {each.identity: each for each in had}
    first_names = {each.content: each.name for each in unchanged}
    for draft in uploads.told_apart(dataset, drafts, unchanged, published=had):
        upload, earlier = draft.upload, by_name.get(draft.upload.identity)
        if (first := first_names.setdefault(upload.content, upload.name)) != upload.name:
            outcome.warnings.append(counted_once(upload.name, first))
        elif earlier and draft.is_same_as(earlier):
            outcome.uploads.append(earlier)
            outcome.warnings += draft.warnings
        elif _clashes(report, dataset, draft, own):
            upload.replaced_at, upload.changed = timezone.now(), 0
            side_files.store(dataset, [draft.rows])
            outcome.stored.append(draft.save(dataset, [earlier] if earlier else [], exclusions))
            outcome.uploads.append(upload)
            message = f"only this report reads it, since it clashes with other files in `{dataset.slug}`"
            outcome.warnings += [*draft.warnings, Problem(message, file=upload.name)]
            outcome.warnings += uploads.still_excluded([upload])
        else:
            joining.append(draft)
    if joining:
        joined = _join(report, dataset, joining)
        outcome.uploads += joined.uploads
        outcome.stored += joined.stored
        outcome.warnings += joined.warnings
    return outcome


def _clashes(report: Report, dataset: Dataset, draft: Draft, own: set[Upload]) -> bool:
    """Return whether the file copies someone else's, is read unlike them, or would replace what they read."""
    options = [(name, text) for name, text in draft.upload.options]
    if ColumnHints.from_json(dataset.memory).with_patterns(options) != options:
        return True
    displaced = set(uploads.replaced_by(dataset, draft))
    if (twin := uploads.twin_of(dataset, draft)) and twin not in own:
        if twin.identity != draft.upload.identity:
            return True
        if not draft.is_same_as(twin):
            displaced.add(twin)
    if any(_readers(report, each).exclude(pk=report.pk).exists() for each in displaced - own):
        return True
    shape, metrics = Shape.of(draft.rows), measured(draft.rows)
    if _units_agree(shape, metrics, dataset.shape):
        return False
    others = set(dataset.current_uploads) - own - displaced
    return not all(_units_agree(shape, metrics, each.shape) for each in others)


def _units_agree(shape: Shape, metrics: list[Metric], stored_shape: dict[str, Any]) -> bool:
    stored = Shape.from_json(stored_shape)
    try:
        stored.merged(shape)
    except InputError:
        return False
    return find_unit_gap([("", metrics)], [("", stored.metrics)]) is None


def _join(report: Report, dataset: Dataset, drafts: list[Draft]) -> Outcome:
    # A file that was only renamed would count as a copy, and keep its old name.
    names = {draft.upload.identity for draft in drafts}
    twins = filter(None, (uploads.twin_of(dataset, draft) for draft in drafts))
    renamed = [twin for twin in twins if twin.identity not in names]
    uploads.withdraw(dataset, renamed)
    outcome = uploads.commit(dataset, drafts)
    others = [path for path in outcome.dependents.following if path != report.get_absolute_url()]
    outcome.warnings += [
        Problem(f"non-members now see this data in {path}") for path in others if outcome.changed
    ]
    return outcome


def _retire(report: Report, dataset: Dataset, own: set[Upload], listed: set[Upload]) -> list[Problem]:
    """Take out of the dataset what no written report reads any more, but not a listed file's other runs."""
    names = {each.identity for each in listed}
    dropped = dataset.current_uploads.in_bulk([each.pk for each in own if each.identity not in names])
    unread = [each for each in dropped.values() if not _readers(report, each).exists()]
    uploads.withdraw(dataset, unread)
    message = "retired, because the report no longer lists it"
    return [Problem(message, file=name) for name in sorted(each.name for each in unread)]


def _readers(report: Report, upload: Upload) -> QuerySet[Report]:
    """Return the written reports, deleted ones too, that read an upload as their own or with its dataset."""
    written = Report.everything.filter(project=report.project).exclude(latest__generated=True)
    whole = written.filter(datasets=upload.dataset_id).exclude(files__dataset=upload.dataset_id)
    return written.filter(pk__in=whole.values("pk")) | written.filter(files=upload)
