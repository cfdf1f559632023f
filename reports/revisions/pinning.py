"""Which revision outsiders get. It moves only here, to what an editor chose. Callers hold the project's lock.

Publishing or sharing pins the revision named, or else the one last shared, or the newest if none ever was.
A save pins its text over what outsiders had and what was sent with it. New data moves it only with `follow`,
under which readers keep a finished revision until the one over new data is finished.
"""

from dataclasses import dataclass, field
from typing import Literal

from django.db import transaction
from django.db.models import Q

from benchsite.accounts.models import Action, User
from benchsite.web.errors import RefusedError
from reports.former_names import datasets_named
from reports.models import Report, Revision, Status
from reports.render.prose.attached import mentions
from reports.revisions.inputs import Inputs
from reports.revisions.revisions import Text, holds, lock, revise, revise_over_newest
from reports.revisions.scheduling import drop_if_superseded, render_later, start_now
from results import snapshots, storage
from results.models import Dataset, Upload
from results.snapshots import Snapshot

NEWEST: Literal["newest"] = "newest"
Choice = int | Literal["newest"] | None


@dataclass
class Sent:
    """The files that came with a save, which the editor has thereby chosen to show."""

    uploads: list[Upload] = field(default_factory=list)
    attachments: set[int] = field(default_factory=set)
    restored: Revision | None = None  # where the text is from; what it newly names is as it was there


def pin(report: Report, choice: Choice, by: User | None) -> None:
    """Pin the chosen revision, as the report is published or opened to someone."""
    if choice is None and report.pinned and not report.follow:
        return
    if isinstance(choice, int) and not report.follow:
        if (revision := report.revisions.filter(number=choice).first()) is None:
            raise RefusedError(f"`revision`: the report has no revision {choice}")
    else:
        if report.stale:
            revise_over_newest(report)
        revision = report.newest
        if choice not in (None, NEWEST, revision.number):
            raise RefusedError(
                "With `follow`, outsiders always get the newest revision. Turn that off first.", 409
            )
    _move(report, revision, by)


def save(report: Report, text: Text, newest: Inputs, by: User, sent: Sent | None) -> None:
    """Make the revisions of a saved text. Without `sent`, outsiders get it over all data.

    Where members have data that outsiders lack, there are two: the outsiders', and then the members'.
    """
    if not report.is_shared:
        revise(report, text, newest, by)
        return
    if report.follow:
        before = report.latest
        revise(report, text, newest, by)
        if before and before != report.latest:
            report.log(by, Action.REPORT_PUBLISHED, before=before.number, after=report.newest.number)
        follow_latest(report)
        return
    pinned = report.pinned
    shown = _carried_over(report, pinned, newest, sent) if pinned and sent else newest
    is_new = shown == newest or not (pinned and holds(pinned, text, shown))
    if is_new:
        revise(report, text, shown, by)
        _move(report, report.newest, by)
    if shown != newest:
        revise(report, text, newest, None if is_new else by)


def catch_up(report: Report) -> None:
    """Revise a stale report. While a revision is computing it waits, so a burst of uploads makes few."""

    def is_due() -> bool:
        return report.stale and report.deleted_at is None and report.newest.status != Status.COMPUTING

    if is_due():
        with transaction.atomic():
            lock(report)
            if is_due():
                follow_data(report)


def follow_data(report: Report) -> None:
    """Revise the report over the newest data, which only `follow` shows to outsiders."""
    revise_over_newest(report)
    follow_latest(report)


def follow_latest(report: Report) -> None:
    """Pin a followed report's latest revision, if it is finished or takes something back."""
    if report.pinned_id == report.latest_id or not report.is_followed:
        return
    pinned, latest = report.pinned, report.newest
    if latest.status == Status.COMPUTING:
        is_due = pinned is None or pinned.status != Status.READY or _is_taken_back(report, pinned)
    else:
        is_due = not (report.stale and _reads_withdrawn_upload(report, latest))
    if is_due:
        _set(report, latest)


def _is_taken_back(report: Report, shown: Revision) -> bool:
    """Return whether a revision shows a text, an attachment or an upload that an editor has taken away."""
    latest = report.newest
    is_edited = Text.of(shown) != Text.of(latest) or shown.attachments.keys() - latest.attachments.keys()
    return bool(is_edited) or _reads_withdrawn_upload(report, shown)


def _reads_withdrawn_upload(report: Report, revision: Revision) -> bool:
    is_deleted = Q(deleted_at__isnull=False) & ~Q(pk__in=report.files.values("pk"))  # it keeps its own files
    return any(
        uploads.filter(is_deleted | ~Q(excluded_because="")).exists()
        for snapshot in revision.inputs.values()
        for uploads in storage.as_queries(snapshots.uploads_in(snapshot))
    )


def _move(report: Report, revision: Revision, by: User | None) -> None:
    if revision != report.pinned:
        before = report.pinned and report.pinned.number
        report.log(by, Action.REPORT_PUBLISHED, before=before, after=revision.number)
        _set(report, revision)
        if revision != report.latest:  # it may have been superseded
            start_now(revision)
        render_later(revision)


def _set(report: Report, revision: Revision) -> None:
    before, report.pinned = report.pinned, revision
    report.save()
    drop_if_superseded(report, before)


def _carried_over(report: Report, pinned: Revision, newest: Inputs, sent: Sent) -> Inputs:
    """Return what outsiders had, with the files sent and whatever the text newly names."""
    datasets = {}
    for name, dataset in datasets_named(report.project, newest.datasets).items():
        had = pinned.inputs.get(name) or _under_another_name(pinned, dataset)
        if not had and sent.restored:
            had = sent.restored.inputs.get(name)
        files = [upload for upload in sent.uploads if upload.dataset_id == dataset.pk]
        if had and files:
            # A script may have sent only what changed. Of the other files, they keep the versions they had.
            others = {each.identity for each in report.files.filter(dataset=dataset)} - {
                each.identity for each in files
            }
            kept = Upload.objects.in_bulk(snapshots.upload_ids(had)).values() if others else []
            had = snapshots.snapshot_of([*files, *(each for each in kept if each.identity in others)])
        datasets[name] = had or newest.datasets[name]
    named_before, attachments = mentions(pinned.source).names, {}
    for name, now in newest.attachments.items():
        earlier = pinned if name in named_before else sent.restored
        if now["id"] in sent.attachments or earlier is None:
            attachments[name] = now
        elif name in earlier.attachments:
            attachments[name] = now | {"id": earlier.attachments[name]["id"]}
    return Inputs(datasets, attachments).like(newest)


def _under_another_name(pinned: Revision, dataset: Dataset) -> Snapshot | None:
    """Return the pinned snapshot of a dataset that was renamed, and so is not newly named."""
    former = set(dataset.former_names.values_list("slug", flat=True)) | {dataset.slug}
    for name, snapshot in pinned.inputs.items():
        listed = dataset.uploads.filter(pk__in=snapshot.get("uploads", [])[:1])
        if name in former or snapshot.get("dataset") == dataset.pk or listed.exists():
            found: Snapshot = snapshot
            return found
    return None


def is_behind(report: Report) -> bool:
    """Return whether members see something that the report's other readers do not yet."""
    return not report.follow and (report.stale or report.pinned_id != report.latest_id) and report.is_shared


def shared_revision(report: Report) -> int | None:
    """Return the number of the revision that outsiders get, if there are any."""
    return report.pinned.number if report.pinned and report.is_shared else None
