"""Saving a report, with its batch of data and attachments, in one transaction: no one sees half of it."""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from django.db import transaction

from benchsite.accounts.access import editable_project, locked_project
from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from reports import attachments, sharing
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
Listed = set[tuple[int, str]]  # a dataset's id, and an upload's identity
_ARCHIVE = re.compile(r"\.(?:zip|tgz|tbz2?|txz|tar(?:\.\w+)?)$", re.IGNORECASE)
_COMPRESSED = re.compile(r"\.(?:gz|gzip|bz2|xz)$", re.IGNORECASE)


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
    visibility: str | None = None,
) -> Saved:
    """Saving also publishes, to whoever the report is shared with.

    `based_on` is the `text_version` that the editor started from: 412 if the text has changed since.
    `visibility` changes in the same transaction, so no reader sees a revision that was not meant for them.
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
        if batch and batches.is_waiting(batch):
            saved.warnings += _commit(batch, drafts, report, document)
            report.refresh_from_db()
        datasets = {dataset.slug: dataset for dataset in project.datasets.all()}
        check_names(document, {name: Shape.from_json(dataset.shape) for name, dataset in datasets.items()})
        report.datasets.set(datasets[name] for name in document.datasets)
        revise(report, text, user)
        pin(report)
        if visibility:
            sharing.change_settings(report, {"visibility": visibility}, user)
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
    is_complete = batch.kept is not None
    listed = {(upload.dataset_id, upload.identity) for upload in batches.kept_uploads(batch)}
    changed: set[int] = set()
    for slug, files in drafts.items():
        if is_complete:
            _release_renamed(report, slug, files, listed)
        outcome = uploads.commit(batch.project, slug, files)
        dataset = outcome.uploads[0].dataset_id
        # A copy is listed under its own name, and under that of the upload that holds its bytes.
        listed |= {(dataset, each.identity) for each in [*outcome.uploads, *(file.upload for file in files)]}
        changed |= {dataset} if outcome.changed else set()
        warnings += outcome.warnings
    dropped = _no_longer_listed(report, listed, document, is_complete=is_complete)
    _withdraw_all(dropped)
    for upload in sorted(dropped, key=lambda upload: upload.name):
        changed.add(upload.dataset_id)
        warnings.append(Problem("retired, because the report no longer lists it", file=upload.name))
    for file in batch.files.filter(dataset="").order_by("pk"):
        attachments.attach(report, file.name, storage.unpacked(file), batch.author)
    batch.delete()
    following = report.project.reports.filter(follow=True, datasets__in=changed).exclude(pk=report.pk)
    shared = [other.get_absolute_url() for other in following.distinct() if other.is_shared]
    return warnings + [Problem(f"non-members now see this data in {path}") for path in shared]


def _release_renamed(report: Report, dataset: str, drafts: list[uploads.Draft], kept: Listed) -> None:
    """Otherwise a file under a new name would count as a copy, and `file` would keep showing the old one."""
    published = report.published_files.filter(dataset__slug=dataset, dataset__deleted_at=None)
    known = set(published.values_list("identity", flat=True))
    sent = {draft.upload.identity for draft in drafts}
    newly_named = {draft.upload.content for draft in drafts if draft.upload.identity not in known}
    renamed = []
    for file in published:
        if file.identity in sent or (file.dataset_id, file.identity) in kept:
            continue
        upload = _current_upload(file)
        if upload and upload.content in newly_named and not _published_by_another(report, upload):
            renamed.append(upload)
    _withdraw_all(renamed)


def _withdraw_all(dropped: list[Upload]) -> None:
    """`withdraw` looks through the whole dataset, so only the last upload of each takes that way."""
    last = {upload.dataset_id: upload for upload in dropped}
    for upload in dropped:
        (uploads.withdraw if upload is last[upload.dataset_id] else uploads.retire)(upload)


def _no_longer_listed(
    report: Report, listed: Listed, document: Document, *, is_complete: bool
) -> list[Upload]:
    """Updates the record of what the report has published, and gives the uploads that no report now lists."""
    files = report.published_files.filter(dataset__deleted_at=None).order_by("pk")
    before = {(file.dataset_id, file.identity): file for file in files}
    PublishedFile.objects.bulk_create(
        PublishedFile(report=report, dataset_id=dataset, identity=identity)
        for dataset, identity in listed - before.keys()
    )
    dropped = []
    for file in (file for key, file in before.items() if key not in listed):
        upload = _current_upload(file)
        data = document.front.data.get(file.dataset.slug)
        # A script may have sent only what changed, so the front matter's word counts too.
        if upload and not is_complete and data and any(_may_match(upload.name, glob) for glob in data.files):
            continue
        file.delete()
        if upload and not _published_by_another(report, upload):
            dropped.append(upload)
    return dropped


def _current_upload(file: PublishedFile) -> Upload | None:
    return Upload.objects.filter(dataset=file.dataset_id, identity=file.identity, replaced_at=None).first()


def _published_by_another(report: Report, upload: Upload) -> bool:
    others = report.project.reports.exclude(pk=report.pk)
    return others.filter(
        published_files__dataset=upload.dataset_id, published_files__identity=upload.identity
    ).exists()


def _may_match(name: str, glob: str) -> bool:
    """Errs towards yes, which keeps the file. An upload goes by its name once unpacked."""
    glob = glob.removeprefix("./").replace("**/", "*")
    if _ARCHIVE.search(glob):
        return fnmatchcase(name, posixpath.join(posixpath.dirname(glob), "*"))
    return fnmatchcase(name, _COMPRESSED.sub("", glob))
