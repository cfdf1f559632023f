"""Saving a report, with its batch of data and attachments, in one transaction: no one sees half of it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from reports.analysis.compute import check_names
from reports.analysis.language import yaml_text
from reports.analysis.language.document import Document, decode, parse
from reports.analysis.language.markup import split_front_matter
from reports.analysis.language.spec import FrontMatter
from reports.analysis.language.validation import validated
from reports.attachments import attachments
from reports.former_names import datasets_named
from reports.models import Report, Revision
from reports.render.prose.attached import mentions
from reports.revisions import pinning, published_files
from reports.revisions.inputs import Inputs
from reports.revisions.revisions import Text, text_version
from reports.sharing import sharing
from reports.sharing.sharing import audience
from results import batches, storage
from results.formats.problems import InputError, Problem, condensed
from results.formats.shape import Shape
from results.models import Batch
from results.refusals import refusing_bad_input
from results.snapshots import Snapshot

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
    visibility: str | None = None,
    all_data: bool = False,
    attached: Collection[int] = (),
    restored: Revision | None = None,
) -> Saved:
    """Save a report's text, and publish it to whoever the report is shared with.

    `based_on` is the `text_version` that the editor started from: 412 if the text has changed since.
    `visibility` changes in the same transaction, so no reader sees a revision that was not meant for them.
    Outsiders get no new data but the batch and the attachments whose ids are `attached`, unless `all_data`.
    """
    document = parse(source, params)
    batch = batches.find(user, project_slug, batch_name)
    drafts = batches.drafts_of(batch, published_files.so_far(batch.project, slug)) if batch else {}
    with transaction.atomic():
        project = locked_project(user, project_slug)
        saved = Saved(*project.reports.get_or_create(slug=slug))
        report, sent = saved.report, pinning.Sent(attachments=set(attached), restored=restored)
        text = Text(document.title or slug, source, tags=document.front.tags, params=params)
        saved.warnings += _overwriting(report, text, user, based_on)
        if batch and batches.is_waiting(batch):
            sent.uploads, warnings = published_files.commit(report, document, batch, drafts)
            sent.attachments |= _attach(report, batch)
            saved.warnings += condensed(warnings)
            batch.delete()
        newest = Inputs.newest(report, source, document.datasets)
        # The others are there to be suggested for a mistyped name.
        others = dict.fromkeys(project.datasets.values_list("slug", flat=True), Shape())
        check_names(document, others | _shapes(newest.datasets))
        report.datasets.set(datasets_named(project, document.datasets).values())
        is_opened_anew = visibility not in (None, report.visibility)
        if visibility:
            sharing.put_settings(report, {"visibility": visibility}, user)
        pinning.save(report, text, newest, user, None if all_data else sent)
        if is_opened_anew and report.is_followed:  # the revision before was not meant for its new readers
            pinning.pin(report, None, user)
        saved.warnings += _withheld(report, document)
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


def _attach(report: Report, batch: Batch) -> set[int]:
    """Attach the batch's files. Return their ids, and those of the unchanged ones that it lists."""
    files = batch.files.filter(dataset="").order_by("pk")
    sent = {
        attachments.attach(report, file.name, storage.unpacked(file), batch.author)[0].pk for file in files
    }
    return sent | {each.pk for each in report.current_attachments if each.sha256 in batch.kept_attachments}


def _shapes(snapshots: dict[str, Snapshot]) -> dict[str, Shape]:
    return {name: Shape.from_json(snapshot["shape"]) for name, snapshot in snapshots.items()}


def _withheld(report: Report, document: Document) -> list[Problem]:
    if not (report.pinned and pinning.is_behind(report)):
        return []
    message = (
        f"readers outside the project get this text as revision {report.pinned.number}, without the newer "
        f"data of revision {report.newest.number}"
    )
    try:
        check_names(document, _shapes(report.pinned.inputs))
    except InputError:
        message += "; the blocks that need that data fail for them until it is published"
    return [Problem(message)]


def typed_source(typed: str) -> str:
    """Return a form's text, under the rules that the API has for a body."""
    return decode(typed.replace("\r\n", "\n").encode())


def kept_params(source: str, revision: Revision | None) -> dict[str, str]:
    """Return the revision's params, less those that the text no longer declares."""
    if revision is None or not revision.params:
        return {}
    front = validated(FrontMatter, yaml_text.load(split_front_matter(source)[0], first_line=2))
    return {name: value for name, value in revision.params.items() if name in front.params}


def has_other_audience(report: Report, told: str) -> bool:
    """Return whether a save would publish to someone other than the page told the editor."""
    return audience(report) not in ("", told)


def restore_text(user: User, revision: Revision, based_on: str | None, *, all_data: bool = False) -> Saved:
    """Save the text of an earlier revision again."""
    report = revision.report
    if revision.generated and report.newest.generated:
        raise RefusedError("An overview writes itself. Start a report from this revision instead.", 409)
    if revision.generated and not revision.source:
        raise RefusedError("The overview is still being written.", 503)
    with refusing_bad_input():
        source = typed_source(revision.source)
        return save_report(
            user,
            report.project.slug,
            report.slug,
            source,
            revision.params,
            based_on=based_on,
            all_data=all_data,
            restored=revision,
        )
