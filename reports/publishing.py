"""Saving a report, with its batch of data and attachments, in one transaction: no one sees half of it."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from django.db import transaction

from benchsite.accounts.access import editable_project, locked_project
from benchsite.accounts.models import Project, User
from benchsite.web.errors import RefusedError
from reports import attachments
from reports.analysis.compute import check_names
from reports.analysis.document import Document, parse
from reports.models import PublishedFile, Report
from reports.render.attached import mentions
from reports.revisions import Text, pin, revise, text_version
from results import batches, storage, uploads
from results.formats.problems import Problem
from results.formats.shape import Shape
from results.models import Batch, Upload

NEW_ONLY = "none"  # as `based_on`: there must be no such report yet


@dataclass
class Saved:
    report: Report
    created: bool
    warnings: list[Problem] = field(default_factory=list)


def save_report(
    user: User,
    project_slug: str,
    slug: str,
    source: str,
    params: dict[str, str],
    *,
    batch_name: str = "",
    based_on: str | None = None,
) -> Saved:
    """Saving also publishes, to whoever the report is shared with.

    `based_on` is the `text_version` that the editor started from: 412 if the text has changed since.
    """
    document = parse(source, params)
    batch = batches.find(user, editable_project(user, project_slug), batch_name)
    drafts = batches.drafts_of(batch) if batch else {}
    with transaction.atomic():
        project = locked_project(user, project_slug)
        saved = Saved(*project.reports.get_or_create(slug=slug))
        report = saved.report
        text = Text(document.title or slug, source, tags=document.front.tags, params=params)
        saved.warnings += _overwriting(report, text, user, based_on)
        if batch and Batch.objects.filter(pk=batch.pk).exists():
            saved.warnings += _commit(batch, drafts, report, document)
            report.refresh_from_db()
        datasets = {dataset.slug: dataset for dataset in project.datasets.all()}
        check_names(document, {name: Shape.from_json(dataset.shape) for name, dataset in datasets.items()})
        report.datasets.set(datasets[name] for name in document.datasets)
        revise(report, text, user)
        pin(report)
    absent = [name for name in mentions(source).names if name not in report.newest.attachments]
    saved.warnings += [Problem(f"`{name}` is not attached") for name in absent]
    return saved


def _overwriting(report: Report, text: Text, user: User, based_on: str | None) -> list[Problem]:
    if report.latest is None:
        if based_on not in (None, NEW_ONLY):
            raise RefusedError("The report that you were editing has been renamed or deleted.", 412)
        return []
    last_saved = report.revisions.exclude(author=None).order_by("number").last()
    who = f" by {last_saved.author} in revision {last_saved.number}" if last_saved else ""
    is_a_change = Text.of(report.latest) != text
    if based_on == NEW_ONLY:
        raise RefusedError("There is already a report of that name.", 412)
    if based_on not in (None, text_version(report.latest)) and is_a_change:
        raise RefusedError(f"The text has been changed{who} since you fetched it.", 412)
    if based_on is None and is_a_change and last_saved and last_saved.author != user:
        return [
            Problem(f"this replaces the text saved{who}, which the history keeps; If-Match prevents that")
        ]
    return []


def _commit(
    batch: Batch, drafts: dict[str, list[uploads.Draft]], report: Report, document: Document
) -> list[Problem]:
    warnings: list[Problem] = []
    listed = batches.kept_uploads(batch)
    for dataset, files in drafts.items():
        outcome = uploads.commit(batch.project, dataset, files)
        listed += outcome.uploads
        warnings += outcome.warnings
        others = [path for path in outcome.dependents.following if path != report.get_absolute_url()]
        warnings += [
            Problem(f"non-members now see this data in {path}") for path in others if outcome.changed
        ]
    for upload in _no_longer_listed(report, listed, document, is_complete=batch.kept is not None):
        uploads.withdraw(upload)
        warnings.append(Problem("retired, because the report no longer lists it", file=upload.name))
    for file in batch.files.filter(dataset="").order_by("pk"):
        attachments.attach(report, file.name, storage.unpacked(file), batch.author)
    batch.delete()
    return warnings


def _no_longer_listed(
    report: Report, listed: list[Upload], document: Document, *, is_complete: bool
) -> list[Upload]:
    """Updates the record of what the report has published, and gives the uploads that no report now lists."""
    before = {(file.dataset_id, file.identity): file for file in report.published_files.all()}
    now = {(upload.dataset_id, upload.identity) for upload in listed}
    PublishedFile.objects.bulk_create(
        PublishedFile(report=report, dataset_id=dataset, identity=identity)
        for dataset, identity in now - before.keys()
    )
    dropped = []
    for file in (before[key] for key in before.keys() - now):
        upload = file.dataset.current_uploads.filter(identity=file.identity).first()
        data = document.front.data.get(file.dataset.slug)
        # A script may have sent only what changed, so the front matter's word counts too.
        if upload and not is_complete and data and any(_may_match(upload.name, glob) for glob in data.files):
            continue
        file.delete()
        if upload and not _published_by_any(report.project, upload):
            dropped.append(upload)
    return dropped


def _published_by_any(project: Project, upload: Upload) -> bool:
    return project.reports.filter(
        published_files__dataset=upload.dataset, published_files__identity=upload.identity
    ).exists()


def _may_match(name: str, glob: str) -> bool:
    """Errs towards yes, which keeps the file."""
    return fnmatchcase(name, glob.removeprefix("./").replace("**/", "*"))
