"""Erasing an upload for good: its bytes, its rows, and every table that was computed from them."""

import hashlib

from django.db import transaction
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.models import Action, User
from reports.models import PublishedFile, Revision, Status
from reports.revisions import previews, stored
from reports.revisions.scheduling import COMPUTE_REVISION, queue_for
from results import side_files, storage
from results.models import Blob, Period, Upload
from results.signals import announce
from results.snapshots import is_during
from results.uploads import digest, withdraw

ERASED = "erased"


@transaction.atomic
def erase(upload: Upload, by: User) -> None:
    """Erase an upload and the other readings of its file."""
    dataset = upload.dataset
    dataset.project.lock()
    dataset.refresh_from_db()
    if not (readings := list(upload.readings)):
        return
    withdraw(dataset, [each for each in readings if not each.replaced_at])
    periods = list(Period.objects.filter(upload__in=readings))
    revisions = Revision.objects.filter(report__project=dataset.project).iterator(100)
    # Only once all their blocks are gone, since they share tables.
    for pk in [each.pk for each in revisions if _compute_without(each, readings, periods)]:
        stored.delete_unused_tables(Revision(pk=pk))
    previews.forget(dataset.project)
    dataset.project.exports.all().delete()
    for file in PublishedFile.objects.filter(upload__in=readings):
        if not file.report.files.filter(dataset=dataset).exclude(pk__in=upload.readings).exists():
            file.upload = _empty_like(file.upload)
            file.save()
    blobs = {blob for each in readings for blob in (each.original_id, each.rows_id)}
    upload.readings.delete()
    in_use = dataset.uploads.filter(original__in=blobs).values("original")
    Blob.objects.filter(pk__in=blobs).exclude(pk__in=in_use).only("pk").delete()
    side_files.delete_unused(dataset)
    log.record(dataset.project, by, Action.UPLOAD_ERASED, before=upload.pk, after=dataset.slug)
    dataset.last_erasure = dataset.sequence + 1
    dataset.save(update_fields=["last_erasure"])
    announce(dataset, changed=True)


def _compute_without(revision: Revision, erased: list[Upload], periods: list[Period]) -> bool:
    """Have a revision computed again, if it read one of the uploads. Return whether it did."""
    ids = {each.pk for each in erased}
    names = {each.name for each in erased if each.excluded_because}
    inputs = {}
    for slug, snapshot in revision.inputs.items():
        inputs[slug] = snapshot | {
            "excluded": [each for each in snapshot["excluded"] if each["name"] not in names]
        }
        if "uploads" in snapshot:
            inputs[slug]["uploads"] = [each for each in snapshot["uploads"] if each not in ids]
    had_counted = any(is_during(snapshot, each) for snapshot in inputs.values() for each in periods)
    if inputs == revision.inputs and not had_counted:
        return False
    revision.blocks.all().delete()
    revision.articles.all().delete()
    revision.inputs, revision.erased_at, revision.status = inputs, timezone.now(), Status.COMPUTING
    revision.references, revision.errors = [], []
    if revision.generated:
        revision.source = ""
    revision.save()
    queue_for(revision, COMPUTE_REVISION)
    return True


def _empty_like(upload: Upload) -> Upload:
    """Store an upload with no rows, since a report with no file of its own would read the whole dataset."""
    return Upload.objects.create(
        **{
            name: getattr(upload, name) for name in ("dataset", "format", "format_version", "shape", "author")
        },
        **dict.fromkeys(("identity", "content"), digest(ERASED, upload.pk)),
        **dict.fromkeys(("first_seen_at", "replaced_at"), timezone.now()),
        name=ERASED,
        labels={},
        options=[],
        warnings=[],
        sha256=hashlib.sha256().hexdigest(),
        size=0,
        row_count=0,
        original=Blob.objects.create(data=storage.packed_original(b"")),
        rows=Blob.objects.create(data=storage.packed_rows(storage.frame_of(upload.rows.data).clear())),
    )
